// SPDX-License-Identifier: GPL-2.0
/*
 * The victims that have been woken since the last look, put in order by the scheduler's
 * account: a task that has woken another must be told of before it.
 */
#include <linux/bitmap.h>

#include "latency/task_poll.h"

/* One task's end and the next one's start are the same reading of the clock, or nearly. */
#define SWITCH_SLACK_NS	250

#define for_each_risen(index, risen) for_each_set_bit(index, risen, APMU_MAX_VICTIMS)

static struct apmu_victim *risen_at(unsigned int index)
{
	return rcu_dereference_sched(apmu_victims[index]);
}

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

/* The time of the whole jobs that have ended since @victim began, and before it left. */
static u32 risen_within_ns(const struct apmu_victim *victim, const unsigned long *risen)
{
	u64 began_ns = risen_began_ns(victim), ns = 0;
	unsigned int index;

	for_each_risen(index, risen) {
		const struct apmu_victim *other = risen_at(index);

		if (other && (u32)other->task->nvcsw - other->sleeps == 1 &&
		    other->task->se.exec_start > began_ns + SWITCH_SLACK_NS &&
		    other->task->se.exec_start < victim->task->se.exec_start)
			ns += risen_ran_ns(other);
	}
	return apmu_clamp_u32(ns);
}

/*
 * The account has only a task's last moment on the CPU, and its sum. One that made way for
 * its server began earlier by that job, which may bring the server's own server within it.
 */
static void risen_find_way_made(struct apmu_victim *victim, const unsigned long *risen)
{
	u32 ns;

	if (!victim || risen_turns(victim) < 2)
		return;
	while ((ns = risen_within_ns(victim, risen)) > victim->made_way_ns)
		victim->made_way_ns = ns;
}

static struct apmu_victim *risen_take_earliest(unsigned long *risen)
{
	struct apmu_victim *earliest = NULL;
	u64 earliest_ns = U64_MAX;
	unsigned int index;

	for_each_risen(index, risen) {
		struct apmu_victim *victim = risen_at(index);
		u64 ns = victim ? risen_began_ns(victim) : 0;

		if (victim && ns <= earliest_ns) {
			earliest = victim;
			earliest_ns = ns;
		}
	}
	if (earliest)
		__clear_bit(earliest->index, risen);
	return earliest;
}

unsigned int apmu_risen_look(struct apmu_lane *lane, unsigned long *risen, unsigned int how,
			     u16 flags, u64 now_ns)
{
	struct apmu_victim *victim;
	unsigned int index, saw = 0;

	for_each_risen(index, risen)
		risen_find_way_made(risen_at(index), risen);
	while ((victim = risen_take_earliest(risen))) {
		saw |= apmu_victim_look(lane, victim, how, flags, now_ns);
		victim->made_way_ns = 0;
	}
	return saw;
}
