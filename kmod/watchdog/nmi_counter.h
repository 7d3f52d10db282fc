/* SPDX-License-Identifier: GPL-2.0 */
/* The cycle counter whose NMI finds a CPU that has hung with IRQs off. */
#ifndef APMU_NMI_COUNTER_H
#define APMU_NMI_COUNTER_H

#include "base/perf_event.h"

#ifdef CONFIG_PERF_EVENTS

/* Has @handler called every @period of the kernel's cycles. Context: a thread bound to the CPU. */
static inline struct perf_event *apmu_nmi_counter_start(u64 period, perf_overflow_handler_t handler)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period, .exclude_user = 1,
	};

	return apmu_perf_create(&attr, smp_processor_id(), handler, NULL);
}

static inline void apmu_nmi_counter_stop(struct perf_event *event)
{
	perf_event_release_kernel(event);
}

/* Without a tick in between, the kernel takes a run of overflows for a storm. */
static inline void apmu_nmi_counter_unthrottle(struct perf_event *event)
{
	event->hw.interrupts = 0;
}

#else

static inline struct perf_event *apmu_nmi_counter_start(u64 period, perf_overflow_handler_t handler)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void apmu_nmi_counter_stop(struct perf_event *event) {}
static inline void apmu_nmi_counter_unthrottle(struct perf_event *event) {}

#endif

#endif
