/* SPDX-License-Identifier: GPL-2.0 */
/* The part of backport.h for helpers, files, interrupts and tracing. */
#ifndef APMU_BACKPORT_CORE_H
#define APMU_BACKPORT_CORE_H

#ifndef static_assert
#define static_assert(condition) _Static_assert(condition, #condition)
#endif

#ifdef APMU_HAVE_BITFIELD
#include <linux/bitfield.h>
#else
#define FIELD_GET(mask, value) (((value) & (mask)) >> __builtin_ctzll(mask))
#endif

#ifdef APMU_HAVE_STRUCT_SIZE
#include <linux/overflow.h>
#else
#define struct_size(object, member, count) (sizeof(*(object)) + sizeof(*(object)->member) * (count))
#endif

#ifndef APMU_HAVE_STRSCPY_PAD
static inline ssize_t strscpy_pad(char *to, const char *from, size_t size)
{
	return strscpy(memset(to, 0, size), from, size);
}
#endif

#ifndef APMU_HAVE_STR_HAS_PREFIX
#define str_has_prefix strstarts
#endif

#ifndef APMU_HAVE_GET_RANDOM_U32
#define get_random_u32 prandom_u32
#endif

#ifndef APMU_HAVE_POLL_T
#include <linux/eventpoll.h>
#define __poll_t unsigned int
#ifndef EPOLLIN
#define EPOLLIN		POLLIN
#define EPOLLERR	POLLERR
#define EPOLLRDNORM	POLLRDNORM
#endif
#endif

#ifndef APMU_HAVE_COMPAT_PTR_IOCTL
static inline long compat_ptr_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	return file->f_op->unlocked_ioctl(file, cmd, (u32)address);
}
#endif

/* On overlayfs, the path that the program used and not that of a layer. */
#ifndef APMU_HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

#ifndef APMU_HAVE_LOCKDOWN
#include <linux/security.h>
#define security_locked_down(what) 0
#endif

#ifndef APMU_HAVE_NR_IRQS_CALL
#define irq_get_nr_irqs() ((unsigned int)nr_irqs)
#endif

/*
 * On a chip with one core, the GIC driver of this age loses the interrupt that a CPU sends
 * itself. The work would never run, and the wait for it never end. So it is left to the tick.
 */
#ifndef APMU_HAVE_SCHED_HEADERS
#include <linux/irq_work.h>

static inline bool apmu_irq_work_queue(struct irq_work *work)
{
	if (num_possible_cpus() == 1)
		work->flags |= IRQ_WORK_LAZY;
	return irq_work_queue(work);
}

#define irq_work_queue apmu_irq_work_queue
#endif

#ifndef APMU_HAVE_IRQ_POLL
#define IRQ_POLL_SOFTIRQ BLOCK_IOPOLL_SOFTIRQ
#endif

#ifndef APMU_HAVE_CONSOLE_SRCU
#define console_srcu_read_lock()		0
#define console_srcu_read_unlock(cookie)	((void)(cookie))
#define for_each_console_srcu			for_each_console
#endif

#ifndef APMU_HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

#ifndef APMU_HAVE_TRACEPOINT_PTR
#define tracepoint_ptr_deref(pointer) (*(pointer))
#endif

#ifdef APMU_HAVE_SOME_ARGUMENTS
#include <asm/syscall.h>
#define syscall_get_arguments(task, regs, args) syscall_get_arguments(task, regs, 0, 6, args)
#endif

#endif
