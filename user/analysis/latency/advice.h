/* SPDX-License-Identifier: GPL-2.0 */
/* What to try about an incident. */
#ifndef ANALYSIS_LATENCY_ADVICE_H
#define ANALYSIS_LATENCY_ADVICE_H

#include "analysis/timeline/incident.h"

enum remedy {
	REMEDY_RAISE_VICTIM,
	REMEDY_RAISE_PATH,	/* all on the path whom the rival outranks */
	REMEDY_LOWER_RIVAL,
	REMEDY_RAISE_HOLDER,
	REMEDY_INHERIT,		/* use a lock that lends priority */
	REMEDY_MOVE_IRQ,
	REMEDY_MOVE_TASK,
	REMEDY_MOVE_BOTH,
	REMEDY_SHORTEN,		/* the culprit's section, handler or work */
	REMEDY_THREAD_HANDLER,
	REMEDY_PREEMPT_KERNEL,
	REMEDY_QUIET_CONSOLE,
	REMEDY_LIMIT_IDLE,
	REMEDY_STAY_AWAKE,	/* the kernel knows of no state to stay out of */
	REMEDY_FAST_GOVERNOR,
	REMEDY_LIFT_CLOCK,
	REMEDY_ASK_FIRMWARE,
	REMEDY_FIND_HOG,
	REMEDY_TAME_HOG,
	REMEDY_LEAVE_WORKQUEUE,
	REMEDY_OWN_WORKQUEUE,
	REMEDY_LIFT_QUOTA,
	REMEDY_ESCAPE_QUOTA,
	REMEDY_DEFER_IO,
	REMEDY_LOCK_MEMORY,
	REMEDY_PREALLOCATE,
	REMEDY_ASK_DEVICE,
	REMEDY_LOOK_AT_SLEEP,
	REMEDY_LOOK_AT_JOB,
	REMEDY_LOOK_CLOSER,	/* measure again, in latency mode */
	REMEDY_LOOK_OUTSIDE,
};

#define ADVICE_MAX 3

/* A command holds numbers, fixed words, and paths that a shell takes as they are. */
struct advice {
	size_t count;
	struct {
		enum remedy remedy;
		char command[256];	/* may be empty */
	} items[ADVICE_MAX];		/* the most promising first */
};

void advice_find(struct advice *advice, const struct model *model, const struct incident *incident);

#endif
