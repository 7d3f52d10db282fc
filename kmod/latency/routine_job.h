/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A routine job: one victim is woken from a nap by its timer, runs alone, and soon naps in the
 * same place. With APMU_RECORD_SUMMARIES those are summed up. Only arm64.
 *
 * Context: IRQs off, not an NMI.
 */
#ifndef APMU_ROUTINE_JOB_H
#define APMU_ROUTINE_JOB_H

#include "latency/latency_probe.h"
#include "victims/task_poll.h"

/* Whether the job that @victim is being woken for may be taken for routine. */
bool apmu_job_try(struct apmu_lane *lane, struct apmu_victim *victim);

/* The same. One that has not slept since the draft's last job is known to be at its nap. */
static __always_inline bool apmu_job_may_begin(struct apmu_lane *lane, struct apmu_victim *victim)
{
	struct task_struct *task = victim->task;

	return IS_ENABLED(CONFIG_ARM64) &&
	       (likely(lane->ring.draft.task == task && victim->trials.learnt == (u32)task->nvcsw &&
		       !apmu_task_queued(task)) || apmu_job_try(lane, victim));
}

static __always_inline void apmu_job_begin(struct apmu_draft *draft, struct task_struct *task, u64 due_ns)
{
	draft->task = task;
	draft->task_field = apmu_task_field(task);
	draft->due_ns = due_ns;
	draft->stage = APMU_DRAFT_WOKEN;
}

/* A hook has seen @under make way for it. @under_field is as in the draft. */
static __always_inline void apmu_job_run(struct apmu_draft *draft, struct task_struct *under, u32 under_field,
					 u64 now_ns)
{
	draft->under = under;
	draft->under_field = under_field;
	draft->ran_ns = now_ns;
	draft->stage = APMU_DRAFT_RUNNING;
}

static __always_inline bool apmu_victim_was_left_napping(const struct apmu_victim *victim)
{
	return victim->role == APMU_VICTIM_LISTED && victim->state == APMU_STATE_SLEEPING;
}

/* Whether it has had this CPU once since it was at its nap, and is now asleep as it was then. */
static __always_inline bool apmu_victim_naps_again(const struct apmu_victim *victim)
{
	struct task_struct *task = victim->task;

	return apmu_victim_was_left_napping(victim) && !apmu_task_queued(task) &&
	       apmu_task_raw_state(task) & TASK_INTERRUPTIBLE &&
	       (u32)task->nvcsw == victim->trials.learnt + 1 &&
	       (u32)apmu_task_switches(task) == victim->switches + 1 && apmu_nap_is_same(victim->nap);
}

/*
 * Returns the job's victim if it has ended on time, and all others on this CPU are at rest.
 * That rests on the clock alone.
 */
static __always_inline struct apmu_victim *apmu_job_ended_well(const struct apmu_lane *lane,
							       const struct task_struct *running, u64 now_ns)
{
	const struct apmu_draft *draft = &lane->ring.draft;
	u64 ago_ns = now_ns - draft->due_ns;
	struct apmu_victim *victim = NULL;

	if (unlikely(!IS_ENABLED(CONFIG_ARM64) || ago_ns >= apmu_config.long_wait_ns || ago_ns >> 32 ||
		     !apmu_task_poll_at_rest(lane, now_ns, running, draft->task, &victim) || !victim ||
		     !apmu_victim_naps_again(victim)))
		return NULL;
	return victim;
}

/* It ran for @ran_ns, until @idle_ns ago. */
static __always_inline void apmu_job_sum_up(struct apmu_lane *lane, struct apmu_victim *victim, u32 ran_ns,
					    u32 idle_ns, u64 now_ns)
{
	u32 sleeps = victim->trials.learnt + 1;

	apmu_ring_sum_up(&lane->ring, (struct apmu_job){ now_ns - lane->ring.draft.due_ns - idle_ns, ran_ns },
			 idle_ns, now_ns);
	victim->switches++;
	victim->sleeps = sleeps;
	victim->runtime_ns = victim->task->se.sum_exec_runtime;
	victim->looked_ns = now_ns;
	victim->trials = (struct apmu_routine_trials){ sleeps, sleeps };
}

/* NTP leaves that clock alone, so the ticks keep step with it from one weighing to the next. */
static __always_inline u64 apmu_job_sched_clock(const struct apmu_probe *probe, u64 now_ns)
{
	if (unlikely(!apmu_spare_has_ticks(&probe->spare) || now_ns >= probe->weigh_ns))
		return local_clock();
	return probe->sched_ns + apmu_spare_since_ns(&probe->spare, probe->sched_ticks);
}

/* A tracepoint would have told. Looks can only guess, from who is known to have run. */
static __always_inline bool apmu_job_may_have_woken(u64 since_ns)
{
	return apmu_config.cpus & (apmu_config.cpus - 1) && apmu_looks_follow() &&
	       apmu_task_poll_rose_elsewhere(since_ns);
}

/*
 * For a draft that has a job. Returns its victim if that was routine, and else closes the draft.
 *
 * Without a hook on switches, the scheduler's account says when it ran. That clock may leave out
 * interrupts, and so fall behind for good: the task is then taken to have run at once.
 */
static __always_inline struct apmu_victim *apmu_job_end_inline(struct apmu_lane *lane, const struct apmu_probe *probe,
							       u64 now_ns)
{
	struct apmu_ring *ring = &lane->ring;
	struct task_struct *task = ring->draft.task;
	bool ran = ring->draft.stage == APMU_DRAFT_RUNNING;
	struct apmu_victim *victim = NULL;
	u64 ran_ns, idle_ns = 0;

	if (likely(ring->draft.stage >= APMU_DRAFT_WAITING))
		victim = apmu_job_ended_well(lane, ran && task == current ? ring->draft.under : current, now_ns);
	if (unlikely(!victim || apmu_job_may_have_woken(ring->draft.due_ns) ||
		     !(apmu_ring_may_sum_up(ring, now_ns) || apmu_draft_begin_summary(ring, now_ns)))) {
		apmu_draft_close(ring, now_ns);
		return NULL;
	}
	if (ran) {
		ran_ns = now_ns - ring->draft.ran_ns;
	} else {
		u64 window_ns = now_ns - victim->looked_ns;

		ran_ns = min(task->se.sum_exec_runtime - victim->runtime_ns, window_ns);
		idle_ns = min(apmu_job_sched_clock(probe, now_ns) - task->se.exec_start, window_ns - ran_ns);
		/* The summary tells that the running task has made way. */
		lane->seen_switches += lane->seen_switches + 1 == apmu_task_switches(current);
	}
	apmu_job_sum_up(lane, victim, ran_ns, idle_ns, now_ns);
	return victim;
}

struct apmu_victim *apmu_job_end(struct apmu_lane *lane, u64 now_ns);

#endif
