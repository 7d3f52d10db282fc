// SPDX-License-Identifier: GPL-2.0
/*
 * The victims that have been woken since the last look, put in order by the scheduler's
 * account: a task that has woken another must be told of before it.
 */
#include "victims/task_poll.h"

/* One task's end and the next one's start are the same reading of the clock, or nearly. */
#define SWITCH_SLACK_NS	250

/* How often it has had the CPU. */
static u32 risen_turns(const struct apmu_victim *victim)
{
	return (u32)apmu_task_switches(victim->task) - victim->switches + (victim->task == current);
}

static u64 risen_ran_ns(const struct apmu_victim *victim)
{
	return victim->task->se.sum_exec_runtime - victim->runtime_ns;
}

/* On the scheduler's clock; U64_MAX if it has not yet. */
static u64 risen_began_ns(const struct apmu_victim *victim)
{
	if (!risen_turns(victim))
		return U64_MAX;
	return victim->task->se.exec_start - risen_ran_ns(victim) - victim->made_way_ns;
}

/* The time of the whole jobs that have ended since @victim began, and by when it left or came back. */
static u32 risen_within_ns(const struct apmu_risen *risen, const struct apmu_victim *victim)
{
	u64 began_ns = risen_began_ns(victim), ns = 0;
	unsigned int i;

	for (i = 0; i < risen->count; i++) {
		const struct apmu_victim *other = risen->victims[i];

		if ((u32)other->task->nvcsw - other->sleeps == 1 &&
		    other->task->se.exec_start > began_ns + SWITCH_SLACK_NS &&
		    other->task->se.exec_start <= victim->task->se.exec_start)
			ns += risen_ran_ns(other);
	}
	return apmu_clamp_u32(ns);
}

/*
 * The account has only a task's last moment on the CPU, and its sum. One that made way for
 * its server began earlier by that job, which may bring the server's own server within it.
 */
static void risen_find_way_made(const struct apmu_risen *risen, struct apmu_victim *victim)
{
	unsigned int depth;

	for (depth = 1; depth < risen->count && risen_turns(victim) > 1; depth++) {
		u32 ns = risen_within_ns(risen, victim);

		if (ns == victim->made_way_ns)
			break;
		victim->made_way_ns = ns;
	}
}

/*
 * On RT a normal task's timer wakes it only after the handler's last look. It then takes so many
 * turns at locks that the account cannot place it; but none of the others has woken it.
 */
static u64 risen_rank(const struct apmu_victim *victim)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && victim->due_sleeps == victim->sleeps && risen_turns(victim))
		return 0;
	return risen_began_ns(victim);
}

static struct apmu_victim *risen_take_earliest(struct apmu_risen *risen)
{
	struct apmu_victim **last = &risen->victims[--risen->count], **other;

	for (other = risen->victims; other < last; other++)
		if (risen_rank(*other) < risen_rank(*last))
			swap(*other, *last);
	return *last;
}

unsigned int apmu_risen_look(struct apmu_lane *lane, struct apmu_risen *risen, unsigned int how,
			     u16 flags, u64 now_ns)
{
	unsigned int i, saw = 0;

	for (i = 0; i < risen->count; i++)
		risen_find_way_made(risen, risen->victims[i]);
	while (risen->count) {
		struct apmu_victim *victim = risen_take_earliest(risen);

		saw |= apmu_victim_look(lane, victim, how, flags, now_ns);
		victim->made_way_ns = 0;
	}
	return saw;
}
