// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/unseen_time.h"

#include "base/clock.h"
#include "base/order.h"

/* Below this, a handler's time is largely that of the hooks which measure it. */
#define UNSEEN_MIN_PERCENT	1
#define UNSEEN_MIN_NS		(200 * NS_PER_US)

/* A handler that took a sample is the sampler's own, unless it was longer than this. */
#define UNSEEN_SAMPLING_NS	(100 * NS_PER_US)

void unseen_time_init(struct unseen_time *unseen)
{
	*unseen = (struct unseen_time){ .handlers = DICT(struct unseen_handler, key) };
}

void unseen_time_free(struct unseen_time *unseen)
{
	dict_free(&unseen->handlers);
}

double unseen_time_percent(const struct unseen_time *unseen, const struct unseen_handler *handler)
{
	double percent = 100.0 * handler->total_ns / (unseen->last_ns - unseen->first_ns ?: 1);

	return percent >= UNSEEN_MIN_PERCENT && handler->total_ns >= UNSEEN_MIN_NS ? percent : 0;
}

static void unseen_time_exit(struct unseen_time *unseen, struct model *model,
			     const struct event *event)
{
	const struct apmu_config *config = &model->setup.config;
	uint64_t ns = event->irq.duration_ns - event->irq.nested_ns;
	struct unseen_handler *handler;

	if (!event->irq.paired || model_irq(model, event->irq.number)->flags & APMU_IRQ_OURS ||
	    (unseen->sampled >> event->cpu & 1 && ns < UNSEEN_SAMPLING_NS))
		return;
	handler = dict_get(&unseen->handlers, &(struct unseen_key){ event->cpu, event->irq.number });
	handler->total_ns += ns;
	if (config->nr_targets && !(event->task->flags & APMU_TASK_TARGET))
		return;
	for (size_t i = 0; i < APMU_MAX_COUNTERS; i++)
		handler->owed_ns[i] += ns;
}

static struct location irq_location(struct model *model, const struct irq *irq)
{
	return (struct location){
		.dso = irq->module ? code_module(&model->code, irq->module) : &model->code.kernel,
		.symbol = irq->handler ?: irq->name,
		.kernel = true,
	};
}

static size_t unseen_time_split(struct unseen_time *unseen, struct model *model,
				const struct event *event, struct unseen_share *shares)
{
	const struct event_sample *sample = &event->sample;
	uint64_t khz = lateness_weight_khz(&model->cpus[event->cpu].lateness, &model->setup, event);
	uint32_t left = sample->weight;
	struct unseen_handler *handler;
	size_t count = 0;

	if (sample->flags & APMU_SAMPLE_NMI ||
	    model->setup.config.counters[sample->counter].flags & APMU_COUNT_NO_KERNEL)
		return 0;
	dict_for_each(handler, &unseen->handlers) {
		uint64_t *owed_ns = &handler->owed_ns[sample->counter];
		uint32_t weight;

		if (handler->key.cpu != event->cpu || !*owed_ns || count == UNSEEN_MAX_SHARES)
			continue;
		weight = min_u64(min_u64(*owed_ns, UINT32_MAX) * khz / NS_PER_MS, left);
		*owed_ns = 0;
		if (!weight || !unseen_time_percent(unseen, handler))
			continue;
		left -= weight;
		shares[count++] = (struct unseen_share){
			irq_location(model, model_irq(model, handler->key.irq)), weight
		};
	}
	return count;
}

size_t unseen_time_add(struct unseen_time *unseen, struct model *model, const struct event *event,
		       struct unseen_share shares[UNSEEN_MAX_SHARES])
{
	unseen->first_ns = unseen->first_ns ?: event->time_ns;
	unseen->last_ns = event->time_ns;
	if (event->type == EVENT_IRQ_ENTRY)
		unseen->sampled &= ~(UINT64_C(1) << event->cpu);
	else if (event->type == EVENT_IRQ_EXIT)
		unseen_time_exit(unseen, model, event);
	else if (event->type == EVENT_SAMPLE && !(event->sample.flags & APMU_SAMPLE_NMI))
		unseen->sampled |= UINT64_C(1) << event->cpu;
	if (!event_is_profile(event) || event->sample.counter >= APMU_MAX_COUNTERS)
		return 0;
	return unseen_time_split(unseen, model, event, shares);
}
