/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: by tracepoint, thread notifier or perf's software counter. */
#ifndef APMU_SWITCH_H
#define APMU_SWITCH_H

#include "base/lane.h"

void apmu_switch_choose(struct apmu_config *config);

/* After that: whether no hook is told which task comes next. */
bool apmu_switch_is_guessed(void);

int apmu_switch_start(void);
void apmu_switch_stop(void);
void apmu_switch_cpu_stop(void);

/* Gets every switch so far into the rings. */
void apmu_switch_flush(void);

/* With APMU_RECORD_WAITS, the hooks of waits.c call these two. Context: those tracepoints. */
void apmu_switch_write(struct apmu_lane *lane, bool preempt, struct task_struct *prev,
		       struct task_struct *next);
void apmu_switch_waking(void *data, struct task_struct *task);

#endif
