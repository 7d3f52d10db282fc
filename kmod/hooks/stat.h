/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting, where the kernel's perf cannot do it. Each look at a CPU's counters
 * gives what they have gained to the task that ran. With a hook on switches that
 * is exact. Without one, an overflow every so many instructions does the looking,
 * and a stretch that held a switch goes to the task that the overflow found.
 */
#ifndef APMU_STAT_H
#define APMU_STAT_H

#include "uapi/armpmu_prof.h"

/* Context: between the session's set-up and its start. */
int apmu_stat_setup(const struct apmu_count *count);

/* The caller stops, even after a failure. Without a set-up these do nothing. */
int apmu_stat_start(void);
void apmu_stat_stop(void);
void apmu_stat_release(void);

/* Context: a thread bound to the CPU. */
int apmu_stat_cpu_start(void);
void apmu_stat_cpu_stop(void);

/* Takes the last counts, before the hooks are taken down. */
void apmu_stat_freeze(void);

int apmu_stat_read(struct apmu_tally *tally);

#endif
