// SPDX-License-Identifier: GPL-2.0
/* Which stacks a record gets. stack_arm64.c and stack_arm.c walk them. */
#include "context/maps.h"
#include "context/stack.h"

u32 apmu_stack_capture_user(struct apmu_lane *lane, struct task_struct *task, struct pt_regs *regs,
			    u64 now_ns)
{
	return apmu_stack_walk_user(lane->scratch, task, regs,
				    apmu_maps_space_of(lane, task, now_ns));
}

u32 apmu_stack_capture(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	struct pt_regs *user = apmu_stack_user_regs();
	u32 size = 0;

	if (!regs || !user_mode(regs))
		size = apmu_stack_capture_kernel(lane, regs);
	if (user)
		size += apmu_stack_walk_user(lane->scratch + size, current, user,
					     apmu_maps_space(lane, NULL, now_ns));
	return size;
}
