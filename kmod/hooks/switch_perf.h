/* SPDX-License-Identifier: GPL-2.0 */
/* A hook on switches for kernels with no tracepoints: perf's software counter. */
#ifndef APMU_SWITCH_PERF_H
#define APMU_SWITCH_PERF_H

#include "base/perf_event.h"

#ifdef CONFIG_PERF_EVENTS

/*
 * Has @handler called at every switch on the session's CPUs, until all handlers
 * are unhooked. Context: the session's start and stop; never a hotplug callback.
 */
int apmu_perf_hook_switches(perf_overflow_handler_t handler);
void apmu_perf_unhook_switches(void);

/* Context: the hotplug thread of a CPU that may have been away. */
void apmu_perf_cpu_start(void);

#else

static inline int apmu_perf_hook_switches(perf_overflow_handler_t handler) { return -EOPNOTSUPP; }
static inline void apmu_perf_unhook_switches(void) {}
static inline void apmu_perf_cpu_start(void) {}

#endif

#endif
