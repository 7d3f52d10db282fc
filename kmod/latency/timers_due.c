// SPDX-License-Identifier: GPL-2.0
#include "compat/timers.h"
#include "context/task.h"
#include "latency/timers_due.h"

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

/* Context: the timer base's lock. */
static void timers_write_base(struct apmu_lane *lane, struct hrtimer_clock_base *base, u64 now_ns)
{
	struct hrtimer *timer = apmu_timer_first(base);
	s64 base_ns = now_ns + ktime_to_ns(base->offset);
	unsigned int i;

	for (i = 0; i < MAX_DUE_TIMERS && timer; i++, timer = apmu_timer_next(timer)) {
		struct hrtimer_sleeper *sleeper = container_of(timer, struct hrtimer_sleeper, timer);
		s64 due_ns = ktime_to_ns(hrtimer_get_expires(timer));
		struct apmu_rec_timer_due rec = { .late_ns = apmu_clamp_u32(base_ns - due_ns) };

		if (due_ns > base_ns)
			break;
		if (apmu_timer_function(timer) == wake_sleeper && sleeper->task) {
			rec.task = apmu_task_field(sleeper->task);
			apmu_task_name(lane, sleeper->task, now_ns);
			apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec),
					0);
		}
	}
}

void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns)
{
	struct hrtimer_cpu_base *bases = own->base->cpu_base;
	unsigned long active;

	/* On one CPU, IRQs off is all the lock there is, and sparse miscounts its trylock. */
	if (IS_ENABLED(CONFIG_SMP) && !raw_spin_trylock(&bases->lock))
		return;
	for (active = bases->active_bases; active; active &= active - 1)
		timers_write_base(lane, &bases->clock_base[__ffs(active)], now_ns);
	if (IS_ENABLED(CONFIG_SMP))
		raw_spin_unlock(&bases->lock);
}

/* The kernel runs each queue from its front, up to the first timer whose slack has not begun. */
bool apmu_timers_run_beside(struct hrtimer *own, u64 end_ns)
{
	struct hrtimer_cpu_base *bases = own->base->cpu_base;
	unsigned long active;

	if (IS_ENABLED(CONFIG_SMP) && !raw_spin_trylock(&bases->lock))
		return true;
	for (active = bases->active_bases; active; active &= active - 1) {
		struct hrtimer_clock_base *base = &bases->clock_base[__ffs(active)];
		struct hrtimer *timer = apmu_timer_first(base);

		if (timer == own)
			timer = apmu_timer_next(timer);
		if (timer && ktime_to_ns(hrtimer_get_softexpires(timer)) <=
			     (s64)end_ns + ktime_to_ns(base->offset))
			break;
	}
	if (IS_ENABLED(CONFIG_SMP))
		raw_spin_unlock(&bases->lock);
	return active;
}
