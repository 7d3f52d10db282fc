/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Explains a stretch of time: along a task's timeline, across each edge to whoever
 * it waited for, and down to what their CPUs were doing. Each call adds parts to
 * the incident that come to just that time.
 */
#ifndef ANALYSIS_TIMELINE_WALK_H
#define ANALYSIS_TIMELINE_WALK_H

#include "analysis/timeline/timelines.h"

struct walk {
	struct timelines *timelines;
	struct incident *incident;
	int32_t first_tid;	/* the response began in this task, or it is 0 */
	uint64_t item_ns;	/* when the first task began the work item that is its job; or 0 */
};

void walk_task(const struct walk *walk, const struct task_timeline *task, uint64_t from_ns,
	       uint64_t to_ns);

/* For a response that has come as far as a handler, a softirq or a queue. */
void walk_edge(const struct walk *walk, const struct edge *edge, uint64_t from_ns, uint64_t to_ns);

/* As if @task had wanted @cpu throughout. */
void walk_cpu(const struct walk *walk, const struct task_timeline *task, uint32_t cpu,
	      uint64_t from_ns, uint64_t to_ns);

/* Gives each handler that stood in the way its function, if that is known. */
void incident_name_handlers(struct incident *incident, struct model *model);

/* The rest is shared by walk.c and walk_cpu.c. */

/* Whose time is being explained, and on whose account. */
struct hop {
	const struct hop *up;	/* the one who waits for it */
	unsigned int depth;
	struct actor who;
	uint64_t edge_ns;	/* when it woke the one who waits, or began the item; or 0 */
	enum phase phase;
	uint32_t cpu;		/* plus 1; 0 if it is on none */
	bool asked;		/* in the midst of another's job, and not on the way to the victim */
	bool queued;		/* the one waited for is a work item behind this worker's */
	bool softirq;
	bool guessed;
	const char *disk;	/* it is the task that does this disk's I/O */
	enum apmu_lock_kind lock;
	uint32_t lock_id;
	struct actor waiter, holder;
	bool holder_guessed;
};

void walk_charge(const struct walk *walk, const struct hop *hop, struct part *part, uint64_t ns);

/* @interval is one in which the hop's task was awake, or stands for one. */
void walk_awake(const struct walk *walk, const struct hop *hop, const struct interval *interval,
		uint64_t from_ns, uint64_t to_ns);

/* A handler's time, named by its function. */
struct part walk_handler(const struct walk *walk, int32_t number);

#endif
