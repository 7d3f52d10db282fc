/* SPDX-License-Identifier: GPL-2.0 */
/* Saved registers that each architecture names in its own way. */
#ifndef APMU_REGS_H
#define APMU_REGS_H

#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include <asm/syscall.h>

#include "compat/compat.h"
#include "uapi/armpmu_prof.h"

#ifdef CONFIG_ARM64
#define APMU_REGS_PREFIX	"x"
#define APMU_REGS_GENERAL	30
#define APMU_REGS_LINK		regs[30]
#define APMU_REGS_STATUS	pstate
#define APMU_REGS_SYSCALL	syscallno
#else
#define APMU_REGS_PREFIX	"r"
#define APMU_REGS_GENERAL	13
#define APMU_REGS_LINK		ARM_lr
#define APMU_REGS_STATUS	ARM_cpsr
#define APMU_REGS_SYSCALL	ARM_r7
#endif

static inline unsigned long apmu_regs_link(const struct pt_regs *regs)
{
	return regs->APMU_REGS_LINK;
}

static inline unsigned long apmu_regs_status(const struct pt_regs *regs)
{
	return regs->APMU_REGS_STATUS;
}

static inline enum apmu_abi apmu_syscall_abi(struct task_struct *task)
{
	return IS_ENABLED(CONFIG_ARM64) && !apmu_task_is_compat(task) ? APMU_ABI_ARM64 : APMU_ABI_ARM32;
}

/* The call that @task sleeps in, or -1. Its stack may be freed at any moment. */
static inline int apmu_regs_syscall(struct task_struct *task)
{
	int number;

	if (copy_from_kernel_nofault(&number, &task_pt_regs(task)->APMU_REGS_SYSCALL,
				     sizeof(number)))
		return -1;
	return number;
}

#endif
