/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An interrupt that the kernel has held off is taken right after the instruction
 * that unmasks it. One that is late and lands anywhere else was not held by Linux.
 */
#ifndef APMU_UNMASK_H
#define APMU_UNMASK_H

#include <linux/ptrace.h>

/* @regs are those of kernel code. Context: any. */
bool apmu_regs_follow_unmask(struct pt_regs *regs);

#endif
