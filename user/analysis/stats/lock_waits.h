/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for locks and futexes, summed by lock and by calling stack. */
#ifndef ANALYSIS_STATS_LOCK_WAITS_H
#define ANALYSIS_STATS_LOCK_WAITS_H

#include "analysis/stats/lock_site.h"

enum wait_order {
	WAIT_BY_TOTAL,
	WAIT_BY_COUNT,
	WAIT_BY_MAX,
	WAIT_BY_MEAN,
};

struct wait_party {
	const char *comm;	/* NULL if it is not known */
	int32_t tid;
};

struct wait_sum {
	uint64_t count, total_ns, max_ns;
	uint64_t unfinished;	/* of @count: still waiting at the end, and timed up to it */
	uint64_t rank;		/* the figure that it is sorted by */

	/* Of the worst wait; failing that, of another. */
	struct wait_party waiter, holder, waker;
};

struct wait_stack {
	struct callpath path;
	struct wait_sum sum;
};

struct wait_lock {
	struct wait_key {
		uint64_t address;	/* 0: unknown, or any */
		const char *caller;	/* only where there is no address */
		int32_t pid;		/* a futex's process */
		uint16_t kind;
		uint16_t condition;
	} key;
	const char *name;	/* the kernel's symbol for it, or NULL */
	struct wait_sum sum;
	struct dict stacks;	/* of struct wait_stack */
};

struct lock_waits {
	bool by_caller;		/* in: one row for all the locks that a function takes */
	int32_t recorder;	/* the process whose waits are left out */
	struct dict locks;	/* of struct wait_lock */
	uint64_t dropped;	/* waits whose end may have been lost */
	struct dict waiters;
	struct dict sites;
};

void lock_waits_init(struct lock_waits *waits, const struct model *model, bool by_caller);
void lock_waits_add(struct lock_waits *waits, struct model *model, const struct event *event);

/* Ends the waits that are still open, and sorts locks and stacks, largest first. */
void lock_waits_finish(struct lock_waits *waits, const struct model *model, enum wait_order order);
void lock_waits_free(struct lock_waits *waits);

static inline uint64_t wait_mean_ns(const struct wait_sum *sum)
{
	return sum->total_ns / (sum->count ?: 1);
}

#endif
