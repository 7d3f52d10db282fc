// SPDX-License-Identifier: GPL-2.0
#include "analysis/irq_stats.h"

#include "base/order.h"

void irq_stats_init(struct irq_stats *stats)
{
	stats->rows = DICT(struct irq_row, number);
}

void irq_stats_free(struct irq_stats *stats)
{
	dict_free(&stats->rows);
}

void irq_stats_add(struct irq_stats *stats, struct model *model, const struct event *event)
{
	struct irq_row *row;

	if (event->type != EVENT_IRQ_ENTRY && event->type != EVENT_IRQ_EXIT)
		return;
	row = dict_get(&stats->rows, &event->irq.number);
	row->name = model_irq(model, row->number)->name;
	row->entries += event->type == EVENT_IRQ_ENTRY;
	row->exits += event->type == EVENT_IRQ_EXIT;
	row->timed += event->irq.paired;
	row->total_ns += event->irq.duration_ns;
	row->max_ns = max_u64(row->max_ns, event->irq.duration_ns);
}

static int irq_row_compare(const void *left, const void *right)
{
	const struct irq_row *a = left, *b = right;

	return order_u64(b->total_ns, a->total_ns) ?: order_u64(a->number, b->number);
}

void irq_stats_sort(struct irq_stats *stats)
{
	dict_sort(&stats->rows, irq_row_compare);
}
