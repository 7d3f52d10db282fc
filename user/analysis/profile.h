/* SPDX-License-Identifier: GPL-2.0 */
/* Where the samples fell, by event, task, object and function. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "model/resolve.h"

struct profile_row {
	struct profile_key {
		const char *comm, *symbol;
		const struct dso *dso;
		uintptr_t counter;
	} key;
	bool kernel;
	uint64_t samples, weight;
};

struct profile {
	struct dict rows;
	struct profile_total {
		uint64_t samples, weight;
	} totals[APMU_MAX_COUNTERS];
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* Ignores all but the profile's own samples. */
void profile_add(struct profile *profile, struct model *model, const struct event *event);

/* By event, then heaviest first. */
void profile_sort(struct profile *profile);

/* Of its event's weight. */
double profile_percent(const struct profile *profile, const struct profile_row *row);

#endif
