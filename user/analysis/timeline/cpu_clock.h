/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How fast a CPU's clock runs. It is measured across short handlers, which are too
 * brief to wait in WFE, and so holds whoever slowed it: a governor, or firmware.
 */
#ifndef ANALYSIS_TIMELINE_CPU_CLOCK_H
#define ANALYSIS_TIMELINE_CPU_CLOCK_H

#include "analysis/timeline/incident.h"

struct clock_sum {
	uint64_t cycles, ns;
};

/* One CPU's. Starts as zeroes. */
struct cpu_clock {
	struct clock_sum ever, recent;
	uint64_t last_ns;	/* of the last handler in them */
};

void cpu_clock_add(struct cpu_clock *clock, const struct event *exit);

/* Since @ever stood at @since, or lately if that is NULL or too short ago; 0 if unknown. */
uint32_t cpu_clock_khz(const struct cpu_clock *clock, const struct clock_sum *since);

/* What is known of a clock that was well below its best. */
struct slow_clock {
	uint64_t khz, top_khz;
	const char *governor;	/* "" without cpufreq, and the next two are then 0 */
	uint64_t min_khz, max_khz;
	uint64_t best_case_ns;	/* the incident, had all of it sped up with the clock */
};

/* Returns whether the clock was low, in an incident that a faster one would shorten. */
bool slow_clock_find(struct slow_clock *slow, const struct model *model,
		     const struct incident *incident);

#endif
