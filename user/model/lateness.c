// SPDX-License-Identifier: GPL-2.0
#include "model/lateness.h"

#include "base/clock.h"
#include "base/order.h"

#define LATENESS_MAX_GAP_NS NS_PER_S

bool lateness_counts_time(const struct setup *setup, uint32_t counter)
{
	const struct apmu_config *config = &setup->config;

	if (counter == APMU_SAMPLE_HELD_IRQ)
		return true;
	if (counter == APMU_SAMPLE_PROBE)
		return config->probe_source == APMU_SOURCE_TIMER;
	return config->sample_source == APMU_SOURCE_TIMER ||
	       (counter < config->nr_counters &&
		config->counters[counter].event == APMU_EVENT_CPU_CLOCK);
}

static bool counts_cycles(const struct apmu_config *config, uint32_t counter)
{
	return counter == APMU_SAMPLE_PROBE ||
	       (counter < config->nr_counters &&
		config->counters[counter].event == APMU_EVENT_CYCLES);
}

/* Whether a weight covers all the time since the sample before, and idling would be seen. */
static bool counts_unfiltered(const struct apmu_config *config, uint32_t counter)
{
	if (config->switch_source == APMU_SOURCE_NONE)
		return false;
	return counter == APMU_SAMPLE_PROBE ||
	       (!config->nr_targets && !config->counters[counter].flags);
}

/* Cycles that stood still make an interval look slow, so the fastest is the clock. */
static uint64_t lateness_khz(const struct lateness *lateness)
{
	uint64_t khz = 0;

	for (size_t i = 0; i < LATENESS_RATES; i++)
		khz = max_u64(khz, lateness->khz[i]);
	return khz;
}

uint64_t lateness_weight_khz(const struct lateness *lateness, const struct setup *setup,
			     const struct event *event)
{
	if (lateness_counts_time(setup, event->sample.counter))
		return NS_PER_MS;
	if (!counts_cycles(&setup->config, event->sample.counter))
		return 0;
	return lateness_khz(lateness) ?: setup->cpus[event->cpu].cycles_khz;
}

static void lateness_estimate(struct lateness *lateness, const struct setup *setup,
			      struct event *event)
{
	struct event_sample *sample = &event->sample;
	uint64_t *last_ns = &lateness->last_ns[sample->counter];
	uint64_t gap_ns = event->time_ns - *last_ns, khz;

	if (counts_unfiltered(&setup->config, sample->counter) && *last_ns > lateness->steady_ns &&
	    gap_ns && gap_ns < LATENESS_MAX_GAP_NS)
		lateness->khz[lateness->nr_rates++ % LATENESS_RATES] =
			min_u64(sample->weight * NS_PER_MS / gap_ns, UINT32_MAX);
	*last_ns = event->time_ns;
	khz = lateness_weight_khz(lateness, setup, event);
	if (!khz)
		return;
	sample->late_ns = min_u64(sample->late * NS_PER_MS / khz, gap_ns);
	sample->late_kind = LATE_ESTIMATED;
}

void lateness_apply(struct lateness *lateness, const struct setup *setup, struct event *event)
{
	struct event_sample *sample = &event->sample;

	if (lateness_counts_time(setup, sample->counter)) {
		sample->late_ns = sample->late;
		sample->late_kind = sample->counter == APMU_SAMPLE_HELD_IRQ ? LATE_ESTIMATED :
									      LATE_EXACT;
	} else if (counts_cycles(&setup->config, sample->counter)) {
		lateness_estimate(lateness, setup, event);
	}
}

/* A period of so many cycles promises no time: the clock may slow down, or stop. */
static uint64_t counter_look_ns(const struct setup *setup, uint32_t index)
{
	const struct apmu_counter *counter = &setup->config.counters[index];
	bool timer = lateness_counts_time(setup, index);
	uint64_t ns = counter->frequency ? NS_PER_S / counter->frequency : counter->period;

	if (counter->flags || counter->cpus ||
	    (!timer && (counter->event != APMU_EVENT_CYCLES || !counter->frequency)))
		return 0;
	if (timer && !(setup->info.kernel & APMU_KERNEL_HRTIMERS))
		ns = max_u64(ns, NS_PER_S / (setup->info.tick_hz ?: 1));
	return ns;
}

uint64_t lateness_look_ns(const struct setup *setup)
{
	uint64_t least_ns = setup_probe_ns(setup);

	for (uint32_t i = 0; i < setup->config.nr_counters; i++) {
		uint64_t ns = counter_look_ns(setup, i);

		if (ns && (!least_ns || ns < least_ns))
			least_ns = ns;
	}
	return least_ns;
}
