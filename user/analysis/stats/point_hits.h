/* SPDX-License-Identifier: GPL-2.0 */
/* Hits of tracepoints and probes, by task and stack; and the time in probed functions. */
#ifndef ANALYSIS_STATS_POINT_HITS_H
#define ANALYSIS_STATS_POINT_HITS_H

#include "analysis/common/callpath.h"
#include "analysis/common/histogram.h"

struct hit_row {
	struct hit_key {
		const char *comm;
		struct callpath path;	/* without stacks, the caller alone */
	} key;
	uint64_t count;
};

struct hit_point {
	uint64_t count;
	struct dict rows;	/* of struct hit_row */
	struct histogram durations;
};

/* Starts as zeroes. */
struct hits {
	struct hit_point points[APMU_MAX_POINTS];
};

static inline bool event_is_hit(const struct event *event)
{
	return event->type == EVENT_HIT || event->type == EVENT_RETURN;
}

/* Ignores other events. */
void hits_add(struct hits *hits, struct model *model, const struct event *event);

/* Most hits first. */
void hits_sort(struct hits *hits);
void hits_free(struct hits *hits);

#endif
