/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a sample's lateness into nanoseconds, following one CPU's clock rate. */
#ifndef MODEL_LATENESS_H
#define MODEL_LATENESS_H

#include "model/facts.h"
#include "stream/event.h"

/* Few, so that the estimate follows changes of frequency. */
#define LATENESS_RATES 8

/* Starts as zeroes. */
struct lateness {
	uint64_t last_ns[APMU_SAMPLE_COUNTER + 1];	/* of each counter's last sample */
	uint64_t steady_ns;	/* since when the CPU is known to have run without a break */
	uint32_t khz[LATENESS_RATES];	/* of the latest intervals between samples */
	uint32_t nr_rates;
};

/* The CPU may have been idle until @time_ns, or samples were lost. */
static inline void lateness_break(struct lateness *lateness, uint64_t time_ns)
{
	lateness->steady_ns = time_ns;
}

/* Sets late_ns and late_kind. */
void lateness_apply(struct lateness *lateness, const struct setup *setup, struct event *event);

/* The weight that a millisecond of running gives a sample's counter; 0 if it does not follow time. */
uint64_t lateness_weight_khz(const struct lateness *lateness, const struct setup *setup,
			     const struct event *event);

/* Whether a counter's weights are nanoseconds; @counter may be APMU_SAMPLE_PROBE. */
bool lateness_counts_time(const struct setup *setup, uint32_t counter);

/* The time between looks at a busy CPU that would show masked interrupts; 0 if there are none. */
uint64_t lateness_look_ns(const struct setup *setup);

#endif
