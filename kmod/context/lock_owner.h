/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds the lock that a task sleeps on. It needs no lockdep. */
#ifndef APMU_LOCK_OWNER_H
#define APMU_LOCK_OWNER_H

#include <linux/sched.h>

#include "uapi/armpmu_prof.h"

struct apmu_owner {
	enum apmu_lock_kind kind;
	unsigned long lock;
	struct task_struct *task;	/* valid while IRQs stay off */
};

/* Leaves @owner alone if it finds none. @sleeper may be current. Context: IRQs off. */
bool apmu_owner_find(struct task_struct *sleeper, struct apmu_owner *owner);

/* Who holds the lock at @lock, or NULL. Context: IRQs off. */
struct task_struct *apmu_owner_of(enum apmu_lock_kind kind, unsigned long lock);

#endif
