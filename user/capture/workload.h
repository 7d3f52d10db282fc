/* SPDX-License-Identifier: GPL-2.0 */
/* The command being measured. It is started held, so that none of it runs unrecorded. */
#ifndef CAPTURE_WORKLOAD_H
#define CAPTURE_WORKLOAD_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* All zeroes is no command. */
struct workload {
	const char *name;
	pid_t pid;
	int gate;	/* a byte written here lets the child go */
	int report;	/* gives an errno if exec fails, and else just closes */
	bool held, running;
	int status;	/* from wait(), if it ended by itself */
};

struct error *workload_start(struct workload *workload, char **argv, bool output_to_stderr);

/* Returns once the command has been executed, or could not be. */
struct error *workload_release(struct workload *workload);

bool workload_has_ended(struct workload *workload);

/* Sends SIGTERM if it still runs, and waits a moment for it. */
void workload_finish(struct workload *workload);

#endif
