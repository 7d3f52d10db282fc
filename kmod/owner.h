/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds the lock that a task sleeps on. It needs no lockdep. */
#ifndef APMU_OWNER_H
#define APMU_OWNER_H

#include <linux/sched.h>

#include "uapi/armpmu_prof.h"

struct apmu_owner {
	enum apmu_lock_kind kind;
	unsigned long lock;
	struct task_struct *task;	/* valid while IRQs stay off */
};

/* Leaves @owner alone if it finds none. Context: IRQs off. */
bool apmu_owner_find(struct task_struct *sleeper, struct apmu_owner *owner);

#endif
