/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the entries and exits of one CPU's handlers. */
#ifndef MODEL_SPAN_H
#define MODEL_SPAN_H

#include "stream/event.h"

#define SPAN_MAX_DEPTH 8
#define SPAN_MAX_PARKED 4

struct span {
	uint32_t number;
	uint64_t start_ns, nested_ns;
	bool has_counts;
	uint32_t cycles, instructions;
};

/* The handlers that are running. All zeroes is none. */
struct spans {
	struct span irqs[SPAN_MAX_DEPTH];	/* outermost first */
	uint32_t depth;
	struct span softirq;
	bool in_softirq;

	/* On PREEMPT_RT a task may leave its CPU in the midst of a softirq. */
	struct parked_softirq {
		int32_t tid;
		struct span span;
	} parked[SPAN_MAX_PARKED];
	uint32_t nr_parked;
};

/* Each fills in the model's part of event->irq. */
void spans_enter_irq(struct spans *spans, struct event *event);
void spans_exit_irq(struct spans *spans, struct event *event);
void spans_enter_softirq(struct spans *spans, struct event *event);
void spans_exit_softirq(struct spans *spans, struct event *event);

/* A softirq goes off the CPU with its task, and comes back with it. */
void spans_switch(struct spans *spans, int32_t prev_tid, int32_t next_tid);

/* After a loss, an exit may belong to another entry than the one that is open. */
static inline void spans_drop(struct spans *spans)
{
	spans->depth = 0;
	spans->in_softirq = false;
	spans->nr_parked = 0;
}

#endif
