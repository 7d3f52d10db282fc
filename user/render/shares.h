/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as a table, with a call tree under each row. */
#ifndef RENDER_SHARES_H
#define RENDER_SHARES_H

#include "analysis/calltree.h"
#include "analysis/hits.h"
#include "render/table.h"

struct shares {
	const struct model *model;
	const struct profile *profile;
	const struct calltree *tree;	/* may be NULL */
	double min_percent;		/* of a row */
	const struct hits *hits;	/* may be NULL */
};

void shares_print(const struct shares *shares, enum format format, FILE *out);

/* The columns for the keys of @order, and their cells. A symbol takes three. */
#define SHARES_MAX_KEY_COLUMNS (NR_SORT_KEYS + 2)
size_t shares_key_columns(const struct sort_order *order, struct column *columns);
void shares_add_keys(struct table *table, const struct sort_order *order,
		     const struct profile_row *row);

#endif
