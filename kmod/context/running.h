/* SPDX-License-Identifier: GPL-2.0 */
/* Who is running: the records of a switch, whether a hook saw it or it is inferred. */
#ifndef APMU_RUNNING_H
#define APMU_RUNNING_H

#include "base/lane.h"
#include "context/task.h"

/* Context: as for apmu_ring_begin(). */
void apmu_running_switch(struct apmu_lane *lane, u64 now_ns, u16 arg, u32 prev, u32 next,
			 u32 attached);

void apmu_running_noticed(struct apmu_lane *lane, u64 now_ns);

/*
 * Every hook calls this before it writes. Only the tracepoint names the next
 * task; without it, the hooks' own view of current has to.
 *
 * Context: as for apmu_ring_begin().
 */
void apmu_running_notice(struct apmu_lane *lane, u64 now_ns);

static __always_inline bool apmu_running_is_news(const struct apmu_lane *lane)
{
	return lane->seen_task != current || lane->seen_switches != apmu_task_switches(current);
}

static __always_inline void apmu_running_notice_inline(struct apmu_lane *lane, u64 now_ns)
{
	if (!lane->guessing)
		return;
	if (apmu_running_is_news(lane))
		apmu_running_noticed(lane, now_ns);
	lane->seen_ns = now_ns;
}

#endif
