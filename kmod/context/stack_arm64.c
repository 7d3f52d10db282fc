// SPDX-License-Identifier: GPL-2.0
/* Stacks on arm64, by frame records. */
#include <linux/module.h>
#include <linux/uaccess.h>

#include "base/config.h"
#include "context/ram.h"
#include "context/stack.h"
#include "context/task.h"

/* Beside a copy of the stack, which is unwound later and is long with IRQs off. */
#define FRAMES_BESIDE_COPY 16U

/* Enough to get out of the C library, and to tell one sleep from another. */
#define FRAMES_OF_STOPPED_USER 12U

/* Go keeps the first half of a frame record under the stack pointer. */
#define GO_FRAME_BELOW_SP 8

#define NO_PAGE 1
#define NO_WORD 1	/* neither a frame nor an instruction is at an odd address */

/* An AArch64 frame record, which the frame pointer points at. */
struct stack_frame {
	unsigned long next;
	unsigned long caller;
};

struct stack_walk {
	struct apmu_rec_stack *rec;
	u64 *frames;
	unsigned int depth, max;
	u16 flags;
};

/* Without the signature that pointer authentication may have put in the top bits. */
static __always_inline unsigned long stack_kernel_address(unsigned long address)
{
	return address | GENMASK_ULL(63, VA_BITS_MIN);
}

static __always_inline unsigned long stack_user_address(unsigned long address)
{
	return address & GENMASK_ULL(VA_BITS_MIN - 1, 0);
}

static __always_inline struct stack_walk stack_begin(struct apmu_rec_stack *rec, u16 flags)
{
	return (struct stack_walk){ rec, rec->frames, 0, apmu_config.max_frames, flags };
}

static u32 stack_finish(struct stack_walk *walk, struct task_struct *task, u32 space, u64 link)
{
	u32 size = sizeof(*walk->rec) + 8 * walk->depth;

	apmu_rec_set(walk->rec, APMU_REC_STACK, size, walk->flags, 0);
	walk->rec->task = apmu_task_field(task);
	walk->rec->space = space;
	walk->rec->link = link;
	return size;
}

static bool stack_holds(unsigned long base, unsigned long fp)
{
	return fp - base <= THREAD_SIZE - sizeof(struct stack_frame) && IS_ALIGNED(fp, 8);
}

/* A mapped stack is aligned, and its neighbour may be a device's registers. */
static bool stack_above(unsigned long here, unsigned long fp)
{
	return fp >= here &&
	       stack_holds(IS_ENABLED(CONFIG_VMAP_STACK) ? round_down(here, THREAD_SIZE) : here,
			   fp);
}

static __always_inline struct stack_frame stack_frame_at(unsigned long fp)
{
	return (struct stack_frame){
		READ_ONCE_NOCHECK(((struct stack_frame *)fp)->next),
		READ_ONCE_NOCHECK(((struct stack_frame *)fp)->caller),
	};
}

/* For RAM that may have been unmapped, in which case it returns false. */
static __always_inline bool stack_frame_peek(struct stack_frame *frame, unsigned long fp)
{
	frame->next = apmu_ram_load(fp, NO_WORD);
	frame->caller = apmu_ram_load(fp + sizeof(long), NO_WORD);
	return frame->next != NO_WORD && frame->caller != NO_WORD;
}

/* For a stack whose bounds are a guess, or which may have been freed. @page is the last found in RAM. */
static bool stack_read_frame(struct stack_frame *frame, unsigned long fp, unsigned long *page)
{
	unsigned long last = (fp + sizeof(long)) & PAGE_MASK;

	if ((fp & PAGE_MASK) != *page && !apmu_kernel_is_ram(fp))
		return false;
	if (last != (fp & PAGE_MASK) && !apmu_kernel_is_ram(last))
		return false;
	*page = last;
	return stack_frame_peek(frame, fp);
}

/* Whether @fp is aligned, and from @floor to @top. @floor may be beyond @top. */
static __always_inline bool stack_frame_fits(unsigned long fp, unsigned long floor,
					     unsigned long top)
{
	return fp >= floor && fp <= top && IS_ALIGNED(fp, 8);
}

