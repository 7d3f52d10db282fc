/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hooks that can fire anywhere: on a lock, a probe or any tracepoint, even in
 * the middle of another hook's record. So they have a lane of their own on each
 * CPU, and one that finds it in use stays out.
 */
#ifndef APMU_HOOK_LANE_H
#define APMU_HOOK_LANE_H

#include <linux/ktime.h>

#include "base/lane.h"
#include "context/task.h"

struct apmu_hook {
	struct apmu_lane *lane;
	unsigned long irq_flags;
	u64 now_ns;
};

/* If it returns true, IRQs are off until apmu_hook_leave(). Context: any. */
bool apmu_hook_enter(struct apmu_hook *hook);

/* The same, but it names @task, and stays out unless that is a target. */
bool apmu_hook_enter_for(struct apmu_hook *hook, struct task_struct *task);

void apmu_hook_leave(struct apmu_hook *hook);

#define apmu_hook_write(hook, type, arg, rec, attached) \
	apmu_lane_write((hook)->lane, (hook)->now_ns, type, arg, &(rec)->head, sizeof(*(rec)), \
			attached)

/* Counts events that no hook got to see. Context: any. */
void apmu_hook_lose(unsigned int events);

/* Puts the last of those in a ring. Context: all hooks are gone. */
void apmu_hooks_finish(void);

#endif
