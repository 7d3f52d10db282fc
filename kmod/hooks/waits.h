/* SPDX-License-Identifier: GPL-2.0 */
/* What lets a wait be followed from task to task: sleeps, queues, disks and reclaim. */
#ifndef APMU_WAITS_H
#define APMU_WAITS_H

#include "uapi/armpmu_prof.h"

/* After apmu_switch_choose(). */
#ifdef CONFIG_TRACEPOINTS
void apmu_waits_choose(struct apmu_config *config);

/* Before apmu_switch_start(), so that these records come before a switch's and a wake-up's. */
int apmu_waits_start(void);
void apmu_waits_stop(void);
#else
static inline void apmu_waits_choose(struct apmu_config *config)
{
	config->record &= ~APMU_RECORD_WAITS;
}

static inline int apmu_waits_start(void) { return 0; }
static inline void apmu_waits_stop(void) {}
#endif

#endif
