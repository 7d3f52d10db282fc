/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of a CPU's hrtimers are due. Its queues are private, but a timer of our own
 * sits in them, and so leads to its neighbours. Context: a hard IRQ on @own's CPU.
 */
#ifndef APMU_TIMERS_DUE_H
#define APMU_TIMERS_DUE_H

#include "base/lane.h"

/* Context: a thread, before the others. */
void apmu_timers_due_setup(void);

/* Records each sleeping task whose timer is due. */
void apmu_timers_write_due(struct apmu_lane *lane, struct hrtimer *own, u64 now_ns);

/* Whether an interrupt that lasts until @end_ns may run any timer but @own. */
bool apmu_timers_run_beside(struct hrtimer *own, u64 end_ns);

#endif
