/* SPDX-License-Identifier: GPL-2.0 */
/* Taking an overflow: whether it becomes a sample, and the period to the next. */
#ifndef APMU_SAMPLER_H
#define APMU_SAMPLER_H

#include <linux/hrtimer.h>

#include "base/lane.h"

struct apmu_sampler;
struct perf_event;

/* What drives a sampler. Context: its own CPU; start and stop may sleep. */
struct apmu_sampler_ops {
	int (*start)(struct apmu_sampler *sampler);
	void (*stop)(struct apmu_sampler *sampler);
	u32 (*read)(struct apmu_sampler *sampler);	/* IRQs off */
};

/* The indexes of samplers whose overflows are not recorded. */
#define APMU_SAMPLER_PACER	(APMU_SAMPLE_PROBE - 1)	/* they pace the counting */
#define APMU_SAMPLER_SIGHTINGS	(APMU_SAMPLE_PROBE - 2)	/* they show who is running */

/* One event on one CPU. With a period of 0 it only counts. */
struct apmu_sampler {
	const struct apmu_sampler_ops *ops;
	u32 event;
	u32 flags;		/* APMU_COUNT_* */
	u16 index;		/* goes in APMU_SAMPLE_COUNTER */
	u8 nr_counters;		/* of its reader's, which share the budget */
	bool of_tap;
	bool started;
	bool fired;
	bool raw;		/* apmu_pmu_cycles() keeps step with it */

	u32 period;		/* for the source to arm next */
	u32 wanted_period;	/* before dither and throttling */
	u32 min_period;
	u32 interval_ns;	/* if a frequency was asked for */
	u32 late_limit;		/* a sample later than this explains itself */
	u32 steady_late;	/* below this, an overflow needs no second thought */
	u32 dither;
	u8 throttle;		/* the period is shifted left by this much */
	u8 overruns;
	u16 in_window;
	u16 allowance;		/* overflows in a window */
	u16 weigh_at;		/* the one of them whose cost is measured */
	u32 weighed_late;	/* of the last such */
	u64 window_end_ns;
	u64 last_ns;
	u64 stay, stay_ns;	/* who ran at the last overflow that came too late, and when */

	void (*pace)(void);	/* what APMU_SAMPLER_PACER calls */

	union {
		struct {
			unsigned int counter;
			u32 armed;	/* the period now running */
			u32 saved;	/* across a power-down */
		} pmu;
		struct {
			struct perf_event *event;
			u64 count;
			u64 deadline;
		} perf;
		struct {
			struct hrtimer hrtimer;
			u32 armed;
		} timer;
	};
};

/* @cycles_khz converts a frequency for cycles. @ops, @nr_counters and @of_tap are already set. */
void apmu_sampler_init(struct apmu_sampler *sampler, const struct apmu_counter *counter,
		       u16 index, u32 cycles_khz);

/*
 * What to arm after an overflow that was taken @late. A period counted afresh
 * from the handler would lock onto the places where a loop unmasks interrupts.
 * After a long wait it must be, so that samples do not come in a bunch.
 */
static inline u32 apmu_period_left(u32 period, u32 late)
{
	return late < period / 16 ? period - late : period;
}

/* Context: the sampler's CPU, in a hard IRQ or an NMI. */
void apmu_sampler_overflow(struct apmu_sampler *sampler, struct pt_regs *regs, u32 weight,
			   u32 late);

#endif
