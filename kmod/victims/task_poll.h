/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Victims: the tasks whose waits get explained. They are the IRQ threads, from
 * their wake-up to the end of their work, the tasks that the reader lists, and the
 * kernel's workers while they are busy for a device.
 * No bare kernel reports a wake-up or a sleep, so hooks look at them instead.
 * Each is looked at only by the CPU that it is on.
 */
#ifndef APMU_TASK_POLL_H
#define APMU_TASK_POLL_H

#include <linux/atomic.h>
#include <linux/interrupt.h>
#include <linux/kernel_stat.h>

#include "base/lane.h"
#include "context/irq_desc.h"
#include "context/nap.h"
#include "context/sleep.h"
#include "context/task.h"
#include "victims/long_wait.h"

/* The kernel's own housekeeping, which no device sets going. */
#define APMU_TICK_SOFTIRQS \
	(BIT(TIMER_SOFTIRQ) | BIT(SCHED_SOFTIRQ) | BIT(HRTIMER_SOFTIRQ) | BIT(RCU_SOFTIRQ))

#define APMU_VICTIM_UNSEEN U16_MAX	/* as a state */

enum apmu_victim_role {
	APMU_VICTIM_THREAD,
	APMU_VICTIM_LISTED,
	APMU_VICTIM_WORKER,
};

/* Whether to take its next job for routine. Two of these are counts of its sleeps. */
struct apmu_routine_trials {
	u32 next;		/* not before this one has ended */
	u32 learnt;		/* the last that is known to be at its nap */
	u8 misses;		/* since a job was routine */
};

struct apmu_victim {
	struct task_struct *task;
	unsigned int index;
	enum apmu_victim_role role;
	u8 readers;		/* a bit for each that lists it */
	bool woken;
	bool working;
	bool rests;		/* it was left asleep, and not on a lock whose holder is followed */
	u64 woken_ns;

	/* An IRQ thread's. */
	struct apmu_thread_line line;
	bool adopted;		/* at work since before its function was wrapped */
	u64 done_ns;

	/* As of the last look. */
	u16 state;
	u32 switches, sleeps;
	u64 looked_ns, changed_ns, sampled_ns;
	u64 runtime_ns;		/* as of its last record */
	u32 made_way_ns;	/* for the look that is going on */
	struct apmu_sleep sleep;
	u32 blocker;		/* the task that had its CPU, or 0 */
	unsigned long blocker_switches;
	struct apmu_rec_lock_wait wait;
	u32 wait_switches;
	bool throttled;		/* in this wait, as has been recorded */
	struct apmu_long_wait long_wait;

	struct apmu_routine_trials trials;
	u32 due_sleeps;		/* on RT, the count of the last sleep whose timer was found due */

	struct rcu_head rcu;
	struct apmu_nap nap[];	/* one, if it is listed */
};

#define APMU_LOOK_BRIEFLY		0	/* only at what state each is in */
#define APMU_LOOK_CLOSELY		BIT(0)	/* time each wait, and find out what it is for */
#define APMU_LOOK_WIDELY		BIT(1)	/* at idle workers too */
#define APMU_LOOK_BEFORE_HANDLER	BIT(2)
#define APMU_LOOK_FOR_RISEN		BIT(3)	/* and at no other: a switch is half done */

#define APMU_MAX_VICTIMS 256

struct apmu_victim_table {
	DECLARE_BITMAP(active, APMU_MAX_VICTIMS);	/* those that need every look */
	DECLARE_BITMAP(workers, APMU_MAX_VICTIMS);
	struct apmu_victim __rcu **end;	/* of those that have been in use */
	atomic_t nr_bits;	/* that are set in both */
	struct apmu_victim __rcu *at[APMU_MAX_VICTIMS];
};

extern struct apmu_victim_table apmu_victims;

static __always_inline bool apmu_task_poll_any(void)
{
	return atomic_read(&apmu_victims.nr_bits);
}

#define APMU_SAW_WAITING	BIT(0)	/* a victim is waiting on this CPU */
#define APMU_SAW_NEWS		BIT(1)	/* a sample now would help to explain a victim */
#define APMU_SAW_WAKE		BIT(2)	/* no hook will tell when it runs: look again soon */

