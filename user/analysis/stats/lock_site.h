/* SPDX-License-Identifier: GPL-2.0 */
/* What a wait's stack says: the kind of lock, and which code asked for it. */
#ifndef ANALYSIS_STATS_LOCK_SITE_H
#define ANALYSIS_STATS_LOCK_SITE_H

#include "analysis/common/callpath.h"

/* What glibc, Rust and others store in a lock's futex while it has waiters. A parked thread's has less. */
#define FUTEX_CONTENDED 2

struct lock_site {
	enum apmu_lock_kind kind;	/* APMU_LOCK_NONE: a sleep that is on no lock */
	bool condition;			/* a futex wait for something to happen */
	struct callpath path;		/* from the lock function's caller outward */
};

/* @event is a WAIT_BEGIN. */
struct lock_site lock_site_of(struct model *model, const struct event *event);

#endif
