/* SPDX-License-Identifier: GPL-2.0 */
/* Samples through the kernel's perf, whose driver then keeps the PMU. */
#ifndef APMU_PERF_H
#define APMU_PERF_H

#include <linux/types.h>

#ifdef CONFIG_PERF_EVENTS
/* Whether a driver of the kernel's has the PMU. */
bool apmu_perf_has_pmu(void);
#else
static inline bool apmu_perf_has_pmu(void) { return false; }
#endif

#endif
