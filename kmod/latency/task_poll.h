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

#include "base/lane.h"
#include "context/irq_desc.h"
#include "context/sleep.h"
#include "context/task.h"
#include "latency/long_wait.h"

/* The kernel's own housekeeping, which no device sets going. */
#define APMU_TICK_SOFTIRQS \
	(BIT(TIMER_SOFTIRQ) | BIT(SCHED_SOFTIRQ) | BIT(HRTIMER_SOFTIRQ) | BIT(RCU_SOFTIRQ))

#define APMU_VICTIM_UNSEEN U16_MAX	/* as a state */

enum apmu_victim_role {
	APMU_VICTIM_THREAD,
	APMU_VICTIM_LISTED,
	APMU_VICTIM_WORKER,
};

struct apmu_victim {
	struct task_struct *task;
	unsigned int index;
	enum apmu_victim_role role;
	u8 readers;		/* a bit for each that lists it */
	bool woken;
	bool working;
	u64 woken_ns;

	/* An IRQ thread's. */
	struct apmu_thread_line line;
	bool adopted;		/* at work since before its function was wrapped */
	u64 done_ns;

	/* As of the last look. */
	u16 state;
	u32 switches, sleeps;
	u64 looked_ns, sampled_ns;
	u64 runtime_ns;		/* as of its last record */
	u32 made_way_ns;	/* for the look that is going on */
	struct apmu_sleep sleep;
	u32 blocker;		/* the task that had its CPU, or 0 */
	unsigned long blocker_switches;
	struct apmu_rec_lock_wait wait;
	u32 wait_switches;
	bool throttled;		/* in this wait, as has been recorded */
	struct apmu_long_wait long_wait;

	struct rcu_head rcu;
};

#define APMU_LOOK_BRIEFLY		0	/* only at what state each is in */
#define APMU_LOOK_CLOSELY		BIT(0)	/* time each wait, and find out what it is for */
#define APMU_LOOK_WIDELY		BIT(1)	/* at idle workers too */
#define APMU_LOOK_BEFORE_HANDLER	BIT(2)
#define APMU_LOOK_FOR_RISEN		BIT(3)	/* and at no other: a switch is half done */

extern atomic_t apmu_nr_victims;

static __always_inline bool apmu_task_poll_any(void)
{
	return atomic_read(&apmu_nr_victims);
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

/* Stands for a look, if all victims on this CPU are asleep as they were. Context: the same. */
bool apmu_task_poll_at_rest(u64 now_ns);

/* Whether a sample is due of the running task, which may turn out to be what a victim waited for. */
bool apmu_task_runs_long(u64 now_ns);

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
