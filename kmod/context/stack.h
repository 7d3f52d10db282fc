/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call stacks; the kernel need not have STACKTRACE. Each capture fills the
 * lane's scratch space with attachments and returns their size.
 * Context: as for apmu_ring_begin(), or an NMI.
 */
#ifndef APMU_STACK_H
#define APMU_STACK_H

#include "base/lane.h"

/* Another task's stack is read the slow, safe way. */
#define APMU_MAX_STOPPED_FRAMES 24

#define APMU_MAX_STACK_BYTES (sizeof(struct apmu_rec_stack) + 8 * APMU_MAX_FRAMES)

/* What the scratch space must hold, with a COUNTS record behind the stacks. */
#define APMU_SCRATCH_BYTES (2 * APMU_MAX_STACK_BYTES + sizeof(struct apmu_rec_counts))

/* The kernel and user stacks at @regs; with NULL, at the hook's caller. */
u32 apmu_stack_capture(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns);

u32 apmu_stack_capture_kernel(struct apmu_lane *lane, struct pt_regs *regs);

/* Puts the user stack in @rec, for apmu_stack_capture() and the next. */
u32 apmu_stack_walk_user(struct apmu_rec_stack *rec, struct task_struct *task,
			 struct pt_regs *regs, u32 space);

/* The user stack of @task at @regs. Its memory must be the current task's. */
u32 apmu_stack_capture_user(struct apmu_lane *lane, struct task_struct *task, struct pt_regs *regs,
			    u64 now_ns);

#define APMU_NR_USER_REGS	33
#define APMU_PIECE_BYTES	1024

/* How much of the current task's user stack to copy with a sample for @ring; or 0. */
u32 apmu_stack_copy_size(const struct apmu_ring *ring);

/* The most that such a copy takes in a ring. It is too large for the scratch space. */
static inline u32 apmu_stack_copy_room(u32 bytes)
{
	return bytes ? sizeof(struct apmu_rec_user_regs) + 8 * APMU_NR_USER_REGS + bytes +
		       sizeof(struct apmu_rec) * (bytes / APMU_PIECE_BYTES + 2) : 0;
}

/* Puts the user registers and the copy @at, and returns their size. */
u32 apmu_stack_copy(void *at, u32 bytes);

/* Lists up to @max frames of the kernel stack, with no lane or session; returns how many. */
unsigned int apmu_stack_list(struct pt_regs *regs, u64 *frames, unsigned int max);

/* The kernel stack of a task that is off its CPU. */
u32 apmu_stack_capture_stopped(struct apmu_lane *lane, struct task_struct *task);

/* Puts the user stack of a task that is off its CPU in @rec. Only where switches are inferred. */
u32 apmu_stack_walk_stopped_user(struct apmu_rec_stack *rec, struct task_struct *task,
				 struct mm_struct *mm, struct pt_regs *regs, u32 space);

#ifdef CONFIG_ARM
/* The registers that @task left its CPU with, as far as a stack walk needs them. */
void apmu_stack_saved_regs(struct task_struct *task, struct pt_regs *regs);
#endif

/* Where the current task entered the kernel, or NULL if it has no user side. */
static inline struct pt_regs *apmu_stack_user_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER)) &&
	       user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

#endif
