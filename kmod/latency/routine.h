/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a busy CPU does over and over while all is well, at the least cost. A timer's interrupt
 * is routine if it is on time and no victim on its CPU has changed, or waits. It tells
 * nothing, and leaves no record; it may also begin a routine job. Until that is sure it is
 * drafted, so whatever turns out not to be routine lacks nothing.
 *
 * Context: IRQs off, not an NMI, the lane live.
 */
#ifndef APMU_ROUTINE_H
#define APMU_ROUTINE_H

#include "context/running.h"
#include "latency/routine_job.h"

/* A routine interrupt is over by then. */
#define APMU_ROUTINE_NS	(20 * NSEC_PER_USEC)

/* Whether routine_traced.h will learn from the kernel which timers are run, and whom they wake. */
static __always_inline bool apmu_routine_is_traced(void)
{
	const u64 both = APMU_RECORD_WAITS | APMU_RECORD_SUMMARIES;

	return IS_ENABLED(CONFIG_TRACEPOINTS) && (apmu_config.record & (both | APMU_RECORD_LOOKS)) == both;
}

/* Each of these returns whether it has dealt with the event. If not, record that as usual. */
bool apmu_routine_irq_enter(u64 now_ns, struct apmu_lane *lane, unsigned int irq);

/* Only while the draft says that it is in a handler. */
bool apmu_routine_irq_leave(struct apmu_lane *lane);

bool apmu_routine_expire_slowly(struct apmu_lane *lane, struct apmu_probe *probe);

static __always_inline bool apmu_routine_task_is_quiet(const struct apmu_probe *probe)
{
	return probe->quiet_task == current && probe->quiet_switches == apmu_task_switches(current) &&
	       !need_resched() && !softirq_count() && !local_softirq_pending();
}

/* With tracepoints that takes less: any change would have closed the draft. */
static __always_inline bool apmu_routine_is_unbroken(const struct apmu_lane *lane, const struct apmu_probe *probe)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) && likely(probe->quick && lane->ring.draft.stage == APMU_DRAFT_OPEN &&
							!need_resched());
}

/*
 * In place of the spare timer's handler, and of the hooks around it. Most often nothing has
 * happened since the expiry before. The lane need not be live.
 */
static __always_inline bool apmu_routine_expire(struct apmu_lane *lane)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	u64 ticks, now_ns;

	if (!apmu_routine_is_unbroken(lane, probe) &&
	    (apmu_draft_has_job(&lane->ring.draft) || !apmu_routine_task_is_quiet(probe)))
		return apmu_routine_expire_slowly(lane, probe);
	ticks = apmu_spare_ticks();
	now_ns = probe->due_ns + apmu_spare_ns_in(&probe->spare, ticks - probe->spare.due);
	if (ticks - probe->spare.due > probe->grace_ticks || now_ns >= probe->ticking_ns ||
	    !apmu_task_poll_at_rest(lane, now_ns, current, NULL, NULL))
		return apmu_routine_expire_slowly(lane, probe);
	lane->seen_ns = now_ns;
	probe->due_ns = now_ns + probe->period_ns;
	probe->cycles = apmu_probe_cycles(probe);
	apmu_spare_timer_put_off(&probe->spare, ticks + probe->period_ticks);
	return true;
}

/* The time, in a routine interrupt or in the job that it began, if the ticks will still do for that. */
static __always_inline bool apmu_routine_ticked(const struct apmu_lane *lane, const struct apmu_probe *probe,
						u64 *now_ns)
{
	u64 ticks = apmu_spare_ticks() - probe->entered_ticks;

	*now_ns = lane->ring.draft.entered_ns + apmu_spare_ns_in(&probe->spare, ticks);
	return IS_ENABLED(CONFIG_ARM64) && likely(ticks < probe->routine_ticks);
}

static __always_inline u64 apmu_routine_now(const struct apmu_lane *lane)
{
	u64 now_ns;

	return apmu_routine_ticked(lane, raw_cpu_ptr(&apmu_probes), &now_ns) ? now_ns : apmu_now();
}

/* apmu_routine_irq_leave(), for one that has begun a job and needs no look. */
static __always_inline bool apmu_routine_irq_leave_quickly(struct apmu_lane *lane, const struct apmu_probe *probe)
{
	struct apmu_draft *draft = &lane->ring.draft;

	if (draft->stage != APMU_DRAFT_WOKEN || probe->crowded || !apmu_routine_ticked(lane, probe, &draft->left_ns))
		return false;
	lane->seen_ns = draft->left_ns;
	draft->stage = APMU_DRAFT_WAITING;
	return true;
}

/* Closes the draft, with any job summed up if it can be. The lane need not be live. */
void apmu_routine_settle(struct apmu_lane *lane, u64 now_ns);

/* Has all CPUs publish what they have drafted. Context: may sleep. */
void apmu_routine_flush(void);

#endif
