/* SPDX-License-Identifier: GPL-2.0 */
/* What each CPU did and when, as marks to be drawn. Names in them belong to the model. */
#ifndef ANALYSIS_STATS_TIMELINE_MARKS_H
#define ANALYSIS_STATS_TIMELINE_MARKS_H

#include "model/model.h"

enum mark_kind {
	MARK_IRQ,	/* @number is the IRQ; of no length if exits were not recorded */
	MARK_SOFTIRQ,	/* @number is the vector */
	MARK_TASK,	/* @number is the TID; idle time has no mark */
	MARK_WINDOW,	/* an inferred switch lies somewhere in it */
	MARK_SAMPLE,	/* from when it was due to when it came; @name is the function */
	MARK_WAKE,	/* from the wake-up, on CPU @number, until the task ran on @cpu */
	MARK_LOSS,	/* @number events were dropped; 0 where a stretch is not in the file */
	NR_MARK_KINDS
};

struct mark {
	enum mark_kind kind;
	uint32_t cpu;
	uint32_t depth;		/* the hard handlers around an IRQ */
	uint64_t start_ns, end_ns;
	const char *name;
	uint64_t number;
};

struct timeline {
	/* On one CPU, marks of one kind and depth come in the order of their ends. */
	void (*take)(void *context, const struct mark *mark);
	void *context;
	struct model *model;
	uint64_t from_ns, to_ns;	/* only marks that touch this; @to_ns 0: no end */

	struct timeline_cpu {
		int32_t tid;
		const char *comm;	/* NULL while nobody is known to run */
		uint64_t since_ns, last_ns;
	} cpus[APMU_MAX_CPUS];
	struct dict wakes;
	uint64_t last_ns;
};

/* Set the first five members before. */
void timeline_begin(struct timeline *timeline);
void timeline_add(struct timeline *timeline, const struct event *event);
void timeline_end(struct timeline *timeline);

static inline bool timeline_is_inferred(const struct model *model)
{
	return model->setup.config.switch_source == APMU_SOURCE_INFERRED;
}

#endif
