/* SPDX-License-Identifier: GPL-2.0 */
/* How much a recording holds, and how much it lost. */
#ifndef MODEL_COUNTS_H
#define MODEL_COUNTS_H

#include "stream/event.h"

struct counts {
	uint64_t samples;		/* of the profile */
	uint64_t probes, bystanders;
	uint64_t throttled;		/* samples taken at a longer period than was asked */
	uint64_t irq_entries, irq_exits;
	uint64_t switches;		/* exact or seen */
	uint64_t switches_missed;	/* where inferred: known to have happened, but not when */
	uint64_t hits;			/* of tracepoints and probes */
	uint64_t lost[APMU_NR_LOSSES];
};

static inline uint64_t counts_lost(const struct counts *counts)
{
	uint64_t sum = 0;

	for (int kind = 0; kind < APMU_NR_LOSSES; kind++)
		sum += counts->lost[kind];
	return sum;
}

static inline void counts_add_sample(struct counts *counts, uint32_t flags)
{
	if (sample_is_profile(flags))
		counts->samples++;
	else if ((flags & APMU_SAMPLE_COUNTER) == APMU_SAMPLE_PROBE)
		counts->probes++;
	else
		counts->bystanders++;
	if (flags & APMU_SAMPLE_THROTTLED)
		counts->throttled++;
}

static inline void counts_add_lost(struct counts *counts, const uint32_t events[APMU_NR_LOSSES])
{
	for (int kind = 0; kind < APMU_NR_LOSSES; kind++)
		counts->lost[kind] += events[kind];
}

#endif
