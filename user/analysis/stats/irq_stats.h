/* SPDX-License-Identifier: GPL-2.0 */
/* How often each IRQ and softirq ran, for how long, and how soon its thread followed. */
#ifndef ANALYSIS_STATS_IRQ_STATS_H
#define ANALYSIS_STATS_IRQ_STATS_H

#include "analysis/common/choice.h"
#include "analysis/common/histogram.h"
#include "model/model.h"

#define IRQ_ALL_CPUS (-1)

enum irq_measure {
	IRQ_HANDLER,	/* from entry to exit */
	IRQ_TO_THREAD,	/* from entry to the start of the thread's function */
	IRQ_THREAD,	/* from there to its end, sleeps included */
	IRQ_SOFTIRQ,	/* less the hard handlers that interrupted it */
	IRQ_NR_MEASURES
};

struct irq_row {
	struct { uint32_t number; int32_t cpu; } key;
	const char *name;
	uint64_t entries, exits;	/* durations need both, and so may be fewer */
	struct histogram durations;
};

struct irq_stats {
	bool per_cpu;
	struct choices only;		/* none: all */
	struct dict rows[IRQ_NR_MEASURES];
	struct dict threads;
};

void irq_stats_init(struct irq_stats *stats);
void irq_stats_free(struct irq_stats *stats);
void irq_stats_add(struct irq_stats *stats, struct model *model, const struct event *event);

/* Most time first. */
void irq_stats_sort(struct irq_stats *stats);

#endif
