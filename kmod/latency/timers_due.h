/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of a CPU's hrtimers are due. Its queues are private, but a timer of our own
 * has sat in them, and so leads to them. Context: a hard IRQ on @own's CPU.
 */
#ifndef APMU_TIMERS_DUE_H
#define APMU_TIMERS_DUE_H

#include "base/lane.h"
#include "compat/timers.h"

#define APMU_MAX_DUE_TIMERS 8

struct apmu_due_sleeper {
	struct task_struct *task;
	u32 late_ns;
};

struct apmu_timers_due {
	unsigned int nr_timers;		/* but for @own */
	unsigned int nr_sleepers;
	struct apmu_due_sleeper last;	/* of those */
	struct apmu_due_sleeper *sleepers;	/* room for APMU_MAX_DUE_TIMERS, or NULL */
};

/* What a sleeping task's timer calls. The function is private, its address is not. */
extern void *apmu_wake_sleeper;

/* On RT, tells apart the run of the timers' softirq that the records show as pending; or 0. */
DECLARE_PER_CPU(unsigned int, apmu_timers_pending_run);

static __always_inline bool apmu_timers_were_pending(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) && apmu_looks_follow() && raw_cpu_read(apmu_timers_pending_run);
}

/* Context: a thread, before the others. */
void apmu_timers_due_setup(void);

/*
 * The kernel runs each queue from its front, up to the first timer whose slack has not begun.
 * Context: the timer base's lock.
 */
static __always_inline void apmu_timers_find_in(struct apmu_timers_due *due, struct hrtimer_clock_base *base,
						const struct hrtimer *own, u64 now_ns, u32 ahead_ns)
{
	s64 base_ns = now_ns + ktime_to_ns(base->offset);
	struct hrtimer *timer = apmu_timer_first(base);
	unsigned int seen = 0;

	while (timer && ktime_to_ns(hrtimer_get_softexpires(timer)) <= base_ns + ahead_ns) {
		struct hrtimer_sleeper *sleeper = container_of(timer, struct hrtimer_sleeper, timer);
		s64 late_ns = base_ns - ktime_to_ns(hrtimer_get_expires(timer));

		due->nr_timers += timer != own;
		if (apmu_timer_function(timer) == apmu_wake_sleeper && late_ns >= 0 && sleeper->task &&
		    (!due->sleepers || due->nr_sleepers < APMU_MAX_DUE_TIMERS)) {
			due->last = (struct apmu_due_sleeper){ sleeper->task, apmu_clamp_u32(late_ns) };
			if (due->sleepers)
				due->sleepers[due->nr_sleepers] = due->last;
			due->nr_sleepers++;
		}
		timer = ++seen < APMU_MAX_DUE_TIMERS ? apmu_timer_next(timer) : NULL;
	}
}

/* It also counts the timers that may be run within @ahead_ns. Returns false if it cannot tell. */
static __always_inline bool apmu_timers_find_due(struct apmu_timers_due *due, struct hrtimer *own, u64 now_ns,
						 u32 ahead_ns)
{
	struct hrtimer_cpu_base *bases = own->base->cpu_base;
	unsigned long active;

	/* IRQs are off, which on one CPU is all the lock there is. */
#ifdef CONFIG_SMP
	if (!arch_spin_trylock(&bases->lock.raw_lock))
		return false;
#endif
	for (active = bases->active_bases; active; active &= active - 1)
		apmu_timers_find_in(due, &bases->clock_base[__ffs(active)], own, now_ns, ahead_ns);
#ifdef CONFIG_SMP
	arch_spin_unlock(&bases->lock.raw_lock);
#endif
	return true;
}

/* Records each sleeping task whose timer is due, and soft timers that wait to be run. */
void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns);

#endif
