/* SPDX-License-Identifier: GPL-2.0 */
/* Structures that differ between kernels, each behind one name. features.mk sets the APMU_HAVE_*. */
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

#ifdef APMU_HAVE_BI_DISK
#define apmu_bio_disk(bio) ((bio)->bi_disk)
#else
#define apmu_bio_disk(bio) ((bio)->bi_bdev ? (bio)->bi_bdev->bd_disk : NULL)
#endif

#ifdef APMU_HAVE_TASK_REFCOUNT
#define apmu_task_references(task) refcount_read(&(task)->usage)
#else
#define apmu_task_references(task) atomic_read(&(task)->usage)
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

static inline u64 apmu_inode_mtime_ns(const struct inode *inode)
{
#ifdef APMU_HAVE_INODE_GET_MTIME
	struct timespec64 mtime = inode_get_mtime(inode);
#else
	typeof(inode->i_mtime) mtime = inode->i_mtime;
#endif

	return (u64)mtime.tv_sec * NSEC_PER_SEC + mtime.tv_nsec;
}

/* A dentry's place in its inode's list. */
#ifdef APMU_HAVE_DENTRY_UNION
#define APMU_DENTRY_ALIAS offsetof(struct dentry, d_u.d_alias)
#else
#define APMU_DENTRY_ALIAS offsetof(struct dentry, d_alias)
#endif

/* Where the task is, in a waiter for a page. Either kind begins with the page's address. */
#ifdef APMU_HAVE_PAGE_WAITERS
#define APMU_PAGE_WAITER_TASK (3 * sizeof(long))
#else
#define APMU_PAGE_WAITER_TASK offsetof(struct wait_bit_queue, wait.private)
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

/* Whether interrupts between CPUs have descriptors, and so can be hooked. */
#ifdef APMU_HAVE_IPI_IRQS
#define APMU_IPIS_ARE_IRQS true
#else
#define APMU_IPIS_ARE_IRQS false
#endif

#ifdef APMU_HAVE_IRQSTAT
#define apmu_desc_count(desc, cpu) READ_ONCE(per_cpu_ptr((desc)->kstat_irqs, cpu)->cnt)
#define apmu_desc_count_here(desc) (raw_cpu_ptr((desc)->kstat_irqs)->cnt)
#else
#define apmu_desc_count(desc, cpu) READ_ONCE(*per_cpu_ptr((desc)->kstat_irqs, cpu))
#define apmu_desc_count_here(desc) (*raw_cpu_ptr((desc)->kstat_irqs))
#endif

/* IRQTF_RUNTHREAD: private to kernel/irq, and bit 0 since threads came in. */
#define APMU_IRQTF_RUNTHREAD	0

#ifdef CONFIG_ARM64

#define APMU_PSR_THUMB BIT(5)

/* Trees with the ILP32 patches have another name for is_compat_thread(). */
static inline bool apmu_task_is_compat(struct task_struct *task)
{
	return IS_ENABLED(CONFIG_COMPAT) && test_ti_thread_flag(task_thread_info(task), TIF_32BIT);
}

/* And for compat_user_mode(). */
static inline bool apmu_user_is_32bit(const struct pt_regs *regs)
{
	return regs->pstate & PSR_MODE32_BIT;
}

static inline bool apmu_user_is_thumb(const struct pt_regs *regs)
{
	return regs->pstate & APMU_PSR_THUMB;
}

static inline void apmu_user_regs_copy(u64 *to, const struct pt_regs *regs, unsigned int count)
{
	memcpy(to, &regs->user_regs, 8 * count);
}

/* An entry of the exception table: after a fault at @insn, go on at @fixup. */
#ifdef _ASM_EXTABLE_UACCESS_ERR
#define APMU_EXTABLE(insn, fixup) _ASM_EXTABLE_UACCESS_ERR(insn, fixup, wzr)
#elif defined(_ASM_EXTABLE)
#define APMU_EXTABLE(insn, fixup) _ASM_EXTABLE(insn, fixup)
#else
#define APMU_EXTABLE(insn, fixup) \
	".pushsection __ex_table, \"a\"\n.align 3\n.quad " #insn ", " #fixup "\n.popsection\n"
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

/* Whether a kworker with nothing to do has a state of its own. */
#ifdef APMU_HAVE_IDLE_WORKERS
#define APMU_WORKERS_IDLE true
#else
#define APMU_WORKERS_IDLE false
#endif

static inline bool apmu_kernel_has_nmi(void)
{
#ifdef CONFIG_ARM64_PSEUDO_NMI
	return system_uses_irq_prio_masking();
#else
	return false;
#endif
}

#endif
