/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Run time, switches, migrations and faults, from the counts that every task
 * keeps of itself. A task that has been seen once is held until its last counts
 * are in, so they are exact even on a kernel with no hook on switch or exit.
 */
#ifndef APMU_STAT_TASK_H
#define APMU_STAT_TASK_H

#include <linux/sched.h>

#include "uapi/armpmu_prof.h"

/* The caller releases, even after a failure. */
int apmu_stat_task_start(void);
void apmu_stat_task_release(void);

/*
 * Credits this CPU with what the current task has used since it was last seen,
 * and returns whether it is a target. Context: IRQs off, not an NMI.
 */
bool apmu_stat_task_note(void);

/* Does the same for every task, wherever it is, and lets go of the dead. */
void apmu_stat_task_sweep(void);

void apmu_stat_task_read(struct apmu_tally *tally);

#endif
