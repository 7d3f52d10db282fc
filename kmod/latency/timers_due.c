// SPDX-License-Identifier: GPL-2.0
#include "compat/timers.h"
#include "context/task.h"
#include "latency/timers_due.h"
#include "victims/task_poll.h"

#define MAX_DUE_TIMERS	8

/* What a sleeping task's timer calls. The function is private, its address is not. */
static void *wake_sleeper;

void apmu_timers_due_setup(void)
{
	struct hrtimer_sleeper sleeper;

	hrtimer_setup_sleeper_on_stack(&sleeper, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	wake_sleeper = apmu_timer_function(&sleeper.timer);
	destroy_hrtimer_on_stack(&sleeper.timer);
}

/*
 * The kernel runs each queue from its front, up to the first timer whose slack has not begun.
 * Context: the timer base's lock.
 */
static void timers_find_in(struct apmu_timers_due *due, struct hrtimer_clock_base *base,
			   const struct hrtimer *own, u64 now_ns, u32 ahead_ns)
{
	s64 base_ns = now_ns + ktime_to_ns(base->offset);
	struct hrtimer *timer = apmu_timer_first(base);
	unsigned int i;

	for (i = 0; i < MAX_DUE_TIMERS && timer; i++, timer = apmu_timer_next(timer)) {
		struct hrtimer_sleeper *sleeper = container_of(timer, struct hrtimer_sleeper, timer);
		s64 late_ns = base_ns - ktime_to_ns(hrtimer_get_expires(timer));

		if (ktime_to_ns(hrtimer_get_softexpires(timer)) > base_ns + ahead_ns)
			break;
		due->nr_timers += timer != own;
		if (late_ns >= 0 && apmu_timer_function(timer) == wake_sleeper && sleeper->task &&
		    due->nr_sleepers < ARRAY_SIZE(due->sleepers))
			due->sleepers[due->nr_sleepers++] = (struct apmu_due_sleeper){
				sleeper->task, apmu_clamp_u32(late_ns)
			};
	}
}

bool apmu_timers_find_due(struct apmu_timers_due *due, struct hrtimer *own, u64 now_ns, u32 ahead_ns)
{
	struct hrtimer_cpu_base *bases = own->base->cpu_base;
	unsigned long active;

	due->nr_timers = 0;
	due->nr_sleepers = 0;
	/* On one CPU, IRQs off is all the lock there is, and sparse miscounts its trylock. */
	if (IS_ENABLED(CONFIG_SMP) && !raw_spin_trylock(&bases->lock))
		return false;
	for (active = bases->active_bases; active; active &= active - 1)
		timers_find_in(due, &bases->clock_base[__ffs(active)], own, now_ns, ahead_ns);
	if (IS_ENABLED(CONFIG_SMP))
		raw_spin_unlock(&bases->lock);
	return true;
}

void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns)
{
	struct apmu_timers_due due;
	const struct apmu_due_sleeper *sleeper = due.sleepers;

	apmu_timers_find_due(&due, own, now_ns, 0);
	for (; sleeper < due.sleepers + due.nr_sleepers; sleeper++) {
		struct apmu_rec_timer_due rec = { .task = apmu_task_field(sleeper->task), .late_ns = sleeper->late_ns };

		apmu_task_name(lane, sleeper->task, now_ns);
		apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec), 0);
		apmu_task_poll_meet(lane, sleeper->task, now_ns);
	}
}
