// SPDX-License-Identifier: GPL-2.0
/* Copies of the user stack, for unwinding on the PC. */
#include <linux/uaccess.h>

#include "compat.h"
#include "session.h"
#include "stack.h"

#define PIECE_BYTES		1024
#define NR_USER_REGS		33
#define NR_COMPAT_REGS		16

size_t apmu_stack_scratch_bytes(void)
{
	size_t copy = apmu_config.stack_copy_bytes;

	return 2 * (sizeof(struct apmu_rec_stack) + 8 * APMU_MAX_FRAMES) +
	       sizeof(struct apmu_rec_counts) +
	       sizeof(struct apmu_rec_user_regs) + 8 * NR_USER_REGS +
	       copy + sizeof(struct apmu_rec) * (copy / PIECE_BYTES + 2);
}

static u32 stack_copy_regs(struct apmu_rec_user_regs *rec, struct pt_regs *regs)
{
	bool compat = apmu_user_is_32bit(regs);
	u32 count = compat ? NR_COMPAT_REGS : NR_USER_REGS;

	apmu_rec_set(rec, APMU_REC_USER_REGS, sizeof(*rec) + 8 * count,
		     compat ? APMU_TASK_COMPAT : 0, 0);
	apmu_user_regs_copy(rec->regs, regs, count);
	if (compat)
		rec->regs[NR_COMPAT_REGS - 1] = instruction_pointer(regs);
	return sizeof(*rec) + 8 * count;
}

/* Pieces are aligned, so that none straddles the end of the stack's last page. */
static u32 stack_copy_bytes(void *at, unsigned long sp)
{
	u32 left = IS_ALIGNED(sp, 8) ? apmu_config.stack_copy_bytes : 0;
	u32 size = 0;

	while (left) {
		struct apmu_rec_user_bytes *rec = at + size;
		u32 bytes = min_t(u32, left, PIECE_BYTES - sp % PIECE_BYTES);

		if (copy_from_user_nofault(rec->bytes, (void __user *)sp, bytes))
			break;
		apmu_rec_set(rec, APMU_REC_USER_BYTES, sizeof(*rec) + bytes, 0, 0);
		size += sizeof(*rec) + bytes;
		sp += bytes;
		left -= bytes;
	}
	return size;
}

u32 apmu_stack_capture_sample(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	u32 size = apmu_stack_capture(lane, regs, now_ns);
	struct pt_regs *user;

	if (likely(!apmu_config.stack_copy_bytes))
		return size;
	user = apmu_stack_user_regs();
	if (!user)
		return size;
	size += stack_copy_regs(lane->scratch + size, user);
	return size + stack_copy_bytes(lane->scratch + size, user_stack_pointer(user));
}
