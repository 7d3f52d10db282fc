/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's perf events, where it has them. */
#ifndef APMU_PERF_H
#define APMU_PERF_H

#include <linux/err.h>
#include <linux/perf_event.h>

#ifdef CONFIG_PERF_EVENTS

/* Whether a driver of the kernel's has the PMU. */
bool apmu_perf_has_pmu(void);

/* Calls @handler at every switch on this CPU. Context: a thread bound to it. */
struct perf_event *apmu_perf_count_switches(perf_overflow_handler_t handler);

static inline void apmu_perf_release(struct perf_event *event)
{
	perf_event_release_kernel(event);
}

#else

static inline bool apmu_perf_has_pmu(void) { return false; }

static inline struct perf_event *apmu_perf_count_switches(perf_overflow_handler_t handler)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void apmu_perf_release(struct perf_event *event) {}

#endif

#endif
