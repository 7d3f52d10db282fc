/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What user addresses mean. A process may be gone before the reader could open
 * /proc, and a bare kernel has no hook on mmap or exec. So a hook that meets an
 * address space which is new or has changed pins it, a worker lists its
 * executable mappings and pins their files, and the reader collects those.
 */
#ifndef APMU_MAPS_H
#define APMU_MAPS_H

#include "base/lane.h"
#include "context/task.h"

/* For a lane, which kfree()s it after apmu_maps_stop(). */
struct apmu_space_cache *apmu_maps_cache_new(void);

u32 apmu_maps_space_slowly(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns);

#define APMU_MAPS_CHECKED 8

/* A mapping that has been found to be the one listed. */
struct apmu_maps_range {
	unsigned long start, size;
};

static __always_inline bool apmu_maps_hold_pc(const struct apmu_maps_range *checked,
					      struct pt_regs *regs)
{
	const struct apmu_maps_range *range = checked;

	while (unlikely(instruction_pointer(regs) - range->start >= range->size))
		if (++range == checked + APMU_MAPS_CHECKED)
			return false;
	return true;
}

/* New code, from exec or mmap, moves one of these before it can run. */
static __always_inline u64 apmu_maps_stamp(const struct task_struct *task)
{
	return task->min_flt + task->maj_flt + ((u64)task->mm->exec_vm << 32);
}

static __always_inline bool apmu_maps_are_known(const struct apmu_lane *lane,
						const struct task_struct *task, struct pt_regs *regs)
{
	return lane->mapped.key == apmu_task_key(task) && lane->mapped.stamp == apmu_maps_stamp(task) &&
	       (!regs || apmu_maps_hold_pc(lane->mapped.checked, regs));
}

/*
 * Returns the current task's space, having seen to its maps. @regs, if given,
 * are user registers that this hard IRQ or NMI interrupted or skidded past.
 * Context: as for apmu_ring_begin(), or an NMI.
 */
static __always_inline u32 apmu_maps_space(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	if (likely(apmu_maps_are_known(lane, current, regs)))
		return lane->mapped.space;
	return apmu_maps_space_slowly(lane, regs, now_ns);
}

/* The same for any task; 0 if it has no memory left. */
u32 apmu_maps_space_of(struct apmu_lane *lane, struct task_struct *task, u64 now_ns);

/* Context: any CPU. */
void apmu_maps_forget(struct apmu_lane *lane);

/* Has the worker let go of every address space that is pinned now. */
void apmu_maps_kick(void);

void apmu_maps_sync(enum apmu_reader reader, struct apmu_sync *sync);
bool apmu_maps_pending(enum apmu_reader reader);
int apmu_maps_next(enum apmu_reader reader, struct apmu_map *map);
int apmu_maps_open(enum apmu_reader reader);

/* Context: its lanes are equipped; and at the stop still there, with no hook writing to them. */
void apmu_maps_start(enum apmu_reader reader);
void apmu_maps_stop(enum apmu_reader reader);

/* Frees what it has not collected. */
void apmu_maps_release(enum apmu_reader reader);
void apmu_maps_exit(void);

#endif
