/* SPDX-License-Identifier: GPL-2.0 */
/* What the test modules need beyond kmod/compat/backport.h. Each gets both first. */
#ifndef TESTS_COMPAT_H
#define TESTS_COMPAT_H

#include <linux/interrupt.h>
#include <linux/proc_fs.h>
#include <linux/random.h>
#include <linux/tracepoint.h>

#ifdef APMU_HAVE_PRANDOM_HEADER
#include <linux/prandom.h>
#endif

#ifndef APMU_HAVE_PROC_OPS
#define proc_ops	file_operations
#define proc_open	open
#define proc_read	read
#define proc_write	write
#define proc_lseek	llseek
#define proc_mmap	mmap
#define proc_release	release
#endif

#ifndef APMU_HAVE_SCHED_SET_FIFO
#define sched_set_fifo_low(task) sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ 1 })
#endif

#ifndef APMU_HAVE_TIMER_DELETE
#define timer_delete_sync del_timer_sync
#endif

/* The callbacks of these kernels take a number, which is given the object's address. */
#define AS_OLD_CALLBACK(function) ((void (*)(unsigned long))(void *)(function))

#ifndef APMU_HAVE_TASKLET_SETUP
#define tasklet_setup(tasklet, function) \
	tasklet_init(tasklet, AS_OLD_CALLBACK(function), (unsigned long)(tasklet))
#endif

#ifndef APMU_HAVE_TIMER_SETUP
#define timer_setup(timer, function, flags) \
	__setup_timer(timer, AS_OLD_CALLBACK(function), (unsigned long)(timer), flags)
#endif

#ifndef DECLARE_TRACE_EVENT
#define DECLARE_TRACE_EVENT(name, proto, args) DECLARE_TRACE(name, PARAMS(proto), PARAMS(args))
#endif

#ifdef APMU_HAVE_TRACE_ITERATOR
#define DEFINE_TRACE_EVENT(name, proto, args) DEFINE_TRACE(name, PARAMS(proto), PARAMS(args))
#else
#define DEFINE_TRACE_EVENT(name, proto, args) DEFINE_TRACE(name)
#endif

#ifdef APMU_HAVE_MOD_TIMER_PINNED
#undef TIMER_PINNED
#define TIMER_PINNED	0
#define mod_timer	mod_timer_pinned
#endif

#endif
