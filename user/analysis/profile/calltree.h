/* SPDX-License-Identifier: GPL-2.0 */
/* For each row of a profile, the calls that lead to it or from it. */
#ifndef ANALYSIS_PROFILE_CALLTREE_H
#define ANALYSIS_PROFILE_CALLTREE_H

#include "analysis/profile/profile.h"

/* perf names a tree for where it starts. */
enum tree_order {
	TREE_CALLER,	/* down, to what the row calls; without children, down to the row */
	TREE_CALLEE,	/* up, to the row's callers */
};

struct branch {
	struct branch_key {
		const void *parent;	/* a branch; for a root, its row */
		const struct site *site;
	} key;
	uint64_t weight;
	ARRAY(struct branch *) forks;	/* heaviest first */
};

struct calltree {
	struct dict branches;
};

/* Rows and branches under @min_percent are left out. */
void calltree_build(struct calltree *tree, const struct profile *profile, enum tree_order order,
		    double min_percent);
void calltree_free(struct calltree *tree);

/* It has no site. NULL if the row has no tree. */
const struct branch *calltree_root(const struct calltree *tree, const struct profile_row *row);

#endif
