// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/overhead.h"

#include "base/clock.h"

#define OVERHEAD_STACK 300

#define RECORD_PRICED (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT | APMU_RECORD_SWITCH | \
		       APMU_RECORD_THREADS | APMU_RECORD_SAMPLE_STACK)

/* Instructions, from 'make bench'. An IRQ's entry and its exit each count as one event. */
static const struct price {
	uint16_t sample, irq, one_switch;
} prices[] = {
	[APMU_SOURCE_PMU] = { .sample = 630 },
	[APMU_SOURCE_PERF] = { .sample = 1250, .one_switch = 480 },
	[APMU_SOURCE_TIMER] = { .sample = 1350 },
	[APMU_SOURCE_TRACEPOINT] = { .irq = 115, .one_switch = 150 },
	[APMU_SOURCE_WRAP] = { .irq = 80 },
	[APMU_SOURCE_NOTIFIER] = { .one_switch = 160 },
	[APMU_SOURCE_INFERRED] = { .one_switch = 100 },
};

static struct price price_of(unsigned int source)
{
	return prices[source < ARRAY_SIZE(prices) ? source : APMU_SOURCE_NONE];
}

static uint64_t overhead_instructions(const struct apmu_config *config, const struct counts *counts)
{
	uint64_t samples = counts->samples + counts->bystanders + counts->lost[APMU_LOSS_SAMPLES];
	uint64_t irqs = counts->irq_entries + counts->irq_exits + counts->lost[APMU_LOSS_IRQS];
	uint64_t switches = counts->switches + counts->lost[APMU_LOSS_SWITCHES];

	return samples * price_of(config->sample_source).sample +
	       (config->record & APMU_RECORD_SAMPLE_STACK ? samples * OVERHEAD_STACK : 0) +
	       counts->probes * price_of(config->probe_source).sample +
	       irqs * price_of(config->irq_source).irq +
	       switches * price_of(config->switch_source).one_switch;
}

bool overhead_estimate(struct overhead *overhead, const struct model *model)
{
	const struct apmu_config *config = &model->setup.config;
	double whole_ns = (double)model_duration_ns(model) * __builtin_popcountll(config->cpus);
	uint64_t khz = facts_number(&model->facts, "instructions_khz");

	if (whole_ns <= 0 || facts_number(&model->facts, "excerpt"))
		return false;
	khz = khz ?: model->setup.cpus[__builtin_ctzll(config->cpus)].cycles_khz;
	overhead->hooks_ns = khz ? overhead_instructions(config, &model->counts) * NS_PER_MS / khz : 0;
	overhead->reader_ns = facts_number(&model->facts, "pmuread.cpu_ns");
	overhead->percent =
		100 * ((double)overhead->hooks_ns + (double)overhead->reader_ns) / whole_ns;
	/* Samples of tasks that are not targets are taken too, and dropped uncounted. */
	overhead->partial = !khz || !overhead->reader_ns || config->record & ~RECORD_PRICED ||
			    config->probe_ns || config->stack_copy_bytes ||
			    facts_number(&model->facts, "pmuread.unwinds") ||
			    (config->nr_targets && config->nr_counters);
	return true;
}
