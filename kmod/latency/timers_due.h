/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of a CPU's hrtimers are due. Its queues are private, but a timer of our own
 * has sat in them, and so leads to them. Context: a hard IRQ on @own's CPU.
 */
#ifndef APMU_TIMERS_DUE_H
#define APMU_TIMERS_DUE_H

#include "base/lane.h"

struct apmu_timers_due {
	unsigned int nr_timers;		/* but for @own */
	unsigned int nr_sleepers;
	struct apmu_due_sleeper {
		struct task_struct *task;
		u32 late_ns;
	} sleepers[8];
};

/* Context: a thread, before the others. */
void apmu_timers_due_setup(void);

/* It also counts the timers that may be run within @ahead_ns. Returns false if it cannot tell. */
bool apmu_timers_find_due(struct apmu_timers_due *due, struct hrtimer *own, u64 now_ns, u32 ahead_ns);

/* Records each sleeping task whose timer is due. */
void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns);

#endif
