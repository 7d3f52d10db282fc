/* SPDX-License-Identifier: GPL-2.0 */
/* Entries to and exits from chosen system calls. It needs tracepoints. */
#ifndef APMU_SYSCALL_H
#define APMU_SYSCALL_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include <asm/syscall.h>

#include "uapi/armpmu_prof.h"

static inline enum apmu_abi apmu_syscall_abi(struct task_struct *task)
{
#ifdef CONFIG_ARM64
	if (!is_compat_thread(task_thread_info(task)))
		return APMU_ABI_ARM64;
#endif
	return APMU_ABI_ARM32;
}

/* Context: between set-up and start. */
int apmu_syscalls_select(const struct apmu_syscalls *request);

/* The caller stops, even after a failure. */
void apmu_syscalls_choose(struct apmu_config *config);
int apmu_syscalls_start(void);
void apmu_syscalls_stop(void);

#endif
