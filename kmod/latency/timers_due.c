// SPDX-License-Identifier: GPL-2.0
#include "context/task.h"
#include "latency/timers_due.h"
#include "victims/task_poll.h"

void *apmu_wake_sleeper;

DEFINE_PER_CPU(unsigned int, apmu_timers_pending_run);

void apmu_timers_due_setup(void)
{
	struct hrtimer_sleeper sleeper;

	hrtimer_setup_sleeper_on_stack(&sleeper, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	apmu_wake_sleeper = apmu_timer_function(&sleeper.timer);
	destroy_hrtimer_on_stack(&sleeper.timer);
}

/*
 * On RT no thread is woken for a softirq while a task has them disabled, though that may have been
 * preempted. So where no tracepoint tells of the raise, the first interrupt to find it pending does,
 * and the first to find it served.
 */
static void timers_write_pending(struct apmu_lane *lane, u64 now_ns)
{
	bool pending = local_softirq_pending() & BIT(HRTIMER_SOFTIRQ);
	unsigned int run = pending ? raw_cpu_ptr(&kstat)->softirqs[HRTIMER_SOFTIRQ] << 1 | 1 : 0;
	struct apmu_rec rec;

	if (raw_cpu_read(apmu_timers_pending_run) == run)
		return;
	raw_cpu_write(apmu_timers_pending_run, run);
	apmu_lane_write(lane, now_ns, pending ? APMU_REC_SOFTIRQ_RAISE : APMU_REC_SOFTIRQ_SERVED, HRTIMER_SOFTIRQ,
			&rec, sizeof(rec), 0);
}

void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns)
{
	struct apmu_due_sleeper sleepers[APMU_MAX_DUE_TIMERS], *sleeper = sleepers;
	struct apmu_timers_due due = { .sleepers = sleepers };

	if (IS_ENABLED(CONFIG_PREEMPT_RT) && apmu_looks_follow())
		timers_write_pending(lane, now_ns);
	apmu_timers_find_due(&due, own, now_ns, 0);
	for (; sleeper < sleepers + due.nr_sleepers; sleeper++) {
		struct apmu_rec_timer_due rec = { .task = apmu_task_field(sleeper->task), .late_ns = sleeper->late_ns };

		apmu_task_name(lane, sleeper->task, now_ns);
		apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec), 0);
		apmu_task_poll_meet(lane, sleeper->task, now_ns);
		apmu_task_poll_due(sleeper->task);
	}
}
