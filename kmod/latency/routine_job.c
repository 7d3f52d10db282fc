// SPDX-License-Identifier: GPL-2.0
#include "latency/routine_job.h"

/*
 * While a job is taken for routine, the probe does not follow it closely. So after this many
 * that were none, a task is left out for ever more of its jobs.
 */
#define FREE_MISSES	2
#define MAX_MISSES	10

static bool job_is_named(const struct apmu_lane *lane, const struct task_struct *task)
{
	return apmu_task_is_named(apmu_task_entry(lane, task), task);
}

/* With tracepoints the draft may have to tell of a switch, and so of the running task too. */
noinline bool apmu_job_try(struct apmu_lane *lane, struct apmu_victim *victim)
{
	struct apmu_routine_trials *trials = &victim->trials;
	struct task_struct *task = victim->task;

	if (!IS_ENABLED(CONFIG_ARM64) || !job_is_named(lane, task) ||
	    (!apmu_looks_follow() && !job_is_named(lane, current)) ||
	    !apmu_victim_was_left_napping(victim) || !apmu_victim_is_at_rest(victim))
		return false;
	if (trials->learnt == victim->sleeps)
		return true;
	if ((s32)(victim->sleeps - trials->next) < 0)
		return false;
	trials->misses += trials->misses < MAX_MISSES;
	trials->next = victim->sleeps + (trials->misses > FREE_MISSES ? BIT(trials->misses) : 0);
	if (!apmu_nap_learn(victim->nap, task))
		return false;
	trials->learnt = victim->sleeps;
	return true;
}

noinline struct apmu_victim *apmu_job_end(struct apmu_lane *lane, u64 now_ns)
{
	return apmu_job_end_inline(lane, raw_cpu_ptr(&apmu_probes), now_ns);
}
