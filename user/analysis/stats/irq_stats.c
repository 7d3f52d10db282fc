// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/irq_stats.h"

#include "base/order.h"

/* One thread's work for one IRQ. A time is 0 when nothing is under way. */
struct thread_run {
	struct { uint32_t irq; int32_t tid; } key;
	uint64_t entered_ns, started_ns;
};

void irq_stats_init(struct irq_stats *stats)
{
	for (int i = 0; i < IRQ_NR_MEASURES; i++)
		stats->rows[i] = DICT(struct irq_row, key);
	stats->threads = DICT(struct thread_run, key);
}

void irq_stats_free(struct irq_stats *stats)
{
	struct irq_row *row;

	for (int i = 0; i < IRQ_NR_MEASURES; i++) {
		dict_for_each(row, &stats->rows[i])
			histogram_free(&row->durations);
		dict_free(&stats->rows[i]);
	}
	dict_free(&stats->threads);
}

/* NULL if it was not asked for. */
static struct irq_row *irq_stats_row(struct irq_stats *stats, struct model *model,
				     enum irq_measure measure, uint32_t number, uint32_t cpu)
{
	const struct irq *irq = measure == IRQ_SOFTIRQ ? NULL : model_irq(model, number);
	struct irq_row *row;

	if (stats->only.count && (!irq || !choices_of_irq(&stats->only, irq->number, irq->name)))
		return NULL;
	row = dict_get(&stats->rows[measure],
		       (int32_t[]){ number, stats->per_cpu ? (int32_t)cpu : IRQ_ALL_CPUS });
	row->name = irq ? irq->name : event_softirq_name(number);
	return row;
}

static void irq_stats_span(struct irq_stats *stats, struct model *model, const struct event *event,
			   enum irq_measure measure, bool entry)
{
	struct irq_row *row = irq_stats_row(stats, model, measure, event->irq.number, event->cpu);

	if (!row)
		return;
	row->entries += entry;
	row->exits += !entry;
	if (event->irq.paired)
		histogram_add(&row->durations, event->irq.duration_ns -
			      (measure == IRQ_SOFTIRQ ? event->irq.nested_ns : 0));
}

static void irq_stats_time(struct irq_stats *stats, struct model *model, const struct event *event,
			   enum irq_measure measure, uint64_t *since_ns)
{
	struct irq_row *row;

	if (!*since_ns)
		return;
	row = irq_stats_row(stats, model, measure, event->thread.irq, event->cpu);
	if (row) {
		row->entries++;
		histogram_add(&row->durations, event->time_ns - min_u64(*since_ns, event->time_ns));
	}
	*since_ns = 0;
}

static void irq_stats_thread(struct irq_stats *stats, struct model *model,
			     const struct event *event)
{
	struct thread_run *run = dict_get(&stats->threads,
					  (int32_t[]){ event->thread.irq, event->thread.task.tid });
	const struct spans *spans = &model->cpus[event->cpu].spans;

	if (event->type == EVENT_THREAD_START) {
		irq_stats_time(stats, model, event, IRQ_TO_THREAD, &run->entered_ns);
		run->started_ns = event->time_ns;
	} else if (event->type == EVENT_THREAD_END) {
		irq_stats_time(stats, model, event, IRQ_THREAD, &run->started_ns);
	} else if (!run->entered_ns && spans->depth) {
		run->entered_ns = spans->irqs[spans->depth - 1].start_ns;
	}
}

void irq_stats_add(struct irq_stats *stats, struct model *model, const struct event *event)
{
	switch (event->type) {
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
		return irq_stats_span(stats, model, event, IRQ_HANDLER,
				      event->type == EVENT_IRQ_ENTRY);
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		return irq_stats_span(stats, model, event, IRQ_SOFTIRQ,
				      event->type == EVENT_SOFTIRQ_ENTRY);
	case EVENT_THREAD_WAKE:
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		return irq_stats_thread(stats, model, event);
	case EVENT_LOST:
	case EVENT_GAP:
		return dict_free(&stats->threads);
	default:
		return;
	}
}

static int irq_row_compare(const void *left, const void *right)
{
	const struct irq_row *a = left, *b = right;

	return order_u64(b->durations.total_ns, a->durations.total_ns) ?:
	       order_u64(a->key.number, b->key.number) ?: a->key.cpu - b->key.cpu;
}

void irq_stats_sort(struct irq_stats *stats)
{
	for (int i = 0; i < IRQ_NR_MEASURES; i++)
		dict_sort(&stats->rows[i], irq_row_compare);
}
