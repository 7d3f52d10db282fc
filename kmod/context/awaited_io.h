/* SPDX-License-Identifier: GPL-2.0 */
/* Which file and block device a task waits for, where no tracepoint says so. */
#ifndef APMU_AWAITED_IO_H
#define APMU_AWAITED_IO_H

#include "base/lane.h"

/*
 * Writes the labels that it can for @task, which is asleep or about to be, in the
 * call @syscall (APMU_SYSCALL_*). Context: as for apmu_ring_begin().
 */
void apmu_awaited_io_write(struct apmu_lane *lane, struct task_struct *task, u32 syscall,
			   unsigned long first_arg, u64 now_ns);

#endif
