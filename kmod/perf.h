/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's perf events, where it has them. */
#ifndef APMU_PERF_H
#define APMU_PERF_H

#include <linux/err.h>
#include <linux/perf_event.h>

#ifdef CONFIG_PERF_EVENTS

/* Whether a driver of the kernel's has the PMU. */
bool apmu_perf_has_pmu(void);

/*
 * Has @handler called at every switch on the session's CPUs, until all handlers
 * are unhooked. Context: the session's start and stop; never a hotplug callback.
 */
int apmu_perf_hook_switches(perf_overflow_handler_t handler);
void apmu_perf_unhook_switches(void);

/* Context: the hotplug thread of a CPU that may have been away. */
void apmu_perf_cpu_start(void);

/* Has @handler called every @period cycles. Context: a thread bound to the CPU. */
struct perf_event *apmu_perf_count_cycles(u64 period, perf_overflow_handler_t handler);
void apmu_perf_release(struct perf_event *event);

/* Without a tick in between, the kernel takes a run of overflows for a storm. */
static inline void apmu_perf_unthrottle(struct perf_event *event)
{
	event->hw.interrupts = 0;
}

#else

static inline bool apmu_perf_has_pmu(void) { return false; }
static inline int apmu_perf_hook_switches(perf_overflow_handler_t handler) { return -EOPNOTSUPP; }
static inline void apmu_perf_unhook_switches(void) {}
static inline void apmu_perf_cpu_start(void) {}
static inline void apmu_perf_release(struct perf_event *event) {}
static inline void apmu_perf_unthrottle(struct perf_event *event) {}

static inline struct perf_event *apmu_perf_count_cycles(u64 period, perf_overflow_handler_t handler)
{
	return ERR_PTR(-EOPNOTSUPP);
}

#endif

#endif
