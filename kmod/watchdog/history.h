/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU did last, kept for the watchdog with no session or reader. With
 * tracepoints every IRQ and switch is noted; otherwise the watchdog's tick counts
 * the IRQs and sees who is running.
 */
#ifndef APMU_HISTORY_H
#define APMU_HISTORY_H

#include <linux/ptrace.h>

#include "watchdog/dump.h"

/* The caller stops, even after a failure. */
int apmu_history_start(void);
void apmu_history_stop(void);

/* Context: the watchdog's tick. */
void apmu_history_tick(struct pt_regs *regs, u64 now_ns);

/* Context: IRQs off, or an NMI. It takes no lock, so a CPU that runs on may tear a line. */
void apmu_history_print(struct apmu_dump *dump);

#endif
