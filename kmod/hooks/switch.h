/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: by tracepoint, thread notifier or perf's software counter. */
#ifndef APMU_SWITCH_H
#define APMU_SWITCH_H

#include "uapi/armpmu_prof.h"

void apmu_switch_choose(struct apmu_config *config);

/* After that: whether no hook is told which task comes next. */
bool apmu_switch_is_guessed(void);

int apmu_switch_start(void);
void apmu_switch_stop(void);
void apmu_switch_cpu_stop(void);

/* Gets every switch so far into the rings. */
void apmu_switch_flush(void);

#endif
