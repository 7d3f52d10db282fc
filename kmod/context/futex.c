// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <uapi/linux/futex.h>

#include "context/futex.h"
#include "context/ram.h"

#define ARM64_NR_FUTEX		98
#define ARM32_NR_FUTEX		240
#define ARM32_NR_FUTEX_TIME64	422
#define OP_LOCK_PI2		13

/* glibc's mutex: the futex, which is 2 when there are waiters; a count; the owner. */
#define GLIBC_CONTENDED		2
#define GLIBC_OWNER_OFFSET	8

/* musl's waiters for a condition each sleep on a local variable. */
#define OWN_FRAME_BYTES		256

bool apmu_futex_is_called(struct task_struct *task)
{
	int number;

	if (task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING))
		return false;
	number = apmu_regs_syscall(task);
	if (apmu_syscall_abi(task) == APMU_ABI_ARM64)
		return number == ARM64_NR_FUTEX;
	return number == ARM32_NR_FUTEX || number == ARM32_NR_FUTEX_TIME64;
}

static struct task_struct *futex_read_holder(struct task_struct *task, unsigned long address)
{
	struct pid_namespace *space = task_active_pid_ns(task);
	struct task_struct *holder;
	u32 word;

	if (!space || !IS_ALIGNED(address, sizeof(word)) ||
	    !apmu_task_read(task, &word, address, sizeof(word)))
		return NULL;
	rcu_read_lock();
	holder = pid_task(find_pid_ns(word & FUTEX_TID_MASK, space), PIDTYPE_PID);
	rcu_read_unlock();
	return holder;
}

/* A futex that inherits priority holds its owner. Any other must at least name a sibling. */
struct task_struct *apmu_futex_holder(struct task_struct *task, const struct apmu_rec_wait_begin *rec)
{
	u32 command = rec->operation & FUTEX_CMD_MASK;
	struct task_struct *holder;

	if (command == FUTEX_LOCK_PI || command == OP_LOCK_PI2)
		return futex_read_holder(task, rec->lock);
	if (command != FUTEX_WAIT || rec->value != GLIBC_CONTENDED)
		return NULL;
	holder = futex_read_holder(task, rec->lock + GLIBC_OWNER_OFFSET);
	return holder && holder != task && same_thread_group(holder, task) ? holder : NULL;
}

u16 apmu_futex_read_call(struct apmu_rec_wait_begin *rec, struct task_struct *task,
			 struct pt_regs *regs)
{
	unsigned long args[6];

	syscall_get_arguments(task, regs, args);
	rec->lock = apmu_syscall_abi(task) == APMU_ABI_ARM32 ? (u32)args[0] : args[0];
	rec->operation = args[1];
	rec->value = args[2];
	return rec->lock - user_stack_pointer(regs) < OWN_FRAME_BYTES ? APMU_WAIT_OWN_FRAME : 0;
}
