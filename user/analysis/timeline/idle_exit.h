/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a timer woke an idle CPU late. One wake-up cannot tell, as the counters stand
 * still either way. But an idle state is as slow to leave each time, and firmware
 * that takes the CPU now and then lets most sleeps of the same length end on time.
 */
#ifndef ANALYSIS_TIMELINE_IDLE_EXIT_H
#define ANALYSIS_TIMELINE_IDLE_EXIT_H

#include "analysis/timeline/incident.h"

#define IDLE_EXITS_KEPT	16
#define IDLE_MAX_STATES	10

/* One CPU's. Starts as zeroes. */
struct idle_exits {
	struct idle_wake recent[IDLE_EXITS_KEPT];
	size_t count;		/* ever */
	uint32_t telling_ns;	/* a shorter sleep that ends on time says nothing */
	uint64_t slowest_ns;	/* of those known to be the idle state's */
};

/* @wake has a @late_ns of 0 if it was on time. Returns what idle_exits_cause() does for it. */
enum cause idle_exits_add(struct idle_exits *exits, const struct model *model, uint32_t cpu,
			  struct idle_wake wake);

/* CAUSE_IDLE_EXIT or CAUSE_FIRMWARE; or CAUSE_UNKNOWN, until further wake-ups tell. */
enum cause idle_exits_cause(const struct idle_exits *exits, const struct model *model, uint32_t cpu,
			    struct idle_wake wake);

/* The enabled idle state of @cpu that is slowest to leave: its number, or -1 if none is slow. */
int idle_deepest_state(const struct model *model, uint32_t cpu);

/* The kernel's own figure; 0 for a state that is disabled or is not there. */
uint64_t idle_state_exit_ns(const struct model *model, uint32_t cpu, int state);

/* False only if the CPU is known to have stayed out of it of its own accord. */
bool idle_state_matters(const struct model *model, uint32_t cpu, int state);

#endif
