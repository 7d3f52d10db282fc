/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a busy CPU does over and over while all is well, at the least cost. A timer's interrupt
 * is routine if it is on time and no victim on its CPU has changed, or waits. It tells
 * nothing, and leaves no record. With APMU_RECORD_SUMMARIES it may also begin a routine job:
 * one victim wakes from a nap, runs alone, and soon naps in the same place. Those are summed up.
 *
 * Their records are drafted: put in the ring, and not published. Whichever record comes next
 * publishes them, so whatever turns out not to be routine lacks nothing.
 *
 * Context: IRQs off, not an NMI, the lane live.
 */
#ifndef APMU_ROUTINE_H
#define APMU_ROUTINE_H

#include "context/running.h"
#include "latency/latency_probe.h"
#include "victims/task_poll.h"

/* A routine interrupt is over by then. */
#define APMU_ROUTINE_NS	(20 * NSEC_PER_USEC)

/* Each of these returns whether it has dealt with the event. If not, record that as usual. */
bool apmu_routine_irq_enter(u64 now_ns, struct apmu_lane *lane, unsigned int irq);

/* Only while the draft says that it is in a handler. */
bool apmu_routine_irq_leave(struct apmu_lane *lane, unsigned int irq);

bool apmu_routine_expire_slowly(struct apmu_lane *lane, struct apmu_probe *probe);

static __always_inline bool apmu_routine_task_is_quiet(const struct apmu_probe *probe)
{
	return probe->quiet_task == current && probe->quiet_switches == apmu_task_switches(current) &&
	       !need_resched() && !softirq_count() && !local_softirq_pending();
}

/*
 * In place of the spare timer's handler, and of the hooks around it. Most often nothing has
 * happened since the expiry before. The lane need not be live.
 */
static __always_inline bool apmu_routine_expire(struct apmu_lane *lane)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	u64 late_ns, now_ns;

	if (lane->draft.task || !apmu_routine_task_is_quiet(probe))
		return apmu_routine_expire_slowly(lane, probe);
	late_ns = apmu_spare_since_ns(&probe->spare, probe->spare.due);
	now_ns = probe->due_ns + late_ns;
	if (late_ns > probe->grace_ns || now_ns >= probe->ticking_ns ||
	    !apmu_task_poll_at_rest(lane, now_ns, current, NULL, NULL))
		return apmu_routine_expire_slowly(lane, probe);
	lane->seen_ns = now_ns;
	probe->due_ns = now_ns + probe->period_ns;
	probe->cycles = apmu_probe_cycles(probe);
	apmu_spare_timer_arm_ticks(&probe->spare, probe->period_ticks);
	return true;
}

/* apmu_task_poll_at_rest(). A task that has made way for a job counts as running. */
static __always_inline bool apmu_routine_at_rest(const struct apmu_lane *lane, u64 now_ns,
						 const struct task_struct *but, struct apmu_victim **found)
{
	return apmu_task_poll_at_rest(lane, now_ns, but == current ? lane->draft.under : current, but, found);
}

static __always_inline u64 apmu_routine_since_entry(const struct apmu_probe *probe)
{
	return apmu_spare_has_ticks(&probe->spare) ? apmu_spare_since_ns(&probe->spare, probe->entered_ticks) :
						     apmu_now() - probe->entered_ns;
}

/* The time, in a routine interrupt or in the job that it began. The ticks will do for a short while. */
static __always_inline u64 apmu_routine_now(void)
{
	const struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	u64 since_ns = apmu_routine_since_entry(probe);

	return likely(since_ns < APMU_ROUTINE_NS) ? probe->entered_ns + since_ns : apmu_now();
}

/* The tracepoint has shown @prev making way for the job, as apmu_routine_is_of() finds. @arg is for the record. */
bool apmu_routine_switch(struct apmu_lane *lane, u16 arg, struct task_struct *prev);

/* For a job that is going on. If it has not ended as routine, its records are published. */
bool apmu_routine_end_job(struct apmu_lane *lane, u64 now_ns);

/* All that is drafted, as it stands. The lane need not be live. */
void apmu_routine_publish(struct apmu_lane *lane);

/* The same, with any job summed up if it can be. */
void apmu_routine_settle(struct apmu_lane *lane, u64 now_ns);

/* Has all CPUs publish what they have drafted. Context: may sleep. */
void apmu_routine_flush(void);

/* Whether a routine job of @task is going on. */
static __always_inline bool apmu_routine_is_of(const struct apmu_lane *lane, const struct task_struct *task)
{
	return lane->draft.task == task && lane->draft.end == lane->ring.next;
}

#endif