/*
 * Records what has changed, and returns APMU_SAW_*. After a close look the ring
 * may be left urgent, for the sample: the caller ends with apmu_task_poll_end().
 * Context: IRQs off, after apmu_running_notice(). A look for the risen may hold a scheduler lock.
 */
unsigned int apmu_task_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how);

/* The timer that @task sleeps on is due. */
void apmu_task_poll_due(const struct task_struct *task);

/* @task has been recorded. If it is a real-time program's and not watched, the reader will soon know. */
void apmu_task_poll_meet(struct apmu_lane *lane, const struct task_struct *task, u64 now_ns);

/* Whether a victim on another CPU may have been woken since then, and not by its own timer. */
bool apmu_task_poll_rose_elsewhere(u64 since_ns);

static __always_inline bool apmu_victim_left_asleep(const struct apmu_victim *victim)
{
	return victim->state & APMU_STATE_MASK && victim->state != APMU_VICTIM_UNSEEN &&
	       victim->role != APMU_VICTIM_THREAD;
}

static __always_inline bool apmu_victim_has_risen(const struct apmu_victim *victim)
{
	return apmu_task_queued(victim->task) || victim->sleeps != (u32)victim->task->nvcsw;
}

/* Most are asleep as they were, which must cost little. */
static __always_inline bool apmu_victim_is_at_rest(const struct apmu_victim *victim)
{
	return victim->rests && !apmu_victim_has_risen(victim);
}

/* The victim of the lowest bit that is @due in the word for those from @at on, if it is on @lane's CPU. */
static __always_inline struct apmu_victim *apmu_victim_here(const struct apmu_lane *lane,
							    struct apmu_victim __rcu **at, unsigned long due)
{
	struct apmu_victim *victim = rcu_dereference_sched(at[__ffs(due)]);

	return victim && task_cpu(victim->task) == lane->ring.cpu ? victim : NULL;
}

/* Whether it was found with the CPU, and has not slept since. */
static __always_inline bool apmu_victim_goes_on(const struct apmu_victim *victim)
{
	return victim->state == APMU_STATE_ON_CPU && victim->role == APMU_VICTIM_LISTED &&
	       victim->sleeps == (u32)victim->task->nvcsw;
}

/*
 * Whether all victims on this CPU are at rest. The @running task may go on instead, and that of
 * @but is left out, and put in @found. That stands for a look. Context: the same.
 */
static __always_inline bool apmu_task_poll_at_rest(const struct apmu_lane *lane, u64 now_ns,
						   const struct task_struct *running,
						   const struct task_struct *but, struct apmu_victim **found)
{
	struct apmu_victim __rcu **at = apmu_victims.at;
	const unsigned long *word = apmu_victims.active;
	unsigned long due;

	do {
		for (due = READ_ONCE(*word); due; due &= due - 1) {
			struct apmu_victim *victim = apmu_victim_here(lane, at, due);

			if (!victim)
				continue;
			if (found && victim->task == but)
				*found = victim;
			else if (apmu_victim_is_at_rest(victim) || (victim->task == running && apmu_victim_goes_on(victim)))
				victim->looked_ns = now_ns;
			else
				return false;
		}
		at += BITS_PER_LONG;
		word++;
	} while (unlikely(at < READ_ONCE(apmu_victims.end)));
	return true;
}

/* The same by a call, under the task that is running. @found may be NULL. */
bool apmu_task_poll_others_rest(const struct apmu_lane *lane, u64 now_ns, const struct task_struct *but,
				struct apmu_victim **found);

struct apmu_poll_cpu {
	unsigned int softirqs;	/* as of the last look */
	bool in_softirq;
	bool handed_on;		/* a device has left a softirq, which may wake a worker */
	bool met;		/* an unwatched task, that the reader has not been called for */
	u64 meet_ns;		/* until then, such a task is passed over */

	/* The task that was last found running; and the last before it that ran for long enough to be sampled. */
	struct apmu_runner {
		pid_t pid;
		bool in_softirq, sampled;
		unsigned long sleeps;
		u64 since_ns, due_ns;	/* of its next sample */
	} runner, before;
};

