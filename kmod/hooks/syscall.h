/* SPDX-License-Identifier: GPL-2.0 */
/* Entries to and exits from chosen system calls. It needs tracepoints. */
#ifndef APMU_SYSCALL_H
#define APMU_SYSCALL_H

#include "base/regs.h"

/* Context: between set-up and start. */
int apmu_syscalls_select(const struct apmu_syscalls *request);

/* The caller stops, even after a failure. */
void apmu_syscalls_choose(struct apmu_config *config);
int apmu_syscalls_start(void);
void apmu_syscalls_stop(void);

#endif
