// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/latency_options.h"

#include "base/order.h"

static void choices_load(struct choices *choices, struct model *model, const char *kind)
{
	choices->count = min_u64(facts_number(&model->facts, "latency.%ss", kind), CHOICES_MAX);
	for (size_t i = 0; i < choices->count; i++)
		choices->items[i] = names_intern(&model->names,
						 facts_text(&model->facts, "latency.%s.%zu", kind, i));
}

static void choices_send(const struct choices *choices, const struct note_sink *notes,
			 const char *kind)
{
	fact_send_number(notes, choices->count, "latency.%ss", kind);
	for (size_t i = 0; i < choices->count; i++)
		fact_send_text(notes, choices->items[i], "latency.%s.%zu", kind, i);
}

void latency_options_adopt_victims(struct latency_options *options, struct model *model)
{
	if (latency_options_choose(options))
		return;
	choices_load(&options->irqs, model, "irq");
	choices_load(&options->tasks, model, "task");
	choices_load(&options->marks, model, "mark");
}

static uint64_t model_threshold_ns(const struct model *model)
{
	const struct setup *setup = &model->setup;
	uint64_t stated_ns = facts_number(&model->facts, "latency.threshold_ns");

	if (stated_ns || !(setup->info.kernel & APMU_KERNEL_HRTIMERS))
		return stated_ns;
	return (uint64_t)setup->config.probe_ns * LATENCY_PROBES_PER_THRESHOLD;
}

void latency_options_complete(struct latency_options *options, struct model *model)
{
	if (model) {
		latency_options_adopt_victims(options, model);
		options->threshold_ns = options->threshold_ns ?: model_threshold_ns(model);
	}
	/* Whatever breaks the limit must be explained. */
	options->threshold_ns = min_u64(options->threshold_ns ?: LATENCY_DEFAULT_THRESHOLD_NS,
					options->limit_ns ?: UINT64_MAX);
}

void latency_options_send(const struct latency_options *options, const struct note_sink *notes)
{
	fact_send_number(notes, options->threshold_ns, "latency.threshold_ns");
	choices_send(&options->irqs, notes, "irq");
	choices_send(&options->tasks, notes, "task");
	choices_send(&options->marks, notes, "mark");
}
