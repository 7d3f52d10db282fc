/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The time of records: CLOCK_MONOTONIC. Reading the kernel's is a third of a plain
 * hook, so on arm64 those count on from an earlier reading, for a millisecond at most.
 */
#ifndef APMU_CLOCK_H
#define APMU_CLOCK_H

#include <linux/hrtimer.h>
#include <linux/timex.h>

#define APMU_CLOCK_SHIFT 20

/* All zeroes is a clock that always asks the kernel. */
struct apmu_clock {
	u64 ticks, ns;		/* the system counter, and the time then */
	u32 span;		/* for so many ticks after that, @mult holds */
	u32 mult;
	bool may_count;
};

static __always_inline u64 apmu_now(void)
{
	return ktime_get_mono_fast_ns();
}

/* Context: IRQs off, not an NMI. */
u64 apmu_clock_now(struct apmu_clock *clock);

u64 apmu_clock_renew(struct apmu_clock *clock);

static __always_inline u64 apmu_clock_now_inline(struct apmu_clock *clock)
{
	u64 ticks;

	if (!IS_ENABLED(CONFIG_ARM64))
		return apmu_now();
	/* The kernel's way, which knows the errata of the SoC's counter. */
	ticks = get_cycles();
	ticks -= clock->ticks;
	if (unlikely(ticks >= clock->span))
		return apmu_clock_renew(clock);
	return clock->ns + (ticks * clock->mult >> APMU_CLOCK_SHIFT);
}

/* Whether timers fire when asked, or only at a tick. */
bool apmu_timer_is_fine(void);

/* Keeps the core running, as udelay() need not: it may wait in WFE, where counters stop. */
static inline void apmu_spin_us(unsigned int us)
{
	u64 end_ns = apmu_now() + us * NSEC_PER_USEC;

	while (apmu_now() < end_ns)
		cpu_relax();
}

#endif
