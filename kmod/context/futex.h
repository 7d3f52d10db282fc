/* SPDX-License-Identifier: GPL-2.0 */
/* The futex that a task sleeps on, and who holds it. */
#ifndef APMU_FUTEX_H
#define APMU_FUTEX_H

#include "base/regs.h"

/* Whether @task, which is asleep or about to be, is in a futex call. Context: RCU. */
bool apmu_futex_is_called(struct task_struct *task);

/* Takes the first arguments of @task's system call, and returns APMU_WAIT_OWN_FRAME or 0. */
u16 apmu_futex_read_call(struct apmu_rec_wait_begin *rec, struct task_struct *task,
			 struct pt_regs *regs);

/* NULL if it is not known. Context: IRQs off. */
struct task_struct *apmu_futex_holder(struct task_struct *task, const struct apmu_rec_wait_begin *rec);

#endif
