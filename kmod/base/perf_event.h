/* SPDX-License-Identifier: GPL-2.0 */
/* Making an event of the kernel's perf, where it has that. */
#ifndef APMU_PERF_EVENT_H
#define APMU_PERF_EVENT_H

#include <linux/err.h>
#include <linux/perf_event.h>

#ifdef CONFIG_PERF_EVENTS

static inline struct perf_event *apmu_perf_create(struct perf_event_attr *attr, unsigned int cpu,
						  perf_overflow_handler_t handler, void *context)
{
	attr->size = sizeof(*attr);
	attr->pinned = 1;
	return perf_event_create_kernel_counter(attr, cpu, NULL, handler, context);
}

#endif

#endif
