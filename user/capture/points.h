/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the module for tracepoints, probes and system calls, with errors that say what to do. */
#ifndef CAPTURE_POINTS_H
#define CAPTURE_POINTS_H

#include <stddef.h>

#include "armpmu_prof.h"
#include "base/error.h"

#define POINTS_FRAGMENT "kconfig/tracing.config"

struct points {
	size_t count;
	const char *names[APMU_MAX_POINTS];	/* as given to -e */
	struct apmu_point items[APMU_MAX_POINTS];
	struct apmu_syscalls syscalls;		/* for APMU_RECORD_SYSCALLS */
};

/* Between a session's set-up and its start. @record holds the bits that were asked for. */
struct error *points_request(int fd, const struct points *points, __u64 record);

/* "cannot @what: the kernel was built without @option", and the cure. */
struct error *points_need(const char *what, const char *option);

#endif