/* The bulk of a walk: what lies on the task's stack, from @floor to @top. */
static void stack_walk_task(struct stack_walk *walk, unsigned long fp, unsigned long floor,
			    unsigned long top)
{
	u64 *to = walk->frames + walk->depth, *end = walk->frames + walk->max;

	while (stack_frame_fits(fp, floor, top)) {
		struct stack_frame frame = stack_frame_at(fp);

		if (!(frame.caller & BIT_ULL(55))) {
			fp = 0;
			break;
		}
		if (to == end)
			break;
		*to++ = stack_kernel_address(frame.caller);
		floor = fp + 1;
		fp = frame.next;
	}
	walk->depth = to - walk->frames;
	if (fp & BIT_ULL(55))
		walk->flags |= APMU_STACK_CUT;
}

/*
 * The chain may start on the IRQ stack, whose bounds are private. We are on it
 * ourselves then, so those frames lie a little above our own.
 */
static void stack_walk_kernel(struct stack_walk *walk, unsigned long fp)
{
	unsigned long task_stack = (unsigned long)task_stack_page(current);
	unsigned long here = current_stack_pointer, last = 0, page = NO_PAGE;
	struct stack_frame frame;

	for (; fp; last = fp, fp = frame.next) {
		bool on_task_stack = stack_holds(task_stack, fp);

		if (fp <= last && on_task_stack == stack_holds(task_stack, last))
			goto cut;
		if (on_task_stack && walk->depth && !apmu_callers_swapped()) {
			stack_walk_task(walk, fp, fp, task_stack + THREAD_SIZE - sizeof(frame));
			return;
		}
		if (on_task_stack)
			frame = stack_frame_at(fp);
		else if (stack_holds(task_stack, last) || !stack_above(here, fp) ||
			 !stack_read_frame(&frame, fp, &page))
			goto cut;
		/* The outermost record is empty, or on older kernels leads to user space. */
		if (!(frame.caller & BIT_ULL(55)))
			return;
		frame.caller = stack_kernel_address(apmu_true_caller(frame.caller, frame.next));
		if (!walk->depth && within_module(frame.caller, THIS_MODULE))
			continue;
		/* On older kernels the IRQ stack's last record holds the task's stack pointer. */
		if (stack_holds(task_stack, frame.caller))
			continue;
		if (walk->depth == walk->max)
			goto cut;
		walk->frames[walk->depth++] = frame.caller;
	}
	return;
cut:
	walk->flags |= APMU_STACK_CUT;
}

u32 apmu_stack_capture_kernel(struct apmu_lane *lane, struct pt_regs *regs)
{
	struct stack_walk walk = stack_begin(lane->scratch, 0);

	if (!regs) {
		stack_walk_kernel(&walk, (unsigned long)__builtin_frame_address(0));
		return walk.depth ? stack_finish(&walk, current, 0, 0) : 0;
	}
	walk.frames[walk.depth++] = regs->pc;
	stack_walk_kernel(&walk, regs->regs[29]);
	return stack_finish(&walk, current, 0,
			    regs->regs[30] & BIT_ULL(55) ? stack_kernel_address(regs->regs[30]) :
							   0);
}

unsigned int apmu_stack_list(struct pt_regs *regs, u64 *frames, unsigned int max)
{
	struct stack_walk walk = { .frames = frames, .max = max };

	if (regs)
		frames[walk.depth++] = regs->pc;
	stack_walk_kernel(&walk, regs ? regs->regs[29] : (unsigned long)__builtin_frame_address(0));
	return walk.depth;
}

u32 apmu_stack_capture_stopped(struct apmu_lane *lane, struct task_struct *task)
{
	unsigned long base = (unsigned long)task_stack_page(task);
	unsigned long fp = thread_saved_fp(task), page = NO_PAGE;
	struct stack_walk walk = stack_begin(lane->scratch, 0);
	struct stack_frame frame;

	if (!base || apmu_task_on_cpu(task))
		return 0;
	walk.frames[walk.depth++] = stack_kernel_address(thread_saved_pc(task));
	/* The task may run, or exit and lose its stack, at any moment. */
	while (stack_holds(base, fp)) {
		bool read = stack_read_frame(&frame, fp, &page);

		if (read && !(frame.caller & BIT_ULL(55)))
			break;
		if (!read || walk.depth == APMU_MAX_STOPPED_FRAMES) {
			walk.flags |= APMU_STACK_CUT;
			break;
		}
		walk.frames[walk.depth++] = stack_kernel_address(frame.caller);
		if (frame.next <= fp)
			break;
		fp = frame.next;
	}
	return stack_finish(&walk, task, 0, 0);
}

/*
 * get_user() checks the range and opens user access for each word, which is four
 * times the work of the walk. These loads have only the task's own rights.
 * Moves @fp on and returns the caller; after a fault, leaves it and returns 0.
 */
