/* SPDX-License-Identifier: GPL-2.0 */
/* The places in which tasks sleep, each read from its stack only now and then. */
#ifndef ANALYSIS_TIMELINE_SLEEP_SITE_H
#define ANALYSIS_TIMELINE_SLEEP_SITE_H

#include "analysis/common/blame.h"

enum site_kind {
	SITE_BUSY,		/* in the midst of something: a lock, a disk, a full pipe */
	SITE_DRIVER,		/* the same, unless it is the only place that the task has */
	SITE_INPUT,
	SITE_CHILD,
	SITE_DELAY,		/* for a time */
	SITE_DEADLINE,		/* until a time */
};

struct sleep_site {
	uint64_t key;
	uint64_t read_ns;
	uint64_t basis;		/* a hash of all else that it was read from */
	uint32_t place;		/* the same for each way into the kernel's part of it */
	enum site_kind kind;
	enum apmu_lock_kind lock;
	bool on_lock, on_pipe, io, fault, timed;
	const char *name;	/* "read() in main" */
	struct callers stack;
};

/* @event is a SLEEP or a LOCK_WAIT. The result lasts until the next call; its key, for longer. */
const struct sleep_site *sleep_site_of(struct dict *sites, struct model *model,
				       const struct event *event);

#endif
