// SPDX-License-Identifier: GPL-2.0
#include "model/lateness.h"

#include "base/clock.h"

/* Short, so that the estimate follows changes of frequency. */
#define LATENESS_MEMORY_NS	(4 * NS_PER_MS)
#define LATENESS_MAX_GAP_NS	NS_PER_S

bool lateness_counts_time(const struct setup *setup, uint32_t counter)
{
	const struct apmu_config *config = &setup->config;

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

static void lateness_learn(struct lateness *lateness, const struct event *event)
{
	uint64_t *last_ns = &lateness->last_ns[event->sample.counter];
	uint64_t gap_ns = event->time_ns - *last_ns;

	if (*last_ns > lateness->steady_ns && gap_ns < LATENESS_MAX_GAP_NS) {
		while (lateness->ns > LATENESS_MEMORY_NS || lateness->cycles > UINT32_MAX) {
			lateness->ns /= 2;
			lateness->cycles /= 2;
		}
		lateness->ns += gap_ns;
		lateness->cycles += event->sample.weight;
	}
	*last_ns = event->time_ns;
}

void lateness_apply(struct lateness *lateness, const struct setup *setup, struct event *event)
{
	struct event_sample *sample = &event->sample;
	uint32_t khz = setup->cpus[event->cpu].cycles_khz;

	if (lateness_counts_time(setup, sample->counter)) {
		sample->late_ns = sample->late;
		sample->late_kind = LATE_EXACT;
		return;
	}
	if (!counts_cycles(&setup->config, sample->counter))
		return;
	if (counts_unfiltered(&setup->config, sample->counter))
		lateness_learn(lateness, event);
	if (lateness->cycles && lateness->ns)
		sample->late_ns = sample->late * lateness->ns / lateness->cycles;
	else if (khz)
		sample->late_ns = sample->late * NS_PER_MS / khz;
	else
		return;
	sample->late_kind = LATE_ESTIMATED;
}
