/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's own measure of one task's wait. A stall that starves the reader
 * overflows the ring, and then these few records are all that tells of it.
 * Context: the task's CPU, IRQs off.
 */
#ifndef APMU_LONG_WAIT_H
#define APMU_LONG_WAIT_H

#include "base/lane.h"

/* A task that has had the CPU since the wait was last recorded. */
struct apmu_rival {
	u32 task;
	u32 sleeps;		/* its voluntary switches, when first seen */
	u32 score;
	struct apmu_rec_task name;
};

struct apmu_long_wait {
	u64 since_ns;		/* 0: it is not waiting */
	u64 told_ns;		/* its length when it was last recorded, or 0 */
	struct apmu_rival rivals[2];
	u32 irq;
	u16 flags;		/* APMU_LONG_* */
	bool recorded;		/* the ring has had room for it */
	bool slept;
};

static inline void apmu_long_wait_begin(struct apmu_long_wait *wait, u64 since_ns, u16 flags)
{
	wait->since_ns = since_ns;
	wait->told_ns = 0;
	wait->flags = flags;
	wait->recorded = false;
	wait->slept = false;
	memset(wait->rivals, 0, sizeof(wait->rivals));
}

/* At each close look. If the wait is due to be recorded, returns true with the ring urgent. */
bool apmu_long_wait_tell(struct apmu_lane *lane, struct apmu_long_wait *wait,
			 struct task_struct *task, u64 now_ns);

/* It ended at some time in the last @window_ns. */
void apmu_long_wait_end(struct apmu_lane *lane, struct apmu_long_wait *wait,
			struct task_struct *task, u64 now_ns, u64 window_ns);

#endif
