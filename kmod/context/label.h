/* SPDX-License-Identifier: GPL-2.0 */
/* Records that name what a task waits for. Context: as for apmu_ring_begin(). */
#ifndef APMU_LABEL_H
#define APMU_LABEL_H

#include "base/lane.h"

/* @text is the kernel's, and may be freed meanwhile. */
void apmu_label_write(struct apmu_lane *lane, enum apmu_label kind, struct task_struct *task,
		      const char *text, u64 now_ns);

/* Names the cgroup that keeps the runnable @task off its CPU, and returns whether one does. */
#ifdef CONFIG_CFS_BANDWIDTH
bool apmu_label_throttled(struct apmu_lane *lane, struct task_struct *task);
#else
static inline bool apmu_label_throttled(struct apmu_lane *lane, struct task_struct *task)
{
	return false;
}
#endif

#endif