DECLARE_PER_CPU(struct apmu_poll_cpu, apmu_poll_cpus);

/* Ends a look's window, and returns APMU_STATE_*. The scheduler's and RCU's softirqs wake no program. */
static __always_inline u16 apmu_poll_window_flags(struct apmu_poll_cpu *cpu)
{
	const unsigned int *counts = raw_cpu_ptr(&kstat)->softirqs;
	unsigned int softirqs = counts[HI_SOFTIRQ] + counts[TIMER_SOFTIRQ] + counts[NET_TX_SOFTIRQ] +
				counts[NET_RX_SOFTIRQ] + counts[BLOCK_SOFTIRQ] + counts[IRQ_POLL_SOFTIRQ] +
				counts[TASKLET_SOFTIRQ] + counts[HRTIMER_SOFTIRQ];
	u16 flags = softirqs != cpu->softirqs || cpu->in_softirq ? APMU_STATE_SOFTIRQ : 0;

	cpu->softirqs = softirqs;
	cpu->in_softirq = in_serving_softirq();
	return flags;
}

static __always_inline bool apmu_runner_is_current(const struct apmu_runner *runner)
{
	return runner->pid == current->pid && runner->sleeps == current->nvcsw;
}

/* Takes the running task for the runner, and returns whether a sample is due of it. */
bool apmu_runner_turn(struct apmu_poll_cpu *cpu, u64 now_ns);

/* Whether one is due, as the running task may turn out to be what a victim waited for. */
static __always_inline bool apmu_task_sample_is_due(u64 now_ns)
{
	struct apmu_poll_cpu *cpu = raw_cpu_ptr(&apmu_poll_cpus);

	return (!apmu_runner_is_current(&cpu->runner) || now_ns > cpu->runner.due_ns ||
		cpu->runner.in_softirq || in_serving_softirq()) && apmu_runner_turn(cpu, now_ns);
}

/* The same, for a caller that then takes it. */
bool apmu_task_runs_long(u64 now_ns);

/* The probe has taken a sample, for whatever reason. That tells whether a softirq is running. */
void apmu_runner_note_level(u64 now_ns);

static inline void apmu_task_poll_end(struct apmu_lane *lane)
{
	if (unlikely(lane->ring.urgency))
		apmu_ring_set_urgency(&lane->ring, APMU_ROUTINE);
}

/* The tasks of both readers' lists are watched. */
int apmu_task_poll_set(enum apmu_reader reader, const struct apmu_watch *watch);

/* Has each long wait told of again at the next look, however old it is. */
void apmu_task_poll_tap(void);
void apmu_task_poll_untap(void);

/* Context: all hooks are gone. Returns when everything has been freed. */
void apmu_task_poll_release(void);

/* Returns NULL when there is no room; removing NULL does nothing. */
struct apmu_victim *apmu_victim_add_thread(struct task_struct *task,
					   const struct apmu_thread_line *line);
void apmu_victim_remove(struct apmu_victim *victim);

/* Context: IRQs off. */
void apmu_victim_woken(struct apmu_victim *victim, u64 now_ns);
void apmu_victim_begin_work(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns);
void apmu_victim_end_work(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns);

/* The rest is shared by task_poll.c, risen.c and victim.c. */

/* Those that have been woken since the last look. Any more are told of out of order. */
struct apmu_risen {
	unsigned int count;
	struct apmu_victim *victims[16];
};

/* Looks at each in the order in which they began to run. Returns APMU_SAW_*. */
unsigned int apmu_risen_look(struct apmu_lane *lane, struct apmu_risen *risen, unsigned int how,
			     u16 flags, u64 now_ns);

void apmu_victim_set_active(const struct apmu_victim *victim, bool on);

/* Context: IRQs off, on any CPU. */
void apmu_victim_write_dropped(struct apmu_lane *lane, struct apmu_victim *victim);

/* @flags are for its record. Returns APMU_SAW_*. */
unsigned int apmu_victim_look(struct apmu_lane *lane, struct apmu_victim *victim, unsigned int how,
			      u16 flags, u64 now_ns);

#endif
