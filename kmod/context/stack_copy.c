// SPDX-License-Identifier: GPL-2.0
/* Copies of the user stack, for the reader to unwind. */
#include <linux/uaccess.h>

#include "base/config.h"
#include "compat/compat.h"
#include "context/ram.h"
#include "context/stack.h"

#define NR_COMPAT_REGS		16

/* A loader that is run as a program drops its own arguments, and starts the next one higher up. */
#define START_SLACK_BYTES	64

static unsigned long stack_copy_start(struct pt_regs *user)
{
	unsigned long sp = user_stack_pointer(user);

	return apmu_user_is_32bit(user) ? round_down(sp, 8) : sp;
}

u32 apmu_stack_copy_size(const struct apmu_ring *ring)
{
	struct pt_regs *user = apmu_stack_user_regs();
	u32 most = apmu_config.stack_copy_bytes;

	/* Copies of the reader's own stack would fill the ring as fast as it empties it. */
	if (!user || apmu_current_is_reader())
		return 0;
	if (!most && apmu_user_is_32bit(user) && apmu_ring_used(ring) < ring->mask / 4 * 3)
		most = min_t(u32, APMU_32BIT_STACK_COPY, (ring->mask + 1) / 8);
	/* Above where a program began lie its arguments and its environment, and no frames. */
	return min_t(unsigned long, most,
		     round_down(current->mm->start_stack, 8) + START_SLACK_BYTES - stack_copy_start(user));
}

static u32 stack_copy_regs(struct apmu_rec_user_regs *rec, struct pt_regs *regs)
{
	bool compat = apmu_user_is_32bit(regs);
	u32 count = compat ? NR_COMPAT_REGS : APMU_NR_USER_REGS;

	apmu_rec_set(rec, APMU_REC_USER_REGS, sizeof(*rec) + 8 * count,
		     compat ? APMU_TASK_COMPAT : 0, 0);
	apmu_user_regs_copy(rec->regs, regs, count);
	if (compat)
		rec->regs[NR_COMPAT_REGS - 1] = instruction_pointer(regs) | apmu_user_is_thumb(regs);
	return sizeof(*rec) + 8 * count;
}

#ifdef CONFIG_ARM64

#define BLOCK_BYTES 256

/*
 * The kernel's own copy takes twice the instructions, and IRQs are off. These
 * loads have only the task's own rights, so one that strays just faults.
 */
static __always_inline bool stack_read_blocks(void *to, const void __user *from, const void *end)
{
	unsigned long low, high;

	asm volatile("0:\n"
		     ".irp	at, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
		     "1:	ldtr	%2, [%1, #\\at * 16]\n"
		     "2:	ldtr	%3, [%1, #\\at * 16 + 8]\n"
		     "	stp	%2, %3, [%0], #16\n"
		     APMU_EXTABLE(1b, 3f)
		     APMU_EXTABLE(2b, 3f)
		     ".endr\n"
		     "	add	%1, %1, %5\n"
		     "	cmp	%0, %4\n"
		     "	b.lo	0b\n"
		     "3:\n"
		     : "+&r" (to), "+&r" (from), "=&r" (low), "=&r" (high)
		     : "r" (end), "I" (BLOCK_BYTES) : "cc", "memory");
	return to == end;
}

static __always_inline bool stack_read_words(void *to, const void __user *from, const void *end)
{
	unsigned long word;

	asm volatile("1:	ldtr	%2, [%1]\n"
		     "	str	%2, [%0], #8\n"
		     "	add	%1, %1, #8\n"
		     "	cmp	%0, %3\n"
		     "	b.lo	1b\n"
		     "2:\n"
		     APMU_EXTABLE(1b, 2b)
		     : "+&r" (to), "+&r" (from), "=&r" (word) : "r" (end) : "cc", "memory");
	return to == end;
}

static bool stack_read_piece(void *to, const void __user *from, size_t bytes)
{
	size_t odd = bytes % BLOCK_BYTES;
	const void *end = to + bytes;

	if (unlikely(odd)) {
		if (!stack_read_words(to, from, to + odd))
			return false;
		if (odd == bytes)
			return true;
		to += odd;
		from += odd;
	}
	return stack_read_blocks(to, from, end);
}

static void stack_read_begin(void)
{
	pagefault_disable();
	uaccess_ttbr0_enable();
}

static void stack_read_end(void)
{
	uaccess_ttbr0_disable();
	pagefault_enable();
}

#else

static bool stack_read_piece(void *to, const void __user *from, size_t bytes)
{
	return !copy_from_user_nofault(to, from, bytes);
}

static void stack_read_begin(void) {}
static void stack_read_end(void) {}

#endif

/* Pieces are aligned, so that none straddles the end of the stack's last page. */
static u32 stack_copy_bytes(void *at, unsigned long sp, u32 most)
{
	unsigned long end, page_end = sp, bytes = APMU_PIECE_BYTES - sp % APMU_PIECE_BYTES;
	struct apmu_rec_user_bytes *rec = at;

	if (!IS_ALIGNED(sp, 8) || sp >= TASK_SIZE)
		return 0;
	end = sp + min_t(unsigned long, most, TASK_SIZE - sp);
	stack_read_begin();
	for (;; sp += bytes, bytes = APMU_PIECE_BYTES) {
		if (unlikely(sp + bytes > page_end)) {
			if (sp == end || (sp == page_end && !apmu_user_is_ram(sp)))
				break;
			page_end = min(end, (sp & PAGE_MASK) + PAGE_SIZE);
			bytes = min(bytes, page_end - sp);
		}
		if (!stack_read_piece(rec->bytes, (void __user *)sp, bytes))
			break;
		apmu_rec_set(rec, APMU_REC_USER_BYTES, sizeof(*rec) + bytes, 0, 0);
		rec = (void *)rec->bytes + bytes;
	}
	stack_read_end();
	return (void *)rec - at;
}

u32 apmu_stack_copy(void *at, u32 bytes)
{
	struct pt_regs *user = task_pt_regs(current);
	u32 size = stack_copy_regs(at, user);

	return size + stack_copy_bytes(at + size, stack_copy_start(user), bytes);
}
