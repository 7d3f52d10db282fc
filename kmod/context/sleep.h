/* SPDX-License-Identifier: GPL-2.0 */
/* The record of where a task sleeps, and on what. Context: as for apmu_ring_begin(). */
#ifndef APMU_SLEEP_H
#define APMU_SLEEP_H

#include "base/lane.h"
#include "context/lock_owner.h"

/* What apmu_sleep_holder() needs to look again. */
struct apmu_sleep {
	struct apmu_rec_wait_begin wait;
	enum apmu_lock_kind kind;
};

/* For a hook on switches: the current task, if it is on its way to sleep. @regs may be NULL. */
void apmu_sleep_leaving(struct apmu_lane *lane, struct pt_regs *regs);

/*
 * For a look: a task that is off its CPU, and may wake or exit at any moment.
 * Only where switches are inferred.
 */
void apmu_sleep_found(struct apmu_lane *lane, struct task_struct *task, struct apmu_sleep *sleep,
		      u64 now_ns);

/* Who holds the lock now, if that can be told. */
struct apmu_owner apmu_sleep_holder(struct task_struct *task, const struct apmu_sleep *sleep);

#endif
