/* SPDX-License-Identifier: GPL-2.0 */
/* Hits of tracepoints, probes, IRQs and switches, by task and stack; and the time in probed functions. */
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
	const char *name;
	enum event_type type;
	uint64_t count;
	struct dict rows;	/* of struct hit_row */
	struct histogram durations;
};

struct hits {
	ARRAY(struct hit_point) points;	/* the recording's own first, by number */
	struct hit_entry {		/* of each CPU's last IRQ, for its exit has no stack */
		uint32_t irq;
		struct callpath path;
	} entries[APMU_MAX_CPUS];
};

void hits_init(struct hits *hits, const struct model *model);

/* Also counts the events of @type, which have records of their own. */
void hits_include(struct hits *hits, const char *name, enum event_type type);

/* The task that an event is charged to. */
static inline const struct task *hit_task(const struct event *event)
{
	return event->type == EVENT_RUNNING && event->running.changed ? event->running.prev :
									event->task;
}

/* Ignores other events. */
void hits_add(struct hits *hits, struct model *model, const struct event *event);

/* Most hits first. */
void hits_sort(struct hits *hits);
void hits_free(struct hits *hits);

#endif
