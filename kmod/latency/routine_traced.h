/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Routine interrupts and jobs where tracepoints tell of every wake-up and switch. There a draft
 * that is still open shows that nothing has changed, and the kernel itself says which timer is
 * due, and when. So each hook only moves the draft on by a stage, and makes no call.
 *
 * Most return whether they have dealt with the event. If not, record that as usual.
 * Context: that of the tracepoint that each is named for.
 */
#ifndef APMU_ROUTINE_TRACED_H
#define APMU_ROUTINE_TRACED_H

#include "latency/routine.h"

/* For the interrupt of the hrtimers. It puts off the probe. */
static __always_inline bool apmu_routine_handler_entry(struct apmu_lane *lane, struct apmu_probe *probe)
{
	u64 ticks;

	if (!apmu_routine_is_unbroken(lane, probe))
		return false;
	ticks = apmu_spare_ticks();
	if (unlikely((s64)(ticks - probe->spare.due) > (s64)probe->grace_ticks))
		return false;
	probe->entered_ticks = ticks;
	if (likely(probe->raw_cycles))
		probe->cycles = apmu_pmu_cycles();
	apmu_spare_timer_put_off(&probe->spare, ticks + probe->period_ticks);
	lane->ring.draft.stage = APMU_DRAFT_ENTERED;
	return true;
}

/* The kernel has read its clock just after that entry. */
static __always_inline void apmu_routine_expire_entry(struct apmu_lane *lane, u64 now_ns)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);

	if (lane->ring.draft.stage != APMU_DRAFT_ENTERED)
		return;
	lane->ring.draft.stage = APMU_DRAFT_HANDLING;
	lane->ring.draft.entered_ns = now_ns;
	probe->due_ns = now_ns + probe->period_ns;
	probe->ticking_ns = min(probe->quiet_ns, now_ns + probe->ticking_span_ns);
	if (unlikely(now_ns >= probe->quiet_ns))
		probe->quick = false;
}

/* A timer that was due at @due_ns wakes @task. One with slack may be run sooner. */
static __always_inline void apmu_routine_begin_job(struct apmu_draft *draft, struct task_struct *task, u64 due_ns)
{
	apmu_job_begin(draft, task, min(due_ns, draft->entered_ns));
}

/* For the task of the job before. Whether it has been at its nap since will show at the end. */
static __always_inline bool apmu_routine_waking(struct apmu_lane *lane, struct task_struct *task, u64 due_ns)
{
	struct apmu_draft *draft = &lane->ring.draft;

	if (draft->stage != APMU_DRAFT_HANDLING || draft->task != task)
		return false;
	apmu_routine_begin_job(draft, task, due_ns);
	return true;
}

/* For any other. */
static inline bool apmu_routine_waking_slowly(struct apmu_lane *lane, struct task_struct *task, u64 due_ns)
{
	struct apmu_draft *draft = &lane->ring.draft;
	struct apmu_victim *victim = NULL;

	if (!IS_ENABLED(CONFIG_ARM64) || draft->stage != APMU_DRAFT_HANDLING ||
	    !(apmu_config.record & APMU_RECORD_SUMMARIES) ||
	    !apmu_task_poll_others_rest(lane, draft->entered_ns, task, &victim) || !victim ||
	    !apmu_job_try(lane, victim))
		return false;
	apmu_routine_begin_job(draft, task, due_ns);
	return true;
}

/* Whether this switch gives the job the CPU, and @prev goes on wanting that. */
static __always_inline bool apmu_routine_switch_begins(const struct apmu_draft *draft, bool preempt,
						       struct task_struct *prev, struct task_struct *next)
{
	return draft->stage == APMU_DRAFT_WAITING && next == draft->task &&
	       (preempt || apmu_task_raw_state(prev) == TASK_RUNNING) && apmu_task_throttled_at(prev) < 0;
}

static __always_inline void apmu_routine_switch_in(struct apmu_draft *draft, bool preempt, struct task_struct *prev,
						   u64 now_ns)
{
	draft->switch_arg = preempt ? APMU_SWITCH_PREEMPTED : 0;
	apmu_job_run(draft, prev, apmu_task_field(prev), now_ns);
}

static __always_inline bool apmu_routine_switch_ends(const struct apmu_draft *draft, const struct task_struct *next)
{
	return draft->stage == APMU_DRAFT_RUNNING && next == draft->under;
}

static __always_inline bool apmu_routine_switch(struct apmu_lane *lane, bool preempt, struct task_struct *prev,
						struct task_struct *next)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	struct apmu_draft *draft = &lane->ring.draft;
	struct apmu_victim *victim;
	u64 now_ns;

	if (apmu_routine_switch_begins(draft, preempt, prev, next) && apmu_routine_ticked(lane, probe, &now_ns)) {
		apmu_routine_switch_in(draft, preempt, prev, now_ns);
		return true;
	}
	if (!apmu_routine_switch_ends(draft, next) || !apmu_routine_ticked(lane, probe, &now_ns) ||
	    !apmu_ring_may_sum_up(&lane->ring, now_ns))
		return false;
	victim = apmu_job_ended_well(lane, next, now_ns);
	if (!victim)
		return false;
	apmu_job_sum_up(lane, victim, now_ns - draft->ran_ns, 0, now_ns);
	probe->quiet_switches++;
	return true;
}

/* For a job that takes longer, or begins a summary. The draft may be closed. */
static inline bool apmu_routine_switch_slowly(struct apmu_lane *lane, bool preempt, struct task_struct *prev,
					      struct task_struct *next)
{
	struct apmu_draft *draft = &lane->ring.draft;

	if (apmu_routine_switch_begins(draft, preempt, prev, next)) {
		apmu_routine_switch_in(draft, preempt, prev, apmu_now());
		return true;
	}
	if (!apmu_routine_switch_ends(draft, next) || !apmu_job_end(lane, apmu_now()))
		return false;
	raw_cpu_ptr(&apmu_probes)->quiet_switches++;
	return true;
}

#endif
