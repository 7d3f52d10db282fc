/* SPDX-License-Identifier: GPL-2.0 */
/* Each task's time on a CPU, its switches, and its waits for a CPU. */
#ifndef ANALYSIS_STATS_SCHED_STATS_H
#define ANALYSIS_STATS_SCHED_STATS_H

#include "model/model.h"

struct sched_row {
	struct { int32_t tid, pid; } key;
	const char *comm;
	int32_t prio;
	uint64_t run_ns;
	uint64_t error_ns;	/* of it, where switches are inferred */
	uint64_t switches;	/* off a CPU; where inferred, the missed ones too */
	uint64_t preempted;
	uint64_t wakes;
	uint64_t delays;	/* after a wake-up, or after being preempted */
	uint64_t delay_ns, max_delay_ns, max_delay_at_ns;

	uint64_t ready_ns, left_ns, waited_ns, last_delay_ns;
	uint32_t sleeps;	/* at its last sighting, where switches are inferred */
	bool woken, delayed;
};

/* One stay of a task on a CPU, at its end. */
struct stay {
	const struct sched_row *task;
	uint32_t cpu;
	uint64_t end_ns, run_ns;
	uint64_t waited_ns;	/* off a CPU before it; 0 if unknown */
	uint64_t delay_ns;	/* of that, awake; if @delayed */
	bool delayed;
	uint64_t error_ns;	/* of @end_ns, where the switch is inferred */
	char state;		/* that it was left in; '?' if inferred */
};

struct sched_stats {
	struct dict rows;	/* the idle tasks share one */
	struct { struct sched_row *task; uint64_t since_ns, charged_ns; } cpus[APMU_MAX_CPUS];
	int64_t from_idle_ns;
};

void sched_stats_init(struct sched_stats *stats);
void sched_stats_free(struct sched_stats *stats);

/* Returns true and fills in @stay if the event ends one. */
bool sched_stats_add(struct sched_stats *stats, struct model *model, const struct event *event,
		     struct stay *stay);

/* Counts the time up to the end, and sorts by run time or by worst delay. */
void sched_stats_finish(struct sched_stats *stats, const struct model *model, bool by_delay);

#endif
