/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the newest kernel offers, under its own names, for those that lack it. Every file
 * gets this first, so no other includes a header that some kernel does not have.
 * features.mk sets the APMU_HAVE_*.
 */
#ifndef APMU_BACKPORT_H
#define APMU_BACKPORT_H

#include <linux/cpu.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/backport_core.h"
#include "compat/backport_memory.h"
#include "compat/backport_sched.h"
#include "compat/backport_time.h"

#ifdef CONFIG_PREEMPT_RT_FULL
#error "armpmu_prof supports PREEMPT_RT from Linux 5.4 on. Build this kernel without PREEMPT_RT_FULL."
#endif

/* There a pointer to a function leads to a jump table, and names nothing. */
#ifdef CONFIG_CFI_CLANG
#if !__has_feature(kcfi) && !defined(__CHECKER__)
#error "armpmu_prof supports kCFI, and not the CFI of Linux before 6.1. Build this kernel without CFI_CLANG."
#endif
#endif

#endif
