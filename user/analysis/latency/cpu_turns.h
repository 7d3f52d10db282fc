/* SPDX-License-Identifier: GPL-2.0 */
/* Who has had one CPU lately, for the delays that show only once they are over. */
#ifndef ANALYSIS_LATENCY_CPU_TURNS_H
#define ANALYSIS_LATENCY_CPU_TURNS_H

#include "analysis/latency/incident.h"

#define TURNS_KEPT 32

struct turn {
	struct actor task;
	uint64_t start_ns;
	uint64_t end_ns;	/* the earliest that it may be; UINT64_MAX while it lasts */
	struct callers stack;	/* of its latest sample */
};

/* Starts as zeroes. */
struct turns {
	struct turn recent[TURNS_KEPT];
	size_t count;		/* ever */

	/* The real-time task that has had more of the CPU than all others, and by how much. */
	struct actor hog;
	uint64_t lead_ns;
};

/* @task got the CPU at some time in the @window_ns up to @now_ns. */
void turns_begin(struct turns *turns, const struct actor *task, uint64_t now_ns,
		 uint64_t window_ns);

/* A sample of the task whose turn it is. */
void turns_sample(struct turns *turns, struct model *model, const struct event *event);

/* When @tid last had the CPU: 0 if not lately, and UINT64_MAX if it has it now. */
uint64_t turns_ran_until(const struct turns *turns, int32_t tid);

/* What one task had of a stretch of time. */
struct turn_share {
	uint64_t ns;
	const struct turn *longest;	/* NULL if it had none */
};

struct turn_share turns_share(const struct turns *turns, int32_t tid, uint64_t from_ns,
			      uint64_t to_ns);

/* The largest share among the tasks that outrank @task. */
struct turn_share turns_rival(const struct turns *turns, const struct actor *task, uint64_t from_ns,
			      uint64_t to_ns);

/* The task that can have used up the real-time budget; NULL if none has run enough. */
const struct actor *turns_hog(const struct turns *turns);

void turns_mark_names(const struct turns *turns, struct names *names);

#endif
