/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that differs between kernels. compat.mk sets the APMU_HAVE_*. */
#ifndef APMU_COMPAT_H
#define APMU_COMPAT_H

#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#ifdef CONFIG_ARM
#include <asm/stacktrace.h>
#endif

#ifdef APMU_HAVE_SWITCH_PREV_STATE
#define APMU_SWITCH_PROTO \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#else
#define APMU_SWITCH_PROTO bool preempt, struct task_struct *prev, struct task_struct *next
#endif

#ifdef APMU_HAVE_QUEUE_WORK_UNSIGNED
#define APMU_QUEUE_WORK_CPU unsigned int
#else
#define APMU_QUEUE_WORK_CPU int
#endif

#ifdef APMU_HAVE_BLOCK_STATUS_EVENT
#define APMU_BLOCK_STATUS blk_status_t
#else
#define APMU_BLOCK_STATUS int
#endif

#ifdef APMU_HAVE_FOLIO_EVENT
#define APMU_CACHE_PAGE struct folio
#else
#define APMU_CACHE_PAGE struct page
#endif

#ifdef APMU_HAVE_BI_DISK
#define apmu_bio_disk(bio) ((bio)->bi_disk)
#else
#define apmu_bio_disk(bio) ((bio)->bi_bdev ? (bio)->bi_bdev->bd_disk : NULL)
#endif

#ifdef APMU_HAVE_TASK_STATE
#define apmu_task_raw_state(task) READ_ONCE((task)->__state)
#else
#define apmu_task_raw_state(task) READ_ONCE((task)->state)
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

#ifndef APMU_HAVE_KMAP_LOCAL
#define kmap_local_page kmap_atomic
#define kunmap_local kunmap_atomic
#endif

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

#if defined(CONFIG_KRETPROBES) && !defined(CONFIG_KRETPROBE_ON_RETHOOK) && \
	defined(APMU_HAVE_GET_KRETPROBE)

static __always_inline bool apmu_callers_swapped(void)
{
	return current->kretprobe_instances.first;
}

/* A return probe swaps a return address for its own. @fp is the frame that it leads back to. */
static __always_inline unsigned long apmu_true_caller(unsigned long caller, unsigned long fp)
{
	struct llist_node *node;

	/* Of several on one call, the oldest has the address. */
	llist_for_each(node, current->kretprobe_instances.first) {
		struct kretprobe_instance *call = container_of(node, typeof(*call), llist);

		if ((unsigned long)call->fp == fp)
			caller = (unsigned long)call->ret_addr;
	}
	return caller;
}

#else

static inline bool apmu_callers_swapped(void) { return false; }
static inline unsigned long apmu_true_caller(unsigned long caller, unsigned long fp)
{
	return caller;
}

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

#ifdef CONFIG_ARM64

static inline bool apmu_task_is_compat(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

/* Trees with the ILP32 patches have another name for compat_user_mode(). */
static inline bool apmu_user_is_32bit(const struct pt_regs *regs)
{
	return regs->pstate & PSR_MODE32_BIT;
}

static inline bool apmu_user_is_thumb(const struct pt_regs *regs)
{
	return regs->pstate & PSR_AA32_T_BIT;
}

static inline void apmu_user_regs_copy(u64 *to, const struct pt_regs *regs, unsigned int count)
{
	memcpy(to, &regs->user_regs, 8 * count);
}

/* An entry of the exception table: after a fault at @insn, go on at @fixup. */
#ifdef _ASM_EXTABLE_UACCESS_ERR
#define APMU_EXTABLE(insn, fixup) _ASM_EXTABLE_UACCESS_ERR(insn, fixup, wzr)
#else
#define APMU_EXTABLE(insn, fixup) _ASM_EXTABLE(insn, fixup)
#endif

#else

static inline bool apmu_task_is_compat(struct task_struct *task) { return false; }
static inline bool apmu_user_is_32bit(const struct pt_regs *regs) { return true; }
static inline bool apmu_user_is_thumb(const struct pt_regs *regs) { return thumb_mode(regs); }

static inline void apmu_user_regs_copy(u64 *to, const struct pt_regs *regs, unsigned int count)
{
	while (count--)
		to[count] = regs->uregs[count];
}

static inline struct task_struct *apmu_thread_task(struct thread_info *thread)
{
#ifdef CONFIG_THREAD_INFO_IN_TASK
	return container_of(thread, struct task_struct, thread_info);
#else
	return thread->task;
#endif
}

static inline void apmu_frame_start(struct stackframe *frame, struct pt_regs *regs,
				    struct task_struct *task)
{
	*frame = (struct stackframe){
		.fp = frame_pointer(regs), .sp = regs->ARM_sp,
		.lr = regs->ARM_lr, .pc = regs->ARM_pc,
	};
#if defined(CONFIG_KRETPROBES) && defined(APMU_HAVE_FRAME_TASK)
	frame->tsk = task;
#endif
}

/* The callback of walk_stackframe(), and what it returns to go on or to stop. */
#ifdef APMU_HAVE_WALK_BY_ADDRESS
#define APMU_WALK_RESULT	bool
#define APMU_WALK_PROTO		void *data, unsigned long pc
#define apmu_walk_on(more)	(more)
#else
#define APMU_WALK_RESULT	int
#define APMU_WALK_PROTO		struct stackframe *frame, void *data
#define apmu_walk_on(more)	(!(more))
#endif

#endif

/* The address of a Thumb function has its lowest bit set. */
#define APMU_CODE_BIT ((u64)IS_ENABLED(CONFIG_THUMB2_KERNEL))

static inline bool apmu_vma_is_vdso(const struct vm_area_struct *vma)
{
#if defined(CONFIG_ARM64) || defined(CONFIG_VDSO)
	return vma->vm_start == (unsigned long)vma->vm_mm->context.vdso;
#else
	return false;
#endif
}

static inline bool apmu_kernel_has_nmi(void)
{
#ifdef CONFIG_ARM64_PSEUDO_NMI
	return system_uses_irq_prio_masking();
#else
	return false;
#endif
}

#endif
