/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing where samples come from, and the samplers of each CPU. */
#ifndef APMU_SOURCE_H
#define APMU_SOURCE_H

#include "counter/sampler.h"

extern const struct apmu_sampler_ops apmu_pmu_ops;
extern const struct apmu_sampler_ops apmu_perf_ops;
extern const struct apmu_sampler_ops apmu_timer_ops;

/* Choosing may claim the PMU. The caller releases, even after a failure. */
void apmu_source_choose(struct apmu_config *config);
int apmu_source_setup(void);
void apmu_source_release(void);

/* Context: a thread bound to the CPU. The caller stops, even after a failure. */
int apmu_source_cpu_start(void);
void apmu_source_cpu_stop(void);

/* Starts a tap's counters, and says what they are. The caller untaps, even after a failure. */
int apmu_source_tap(struct apmu_config *config);
void apmu_source_untap(void);

/* Whether the module has counters of its own, even if they cannot interrupt. */
bool apmu_source_owns_pmu(void);

int apmu_source_cpu_info(struct apmu_cpu_info *info);
int apmu_source_habits(struct apmu_habits *habits);

/*
 * Puts a COUNTS record at @at, if the session has them, and returns its size.
 * Context: IRQs off.
 */
u32 apmu_source_put_counts(void *at);

/* What counts that record's cycles on this CPU, or NULL. */
struct apmu_sampler *apmu_source_cycles(void);

#endif
