/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Victims: the tasks whose waits get explained. They are the IRQ threads, from
 * their wake-up to the end of their work, and the tasks that the reader lists.
 * No bare kernel reports a wake-up or a sleep, so hooks look at them instead.
 * Each is looked at only by the CPU that it is on.
 */
#ifndef APMU_WATCH_H
#define APMU_WATCH_H

#include <linux/atomic.h>

#include "lane.h"

struct apmu_victim {
	struct task_struct *task;
	unsigned int index;
	bool listed;		/* by the reader; else an IRQ thread */
	bool woken;
	bool working;
	u64 woken_ns;

	/* As of the last look. */
	u16 state;
	u32 switches;
	u64 looked_ns;
	u32 blocker;		/* the task that had its CPU, or 0 */
	unsigned long blocker_switches;
	struct apmu_rec_lock_wait wait;
	u32 wait_switches;

	struct rcu_head rcu;
};

enum apmu_look {
	APMU_LOOK_FOLLOW_UP,	/* hurry the probe if a listed task has woken */
	APMU_LOOK_CLOSELY,	/* find out what a sleeping one waits for */
};

extern atomic_t apmu_nr_victims;

static __always_inline bool apmu_watch_any(void)
{
	return atomic_read(&apmu_nr_victims);
}

/*
 * Records what has changed, and returns whether a victim is waiting on this CPU.
 * Context: IRQs off, no scheduler lock held, after apmu_switch_notice().
 */
bool apmu_watch_look(struct apmu_lane *lane, u64 now_ns, enum apmu_look how);

int apmu_watch_set(const struct apmu_watch *watch);

/* Context: all hooks are gone. Returns when everything has been freed. */
void apmu_watch_release(void);

/* Returns NULL when there is no room; removing NULL does nothing. */
struct apmu_victim *apmu_victim_add_thread(struct task_struct *task);
void apmu_victim_remove(struct apmu_victim *victim);

/* Context: IRQs off. */
void apmu_victim_woken(struct apmu_victim *victim, u64 now_ns);
void apmu_victim_working(struct apmu_victim *victim, bool working);

#endif
