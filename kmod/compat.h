/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that differs between kernels. compat.mk sets the APMU_HAVE_*. */
#ifndef APMU_COMPAT_H
#define APMU_COMPAT_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched.h>

#ifdef APMU_HAVE_SWITCH_PREV_STATE
#define APMU_SWITCH_PROTO \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define APMU_SWITCH_PROTO bool preempt, struct task_struct *prev, struct task_struct *next
#endif

/* True also for a task that was preempted on its way to sleep. */
static inline bool apmu_task_queued(struct task_struct *task)
{
#ifdef APMU_HAVE_SCHED_DELAYED
	if (task->se.sched_delayed)
		return false;
#endif
	return READ_ONCE(task->on_rq);
}

static inline bool apmu_task_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* Context: mmap lock held. */
static inline struct vm_area_struct *apmu_vma_next(struct vm_area_struct *vma)
{
#ifdef APMU_HAVE_VMA_ITERATOR
	return find_vma(vma->vm_mm, vma->vm_end);
#else
	return vma->vm_next;
#endif
}

#ifndef APMU_HAVE_INODE_GET_MTIME
static inline struct timespec64 inode_get_mtime(const struct inode *inode)
{
	return inode->i_mtime;
}
#endif

/* On overlayfs, the path that the program used and not that of a layer. */
#ifndef APMU_HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

#ifdef APMU_HAVE_RT_MUTEX_BASE
#define APMU_RT_MUTEX_OWNER offsetof(struct rt_mutex_base, owner)
#else
#define APMU_RT_MUTEX_OWNER offsetof(struct rt_mutex, owner)
#endif

#ifndef APMU_HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

#ifndef APMU_HAVE_CONSOLE_SRCU
#define console_srcu_read_lock()		0
#define console_srcu_read_unlock(cookie)	((void)(cookie))
#define for_each_console_srcu			for_each_console
#endif

#ifdef APMU_HAVE_IRQSTAT
#define apmu_desc_count(desc, cpu) READ_ONCE(per_cpu_ptr((desc)->kstat_irqs, cpu)->cnt)
#else
#define apmu_desc_count(desc, cpu) READ_ONCE(*per_cpu_ptr((desc)->kstat_irqs, cpu))
#endif

/* IRQTF_RUNTHREAD: private to kernel/irq, and bit 0 since threads came in. */
#define APMU_IRQTF_RUNTHREAD	0

static inline bool apmu_kernel_has_nmi(void)
{
#ifdef CONFIG_ARM64_PSEUDO_NMI
	return system_uses_irq_prio_masking();
#else
	return false;
#endif
}

#endif
