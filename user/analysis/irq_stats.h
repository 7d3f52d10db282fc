/* SPDX-License-Identifier: GPL-2.0 */
/* How often each IRQ's handler ran, and for how long. */
#ifndef ANALYSIS_IRQ_STATS_H
#define ANALYSIS_IRQ_STATS_H

#include "model/model.h"

struct irq_row {
	uint32_t number;
	const char *name;
	uint64_t entries, exits;
	uint64_t timed;		/* runs with both ends recorded */
	uint64_t total_ns, max_ns;
};

struct irq_stats {
	struct dict rows;
};

void irq_stats_init(struct irq_stats *stats);
void irq_stats_free(struct irq_stats *stats);
void irq_stats_add(struct irq_stats *stats, struct model *model, const struct event *event);

/* Most time first. */
void irq_stats_sort(struct irq_stats *stats);

#endif
