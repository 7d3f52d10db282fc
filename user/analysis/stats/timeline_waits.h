/* SPDX-License-Identifier: GPL-2.0 */
/* The marks of a task's time off the CPUs: blocked, woken, runnable. For timeline_marks.c. */
#ifndef ANALYSIS_STATS_TIMELINE_WAITS_H
#define ANALYSIS_STATS_TIMELINE_WAITS_H

#include "analysis/stats/timeline_marks.h"

void timeline_waits_begin(struct timeline *timeline);

/* @event shows that @tid left its CPU, or got it, at @time_ns. */
void timeline_waits_leave(struct timeline *timeline, const struct event *event, int32_t tid,
			  uint64_t time_ns);
void timeline_waits_arrive(struct timeline *timeline, const struct event *event, int32_t tid,
			   uint64_t time_ns);

/* Takes wake-ups, and looks at tasks that are off their CPUs. */
void timeline_waits_add(struct timeline *timeline, const struct event *event);

/* 0 unless @tid has been woken, and has not run yet. */
uint64_t timeline_woken_ns(const struct timeline *timeline, int32_t tid);

/* Ends every wait, and forgets every task. */
void timeline_waits_end(struct timeline *timeline, uint64_t time_ns);

#endif
