// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks on 32-bit ARM. The kernel's own unwinder, which every configuration
 * has, makes the steps. It can go astray in a prologue, so a frame is believed
 * only if it lies on the stack and returns to just after a call.
 */
#include <linux/module.h>
#include <linux/uaccess.h>

#include <asm/opcodes.h>
#include <asm/stacktrace.h>

#include "base/config.h"
#include "context/stack.h"
#include "context/task.h"

/* What the entry code may keep between the saved registers and the first frame. */
#define ENTRY_BYTES 16

struct stack_unwind {
	struct stackframe frame;
	struct task_struct *task;
	u64 *frames;
	unsigned int depth, max;
	unsigned int steps;
	bool from_here;		/* our own frames come first, and are left out */
	bool whole;
};

static bool stack_follows_call(unsigned long address)
{
	union { u32 arm; u16 thumb[2]; } code;
	u32 word;

	/* Devices are mapped above this range, and a read may disturb one. */
	if (address < MODULES_VADDR + sizeof(code) || address >= (unsigned long)high_memory ||
	    copy_from_kernel_nofault(&code, (void *)address - sizeof(code), sizeof(code)))
		return false;
	/* BL or BLX with an offset, else BLX with a register. */
	if (IS_ENABLED(CONFIG_THUMB2_KERNEL)) {
		word = __mem_to_opcode_thumb16(code.thumb[0]) << 16 |
		       __mem_to_opcode_thumb16(code.thumb[1]);
		return (word & 0xf800c000) == 0xf000c000 || (word & 0xff87) == 0x4780;
	}
	word = __mem_to_opcode_arm(code.arm);
	return (word & 0x0f000000) == 0x0b000000 || (word & 0x0ffffff0) == 0x012fff30;
}

/* The walk may start on the IRQ stack, and we are on that ourselves then. */
static bool stack_holds(const struct stack_unwind *unwind, unsigned long sp)
{
	return sp - (unsigned long)task_stack_page(unwind->task) < THREAD_SIZE ||
	       sp - (current_stack_pointer & -THREAD_SIZE) < THREAD_SIZE;
}

static bool stack_step(struct stack_unwind *unwind)
{
	unsigned long pc = unwind->frame.pc & ~1UL, sp = unwind->frame.sp;

	unwind->whole = (unsigned long)task_pt_regs(unwind->task) - sp <= ENTRY_BYTES;
	if (unwind->steps++ && (!stack_holds(unwind, sp) || !stack_follows_call(pc)))
		return false;
	if (unwind->from_here && !unwind->depth && within_module(pc, THIS_MODULE))
		return unwind->steps < APMU_MAX_FRAMES;
	if (unwind->depth == unwind->max)
		return false;
	unwind->frames[unwind->depth++] = pc;
	return !unwind->whole && stack_holds(unwind, sp);
}

static APMU_WALK_RESULT stack_walker(APMU_WALK_PROTO)
{
	return apmu_walk_on(stack_step(data));
}

/* With no @regs, from the caller of the module. */
static noinline void stack_unwind(struct stack_unwind *unwind, struct pt_regs *regs)
{
	struct pt_regs here;

	if (!regs) {
		unwind->from_here = true;
		regs = &here;
		frame_pointer(regs) = (unsigned long)__builtin_frame_address(0);
		regs->ARM_sp = current_stack_pointer;
		regs->ARM_lr = 0;
		asm volatile("mov %0, pc" : "=r" (regs->ARM_pc));
	}
	apmu_frame_start(&unwind->frame, regs, unwind->task);
	walk_stackframe(&unwind->frame, stack_walker, unwind);
	/* No tail call: the walk begins in this frame. */
	barrier();
}

static u32 stack_finish(struct apmu_rec_stack *rec, struct task_struct *task, unsigned int depth,
			u16 flags, u32 space)
{
	u32 size = sizeof(*rec) + 8 * depth;

	apmu_rec_set(rec, APMU_REC_STACK, size, flags, 0);
	rec->task = apmu_task_field(task);
	rec->space = space;
	rec->link = 0;
	return depth ? size : 0;
}

static u32 stack_capture_kernel(struct apmu_rec_stack *rec, struct task_struct *task,
				struct pt_regs *regs, unsigned int max)
{
	struct stack_unwind unwind = { .task = task, .frames = rec->frames, .max = max };

	stack_unwind(&unwind, regs);
	return stack_finish(rec, task, unwind.depth, unwind.whole ? 0 : APMU_STACK_CUT, 0);
}

u32 apmu_stack_capture_kernel(struct apmu_lane *lane, struct pt_regs *regs)
{
	return stack_capture_kernel(lane->scratch, current, regs, apmu_config.max_frames);
}

unsigned int apmu_stack_list(struct pt_regs *regs, u64 *frames, unsigned int max)
{
	struct stack_unwind unwind = { .task = current, .frames = frames, .max = max };

	stack_unwind(&unwind, regs);
	return unwind.depth;
}

void apmu_stack_saved_regs(struct task_struct *task, struct pt_regs *regs)
{
	*regs = (struct pt_regs){};
	regs->ARM_cpsr = SVC_MODE;
	regs->ARM_pc = thread_saved_pc(task);
	regs->ARM_sp = thread_saved_sp(task);
	frame_pointer(regs) = thread_saved_fp(task);
}

/* If the task runs and exits meanwhile, its stack stays mapped while our IRQs are off. */
u32 apmu_stack_capture_stopped(struct apmu_lane *lane, struct task_struct *task)
{
	struct pt_regs regs;

	if (!task_stack_page(task) || apmu_task_on_cpu(task))
		return 0;
	apmu_stack_saved_regs(task, &regs);
	return stack_capture_kernel(lane->scratch, task, &regs, APMU_MAX_STOPPED_FRAMES);
}

/*
 * ARM and Thumb code lay out their frames in several ways, or not at all, and
 * a function that returns by popping the PC leaves a stale link register. So
 * only the PC is certain.
 */
u32 apmu_stack_walk_user(struct apmu_rec_stack *rec, struct task_struct *task,
			 struct pt_regs *regs, u32 space)
{
	rec->frames[0] = instruction_pointer(regs);
	return stack_finish(rec, task, 1, APMU_STACK_USER | APMU_STACK_CUT, space);
}