static __always_inline unsigned long stack_user_step(unsigned long *fp)
{
	unsigned long caller;

	asm volatile("	mov	%1, xzr\n"
		     "1:	ldtr	%1, [%0, #8]\n"
		     "2:	ldtr	%0, [%0]\n"
		     "3:\n"
		     APMU_EXTABLE(1b, 3b)
		     APMU_EXTABLE(2b, 3b)
		     : "+r" (*fp), "=&r" (caller));
	return caller;
}

/* The last place for a frame in the RAM that begins at @fp's page; 0 if @fp is not in RAM. */
static __always_inline unsigned long stack_user_top(unsigned long fp)
{
	const unsigned long top = (fp & PAGE_MASK) + PAGE_SIZE - sizeof(struct stack_frame);

	if (fp >= TASK_SIZE_64 || !apmu_user_is_ram(fp))
		return 0;
	return fp <= top ? top : apmu_user_is_ram(fp + 8) ? fp : 0;
}

/* Frames must be aligned, rising and in user space, so no chain can loop. */
static __always_inline bool stack_walk_user(struct stack_walk *walk, unsigned long fp,
					    unsigned long floor)
{
	u64 *to = walk->frames + walk->depth, *end = walk->frames + walk->max;
	unsigned long top, caller;
	bool whole;

	/* A frame pointer of 0, which ends a chain, must never fit. */
	floor = floor ?: 1;
	uaccess_ttbr0_enable();
	while (fp >= floor && IS_ALIGNED(fp, 8) && (top = stack_user_top(fp))) {
		do {
			floor = fp + sizeof(struct stack_frame);
			caller = stack_user_step(&fp);
			if (unlikely(!caller || to == end)) {
				whole = !caller && fp + sizeof(struct stack_frame) != floor;
				goto out;
			}
			*to++ = stack_user_address(caller);
		} while (stack_frame_fits(fp, floor, top));
	}
	whole = !fp;
out:
	uaccess_ttbr0_disable();
	walk->depth = to - walk->frames;
	return whole;
}

u32 apmu_stack_walk_user(struct apmu_rec_stack *rec, struct task_struct *task,
			 struct pt_regs *regs, u32 space)
{
	struct stack_walk walk = stack_begin(rec, APMU_STACK_USER);
	bool whole = false;

	if (apmu_config.stack_copy_bytes)
		walk.max = min(walk.max, FRAMES_BESIDE_COPY);
	walk.frames[walk.depth++] = regs->pc;
	/* 32-bit code has no frame layout, and no link register, that can be trusted. */
	if (!apmu_user_is_32bit(regs)) {
		pagefault_disable();
		whole = stack_walk_user(&walk, regs->regs[29], regs->sp - GO_FRAME_BELOW_SP);
		pagefault_enable();
	}
	if (!whole)
		walk.flags |= APMU_STACK_CUT;
	return stack_finish(&walk, task, space,
			    apmu_user_is_32bit(regs) ? 0 : stack_user_address(regs->regs[30]));
}

#ifndef CONFIG_PERF_EVENTS
u32 apmu_stack_walk_stopped_user(struct apmu_rec_stack *rec, struct task_struct *task,
				 struct mm_struct *mm, struct pt_regs *regs, u32 space)
{
	struct stack_walk walk = stack_begin(rec, APMU_STACK_USER);
	bool compat = apmu_user_is_32bit(regs);
	unsigned long fp = regs->regs[29], floor = regs->sp - GO_FRAME_BELOW_SP ?: 1, page = NO_PAGE;
	struct stack_frame frame;
	const void *view = NULL, *entry;

	walk.frames[walk.depth++] = regs->pc;
	while (!compat && fp >= floor && IS_ALIGNED(fp, sizeof(frame)) &&
	       walk.depth < FRAMES_OF_STOPPED_USER) {
		if (page != (fp & PAGE_MASK)) {
			page = fp & PAGE_MASK;
			view = apmu_mm_translate(mm, page, &entry);
		}
		if (!view || !stack_frame_peek(&frame, (unsigned long)view + offset_in_page(fp)))
			break;
		if (frame.caller)
			walk.frames[walk.depth++] = stack_user_address(frame.caller);
		floor = fp + sizeof(frame);
		fp = frame.caller ? frame.next : 0;
	}
	if (fp || compat)
		walk.flags |= APMU_STACK_CUT;
	return stack_finish(&walk, task, space, compat ? 0 : stack_user_address(regs->regs[30]));
}
#endif
