// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "base/clock.h"

#define SPAN_NS		NSEC_PER_MSEC
#define TOLERANCE_NS	200

/*
 * The rate is trusted for one span, and only if it has just foretold the kernel's time.
 * So it follows NTP, and a suspend or a clock that runs on another counter does no harm.
 */
u64 apmu_clock_renew(struct apmu_clock *clock)
{
	u64 now_ns = apmu_now(), elapsed_ns = now_ns - clock->ns, ticks;
	bool foretold;

	if (!clock->may_count || (!clock->span && elapsed_ns < SPAN_NS))
		return now_ns;
	ticks = get_cycles() - clock->ticks;
	foretold = (ticks * clock->mult >> APMU_CLOCK_SHIFT) - elapsed_ns + TOLERANCE_NS <=
		   2 * TOLERANCE_NS;
	clock->ticks += ticks;
	clock->ns = now_ns;
	clock->mult = div64_u64(elapsed_ns << APMU_CLOCK_SHIFT, ticks ?: 1) ?: 1;
	clock->span = foretold ? div_u64((u64)SPAN_NS << APMU_CLOCK_SHIFT, clock->mult) : 0;
	return now_ns;
}

u64 apmu_clock_now(struct apmu_clock *clock)
{
	return clock->may_count ? apmu_clock_now_inline(clock) : apmu_now();
}

bool apmu_timer_is_fine(void)
{
	return hrtimer_resolution == 1;
}
