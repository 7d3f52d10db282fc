/* SPDX-License-Identifier: GPL-2.0 */
/* Where the samples fell: a row for each combination of the keys asked for. */
#ifndef ANALYSIS_PROFILE_PROFILE_H
#define ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/stack_counts.h"
#include "analysis/profile/unseen_time.h"
#include "base/error.h"

enum sort_key {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_CONTEXT,
	SORT_DSO,
	SORT_SYMBOL,
	SORT_LINE,
	NR_SORT_KEYS
};

struct sort_order {
	size_t count;
	enum sort_key keys[NR_SORT_KEYS];
};

bool sort_order_has(const struct sort_order *order, enum sort_key key);

/* Each is a comma-separated list, or NULL for all. What fails it still counts toward the total. */
struct profile_filter {
	const char *comms, *dsos, *symbols;
	const struct apmu_config *targets;
	bool no_kernel, no_user;
};

bool profile_filter_passes(const struct profile_filter *filter, const struct task *task);

struct profile_options {
	struct sort_order order;
	struct profile_filter filter;
	bool relative;		/* shares are of what passes the filter */
	bool children;		/* a row also sums what it has called */
	bool stacks, lines;	/* keep them even if no key needs them */
};

struct profile_row {
	struct profile_key {
		const struct origin *origin;
		struct site_key site;	/* with only the sort keys set */
	} key;
	bool kernel;
	uint64_t samples, weight, children_weight;
	const struct stack_count *counted;	/* the last one, so that recursion counts once */
};

struct profile {
	struct profile_options options;
	struct stack_counts stack_counts;
	struct unseen_time unseen;
	struct dict rows;	/* after profile_finish(): by event, then heaviest first */
	struct profile_total {
		uint64_t samples, weight;
	} totals[APMU_MAX_COUNTERS];
};

void profile_init(struct profile *profile, const struct profile_options *options);
void profile_free(struct profile *profile);

/* Takes every event, for the profile's own samples and the handlers that they cannot see. */
void profile_add(struct profile *profile, struct model *model, const struct event *event);
void profile_finish(struct profile *profile);

/* The row that @site counts for in @stack; NULL if there is none. */
struct profile_row *profile_row_of(const struct profile *profile, const struct stack_count *stack,
				   const struct site *site);

/* @weight as a share of the row's event. */
double profile_percent(const struct profile *profile, const struct profile_row *row,
		       uint64_t weight);

#endif
