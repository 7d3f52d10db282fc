/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Waits for locks and futexes. The contention tracepoints give the kernel's
 * locks. Sleeps give the futexes, and on older kernels the locks too: at each
 * switch where there is a hook on those, and otherwise by polling.
 */
#ifndef APMU_LOCK_H
#define APMU_LOCK_H

#include "context/hook_lane.h"

/* lock.c. It chooses after the switches have. The caller stops, even after a failure. */

void apmu_lock_choose(struct apmu_config *config);
int apmu_lock_start(void);
void apmu_lock_stop(void);

/*
 * Each begins the wait of @task, which is asleep or about to be. For a futex, its
 * memory must be the current task's. Context: apmu_hook_enter_for().
 */
void apmu_lock_write_futex(struct apmu_hook *hook, struct task_struct *task, u16 flags);
void apmu_lock_write_sleep(struct apmu_hook *hook, struct task_struct *task, u16 flags);

/* lock_poll.c. With perf, arm64 always has a hook on switches that will do. */
#if defined(CONFIG_ARM64) && defined(CONFIG_PERF_EVENTS)

static inline int apmu_lock_poll_start(void) { return -EOPNOTSUPP; }
static inline void apmu_lock_poll_sync(struct apmu_sync *sync) {}
static inline void apmu_lock_poll_stop(void) {}

#else

int apmu_lock_poll_start(void);
void apmu_lock_poll_sync(struct apmu_sync *sync);

/* It takes a last look, which is recorded if the lanes are still live. */
void apmu_lock_poll_stop(void);

#endif

#endif
