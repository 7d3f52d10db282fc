// SPDX-License-Identifier: GPL-2.0
#include "model/span.h"

#include "base/order.h"

static struct span span_open(const struct event *event)
{
	return (struct span){
		.number = event->irq.number,
		.start_ns = event->time_ns,
		.has_counts = event->counts.present,
		.cycles = event->counts.cycles,
		.instructions = event->counts.instructions,
	};
}

static void span_close(const struct span *span, struct event *event)
{
	event->irq.paired = true;
	event->irq.duration_ns = event->time_ns - min_u64(span->start_ns, event->time_ns);
	event->irq.nested_ns = min_u64(span->nested_ns, event->irq.duration_ns);
	if (span->has_counts && event->counts.present) {
		event->irq.cycles = event->counts.cycles - span->cycles;
		event->irq.instructions = event->counts.instructions - span->instructions;
	}
}

/* Ends the open span of that IRQ, and those inside it; NULL if it is not open. */
static const struct span *spans_unwind(struct spans *spans, uint32_t number)
{
	for (uint32_t i = spans->depth; i--;) {
		if (spans->irqs[i].number == number) {
			spans->depth = i;
			return &spans->irqs[i];
		}
	}
	return NULL;
}

void spans_enter_irq(struct spans *spans, struct event *event)
{
	/* A handler never nests in itself: if it is open, its exit went missing. */
	spans_unwind(spans, event->irq.number);
	if (spans->depth == SPAN_MAX_DEPTH)
		spans->depth = 0;
	event->irq.depth = spans->depth;
	spans->irqs[spans->depth++] = span_open(event);
}

void spans_exit_irq(struct spans *spans, struct event *event)
{
	const struct span *span = spans_unwind(spans, event->irq.number);

	event->irq.depth = spans->depth;
	if (!span)
		return;
	span_close(span, event);
	if (spans->depth)
		spans->irqs[spans->depth - 1].nested_ns += event->irq.duration_ns;
	else if (spans->in_softirq)
		spans->softirq.nested_ns += event->irq.duration_ns;
}

void spans_enter_softirq(struct spans *spans, struct event *event)
{
	spans->softirq = span_open(event);
	spans->in_softirq = true;
}

void spans_exit_softirq(struct spans *spans, struct event *event)
{
	if (spans->in_softirq && spans->softirq.number == event->irq.number)
		span_close(&spans->softirq, event);
	spans->in_softirq = false;
}

void spans_switch(struct spans *spans, int32_t prev_tid, int32_t next_tid)
{
	if (spans->in_softirq && spans->nr_parked < SPAN_MAX_PARKED)
		spans->parked[spans->nr_parked++] = (struct parked_softirq){ prev_tid, spans->softirq };
	spans->in_softirq = false;
	for (uint32_t i = 0; i < spans->nr_parked && !spans->in_softirq; i++) {
		if (spans->parked[i].tid != next_tid)
			continue;
		spans->softirq = spans->parked[i].span;
		spans->in_softirq = true;
		spans->parked[i] = spans->parked[--spans->nr_parked];
	}
}
