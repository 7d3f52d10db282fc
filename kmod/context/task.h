/* SPDX-License-Identifier: GPL-2.0 */
/* Naming tasks in the stream, and telling the session's targets from the rest. */
#ifndef APMU_TASK_H
#define APMU_TASK_H

#include <linux/sched.h>

#include "base/lane.h"
#include "compat/compat.h"

/* A task as a lane last named it. */
struct apmu_task_entry {
	u64 key;
	u64 comm[2];
	u64 flags;
};

/* Resolves the targets. While a tap lasts they are its own, as it alone takes samples. */
int apmu_task_setup(const struct apmu_config *config);
void apmu_task_forget(struct apmu_lane *lane);

/* Context: IRQs off. */
bool apmu_task_is_target(struct task_struct *task);

/* Context: RCU, or IRQs off. */
struct task_struct *apmu_task_find(u32 tid);

static __always_inline u32 apmu_task_field(const struct task_struct *task)
{
	return APMU_TASK(task->pid, task->prio);
}

static __always_inline unsigned long apmu_task_switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static inline u16 apmu_task_state(struct task_struct *task)
{
	return apmu_task_queued(task) ? APMU_STATE_RUNNABLE : task_state_index(task);
}

/*
 * How far above the runnable @task's own group is one with no quota left; or -1. Such a group is
 * taken off its parent's queue, with its tasks still on its own.
 */
static __always_inline int apmu_task_throttled_at(const struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	const struct sched_entity *group = rt_prio(task->prio) ? NULL : task->se.parent;
	int height;

	for (height = 0; group; group = group->parent, height++)
		if (!READ_ONCE(group->on_rq))
			return height;
#endif
	return -1;
}

/* NULL for a task that has no user side. */
static inline struct mm_struct *apmu_task_user_mm(const struct task_struct *task)
{
	return task->flags & (PF_KTHREAD | PF_IO_WORKER) ? NULL : READ_ONCE(task->mm);
}

/* The start time tells apart two tasks that had the same number. */
static __always_inline u64 apmu_task_key(const struct task_struct *task)
{
	return task->start_time + task->pid;
}

static __always_inline struct apmu_task_entry *apmu_task_entry(const struct apmu_lane *lane,
							       const struct task_struct *task)
{
	return &lane->tasks[(u32)task->pid % APMU_TASK_SLOTS];
}

static __always_inline bool apmu_task_is_named(const struct apmu_task_entry *entry,
					       const struct task_struct *task)
{
	u64 comm[2];

	__builtin_memcpy(comm, task->comm, sizeof(comm));
	return entry->key == apmu_task_key(task) && entry->comm[0] == comm[0] &&
	       entry->comm[1] == comm[1];
}

/*
 * Makes sure that the lane has named @task, and returns its APMU_TASK_* flags.
 * Context: as for apmu_ring_begin().
 */
u64 apmu_task_name(struct apmu_lane *lane, struct task_struct *task, u64 now_ns);

/* For a name that is recorded later, when @task may be gone. Context: IRQs off. */
void apmu_task_describe(struct apmu_rec_task *rec, struct task_struct *task);

/* Such a name takes the slot of @tid, so whoever has that must be named again. */
void apmu_task_displace(struct apmu_lane *lane, u32 tid);

#endif
