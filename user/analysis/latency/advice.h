/* SPDX-License-Identifier: GPL-2.0 */
/* What to try about an incident. */
#ifndef ANALYSIS_LATENCY_ADVICE_H
#define ANALYSIS_LATENCY_ADVICE_H

#include "analysis/latency/incident.h"

enum remedy {
	REMEDY_RAISE_VICTIM,	/* above @actor */
	REMEDY_RAISE_BOTH,	/* the IRQ's thread, and the task that it wakes */
	REMEDY_LOWER_RIVAL,
	REMEDY_RAISE_HOLDER,
	REMEDY_INHERIT,		/* use a lock that lends priority */
	REMEDY_MOVE_IRQ,
	REMEDY_MOVE_TASK,
	REMEDY_SHORTEN,		/* the culprit's section, handler or work */
	REMEDY_THREAD_HANDLER,
	REMEDY_PREEMPT_KERNEL,
	REMEDY_QUIET_CONSOLE,
	REMEDY_LIMIT_IDLE,
	REMEDY_STAY_AWAKE,	/* the kernel knows of no state to stay out of */
	REMEDY_FAST_GOVERNOR,
	REMEDY_LIFT_CLOCK,
	REMEDY_ASK_FIRMWARE,
	REMEDY_UNTHROTTLE,
	REMEDY_TAME_HOG,
	REMEDY_LOOK_AT_JOB,
	REMEDY_LOOK_CLOSER,	/* measure again, in latency mode */
	REMEDY_LOOK_OUTSIDE,
};

#define ADVICE_MAX 3

/* A command holds numbers and fixed words only, never a name from the recording. */
struct advice {
	size_t count;
	struct {
		enum remedy remedy;
		char command[96];	/* may be empty */
	} items[ADVICE_MAX];		/* the most promising first */
};

void advice_find(struct advice *advice, const struct model *model, const struct incident *incident);

#endif
