/* SPDX-License-Identifier: GPL-2.0 */
/* System calls: entries paired with their exits, and summed by task and call. */
#ifndef ANALYSIS_STATS_SYSCALL_STATS_H
#define ANALYSIS_STATS_SYSCALL_STATS_H

#include "analysis/common/callpath.h"
#include "stream/syscall.h"

struct call {
	int32_t tid, pid;
	const char *comm;
	const struct syscall_name *known;	/* may be NULL */
	uint32_t code;
	uint64_t args[SYSCALL_MAX_ARGS];
	uint64_t start_ns, duration_ns;
	bool returned;		/* else it has no result, and was timed up to the end */
	int64_t result;
	struct callpath path;
};

struct call_row {
	struct call_key {
		const char *comm;
		const char *operation;	/* a futex call's */
		uintptr_t code;
	} key;
	uint64_t count, errors;
	uint64_t timed, total_ns, max_ns;	/* of those that returned */
};

struct calls {
	/* In: told of each call once it is over. */
	void (*show)(void *context, const struct call *call);
	void *context;
	uint64_t min_ns;	/* in: shorter calls are passed over */

	struct dict rows;	/* of struct call_row */
	struct dict open;
	uint64_t dropped;	/* calls whose exit may have been lost */
};

/* Leaves the members marked "in" as they are. */
void calls_init(struct calls *calls);
void calls_add(struct calls *calls, struct model *model, const struct event *event);

/* Ends the calls that are still open, and sorts the rows by total time. */
void calls_finish(struct calls *calls, const struct model *model);
void calls_free(struct calls *calls);

#endif
