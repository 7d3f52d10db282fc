/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events: through the kernel's perf where its driver has the PMU, else the module. */
#ifndef CAPTURE_METER_H
#define CAPTURE_METER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "armpmu_prof.h"
#include "base/error.h"

#define METER_MAX_EVENTS APMU_MAX_TALLIES

/* It ran for less than it was enabled if it had to share a counter. */
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct meter_request {
	int device;
	struct apmu_config config;	/* in force, for its CPUs and targets */
	uint64_t cpus;			/* those to count on */
	int32_t command_pid;		/* if it is the target: count from its exec */
	size_t nr_events;
	struct apmu_counter events[METER_MAX_EVENTS];
};

struct meter {
	const struct meter_ops *ops;
	struct meter_request request;
	enum apmu_source source;
	enum apmu_source switch_source;		/* what tells one task's counts from another's */
	bool untracked;				/* some tasks' software counts are missing */
};

struct meter_ops {
	/* Before the session starts. The caller closes, even after a failure. */
	struct error *(*open)(const struct meter_request *request, struct meter **meter);

	/* One running total for each event. Only differences mean anything. */
	struct error *(*read)(struct meter *meter, struct reading *readings);
	void (*close)(struct meter *meter);
};

extern const struct meter_ops meter_perf_ops, meter_module_ops;

#endif
