// SPDX-License-Identifier: GPL-2.0
/* Samples from a timer: for cpu-clock, and when no counter can interrupt. */
#include <asm/irq_regs.h>

#include "counter/source.h"

/* Context: the timer's hard IRQ, on RT too. */
static enum hrtimer_restart timer_fire(struct hrtimer *hrtimer)
{
	struct apmu_sampler *sampler = container_of(hrtimer, struct apmu_sampler, timer.hrtimer);
	ktime_t now = ktime_get();
	u64 overdue_ns = ktime_to_ns(ktime_sub(now, hrtimer_get_expires(hrtimer)));

	/* A timer that runs off the tick is not late until the tick is. */
	apmu_sampler_overflow(sampler, get_irq_regs(),
			      apmu_clamp_u32(sampler->timer.armed + overdue_ns),
			      apmu_clamp_u32(overdue_ns - hrtimer_resolution));
	sampler->timer.armed = apmu_period_left(sampler->period, apmu_clamp_u32(overdue_ns));
	hrtimer_set_expires(hrtimer, ktime_add_ns(now, sampler->timer.armed));
	return HRTIMER_RESTART;
}

static int timer_start(struct apmu_sampler *sampler)
{
	hrtimer_setup(&sampler->timer.hrtimer, timer_fire, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	sampler->timer.armed = sampler->period;
	hrtimer_start(&sampler->timer.hrtimer, ktime_add_ns(ktime_get(), sampler->period),
		      HRTIMER_MODE_ABS_PINNED_HARD);
	return 0;
}

static void timer_stop(struct apmu_sampler *sampler)
{
	hrtimer_cancel(&sampler->timer.hrtimer);
}

const struct apmu_sampler_ops apmu_timer_ops = {
	.start = timer_start,
	.stop = timer_stop,
};
