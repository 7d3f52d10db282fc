/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events: through the kernel's perf where its driver has the PMU, else the module. */
#ifndef CAPTURE_STAT_BACKEND_H
#define CAPTURE_STAT_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "armpmu_prof.h"
#include "base/error.h"

#define STAT_BACKEND_MAX_EVENTS APMU_MAX_TALLIES

/* It ran for less than it was enabled if it had to share a counter. */
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct stat_backend_request {
	int device;
	struct apmu_config config;	/* in force, for its CPUs and targets */
	uint64_t cpus;			/* those to count on */
	int32_t command_pid;		/* if it is the target: count from its exec */
	size_t nr_events;
	struct apmu_counter events[STAT_BACKEND_MAX_EVENTS];
};

struct stat_backend {
	const struct stat_backend_ops *ops;
	struct stat_backend_request request;
	enum apmu_source source;
	enum apmu_source switch_source;		/* what tells one task's counts from another's */
	bool untracked;				/* some tasks' software counts are missing */
};

struct stat_backend_ops {
	/* Before the session starts. The caller closes, even after a failure. */
	struct error *(*open)(const struct stat_backend_request *request,
			      struct stat_backend **backend);

	/* One running total for each event. Only differences mean anything. */
	struct error *(*read)(struct stat_backend *backend, struct reading *readings);
	void (*close)(struct stat_backend *backend);
};

extern const struct stat_backend_ops stat_backend_perf_ops, stat_backend_module_ops;

#endif
