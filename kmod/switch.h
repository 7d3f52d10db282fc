/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: by tracepoint, thread notifier or perf's software counter, or inferred. */
#ifndef APMU_SWITCH_H
#define APMU_SWITCH_H

#include "lane.h"
#include "task.h"

void apmu_switch_choose(void);

/* After that: whether no hook is told which task comes next. */
bool apmu_switch_is_guessed(void);

int apmu_switch_start(void);
void apmu_switch_stop(void);
void apmu_switch_cpu_stop(void);

/* Gets every switch so far into the rings. */
void apmu_switch_flush(void);

void apmu_switch_noticed(struct apmu_lane *lane, u64 now_ns);

/*
 * Every hook calls this before it writes. Only the tracepoint names the next
 * task; without it, the hooks' own view of current has to.
 *
 * Context: as for apmu_ring_begin().
 */
static __always_inline void apmu_switch_notice(struct apmu_lane *lane, u64 now_ns)
{
	if (!lane->guessing)
		return;
	if (lane->seen_task != current || lane->seen_switches != apmu_task_switches(current))
		apmu_switch_noticed(lane, now_ns);
	lane->seen_ns = now_ns;
}

#endif
