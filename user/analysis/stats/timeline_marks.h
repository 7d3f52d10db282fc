/* SPDX-License-Identifier: GPL-2.0 */
/* What each CPU and task did and when, as marks to be drawn. Names in them belong to the model. */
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
	MARK_RUNNABLE,	/* @tid waited for a CPU; this and the next have no @cpu */
	MARK_BLOCKED,	/* @tid slept; if @inferred, its wait for a CPU may be in it */
	NR_MARK_KINDS
};

struct mark {
	enum mark_kind kind;
	uint32_t cpu;
	uint32_t depth;		/* the hard handlers around an IRQ */
	uint64_t start_ns, end_ns;
	const char *name;
	uint64_t number;
	int32_t tid;		/* that was woken, or waited */
	int32_t waker;		/* 0 for an interrupt */
	uint32_t irq;		/* whose handler that was, or 0 */
	bool inferred;		/* its ends were not recorded, but worked out */
	bool probe;		/* an IRQ that did nothing, as far as was seen, but serve pmuread */
};

struct timeline {
	/* On one CPU, or for one task's waits, marks of one kind and depth come by their ends. */
	void (*take)(void *context, const struct mark *mark);
	void *context;
	struct model *model;
	uint64_t from_ns, to_ns;	/* only marks that touch this; @to_ns 0: no end */

	struct timeline_cpu {
		int32_t tid;
		const char *comm;	/* NULL while nobody is known to run */
		uint64_t since_ns, last_ns;
		uint32_t handlers;	/* that are open, softirqs included */
		uint32_t irq;		/* whose handler it is in, or 0 */
		int32_t thread;		/* that the last handler asked for, which wakes it after its exit */
		uint32_t thread_irq;
		ARRAY(int32_t) queued;	/* tasks said to wait for it, which may run unseen */
		bool woke;		/* the latest hard one has passed work on */
	} cpus[APMU_MAX_CPUS];
	struct dict waits;
	uint64_t last_ns;
};

/* Set the first five members before. */
void timeline_begin(struct timeline *timeline);
void timeline_add(struct timeline *timeline, const struct event *event);
void timeline_end(struct timeline *timeline);

/* Whether the recording shows who ran. Inferring switches takes something that looks. */
bool timeline_sees_tasks(const struct model *model);

/* Passes @mark on, if it touches the stretch of time. */
static inline void timeline_mark(const struct timeline *timeline, const struct mark *mark)
{
	if (mark->end_ns >= timeline->from_ns && mark->start_ns <= mark->end_ns &&
	    (!timeline->to_ns || mark->start_ns <= timeline->to_ns))
		timeline->take(timeline->context, mark);
}

static inline bool timeline_is_inferred(const struct model *model)
{
	return model->setup.config.switch_source == APMU_SOURCE_INFERRED;
}

#endif
