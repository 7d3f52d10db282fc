/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each task has done lately: intervals awake on a CPU, or asleep, joined by
 * edges to whatever set them going. Whether a task that is awake was running is
 * for its CPU's timeline to say. Intervals that are over share one ring.
 */
#ifndef ANALYSIS_TIMELINE_TASK_TIMELINE_H
#define ANALYSIS_TIMELINE_TASK_TIMELINE_H

#include "analysis/timeline/incident.h"
#include "analysis/timeline/rest.h"

#define TASK_INTERVALS	2048
#define USUAL_WAKERS	3

enum edge_kind {
	EDGE_NONE,
	EDGE_TASK,
	EDGE_IRQ,
	EDGE_TIMER,
	EDGE_SOFTIRQ,
};

/* Who woke a task, or queued a work item. */
struct edge {
	uint64_t time_ns;
	uint64_t since_ns;	/* the handler's entry, the timer's due time, or a task's raise */
	const char *disk;	/* whose I/O it was completing */
	int32_t tid;		/* the waker, or the task that raised the softirq; else 0 */
	int32_t irq;		/* the waker, or the IRQ that raised the softirq */
	int32_t timer_thread;	/* that a timer was left to; else 0 */
	uint8_t kind;
	uint8_t cpu;
	bool guessed;
	bool probable;		/* the waker is only the likeliest of those that ran about then */
};

enum interval_state {
	INTERVAL_UNKNOWN,
	INTERVAL_AWAKE,
	INTERVAL_ASLEEP,
};

struct interval {
	uint64_t start_ns;
	struct edge edge;	/* that began it */
	const char *work;	/* the function of the work item that it is in */
	const char *label;	/* awake: the cgroup that throttles it; asleep: the file or disk awaited */
	uint64_t site;		/* the key of a sleep's, or 0 */
	uint32_t prev, next;	/* numbers in the ring, or 0 */
	int32_t holder;		/* of the lock that it waits for, or 0 */
	uint32_t lock_id;	/* low bits of that lock's address, or 0 */
	int16_t prio, holder_prio;
	uint8_t state;
	uint8_t cpu;
	uint8_t lock;
	bool lost : 1;		/* so @state may have changed at any time in it */
	bool vague : 1;		/* only its running would have been seen, and not a sleep */
	bool roused : 1;	/* @edge ended its rest */
	bool dequeued : 1;	/* @edge queued the work item that it starts */
	bool working : 1;	/* an IRQ's thread, in the driver's function */
	bool reclaiming : 1;
};

struct usual_waker {
	uint32_t place;
	int32_t tid;		/* the only one that can have ended the last sleep there, or 0 */
	uint32_t streak;	/* and so many before that */
	uint32_t timed;		/* sleeps in a row that ended as a timer thread ran */
};

struct task_timeline {
	int32_t tid, pid;
	struct actor actor;
	uint32_t flags;		/* APMU_TASK_* */
	struct interval now;
	uint32_t pins;		/* the caller's: while it has any, it is not forgotten */
	bool valued;		/* the caller's: it is among the last to be forgotten */
	bool irq_thread;
	uint64_t asked_ns;	/* when its handler last asked for it */
	uint32_t thread_depth;	/* nested IRQs run inside their parent's thread */
	struct edge woken_early;	/* from another CPU, while it still had its own */
	uint64_t raised_ns;	/* a timer thread's: since when its present work may have been due */
	uint64_t due_ns, due_seen_ns;	/* of the last timer of its that was said to be due, and when that was said */

	/* Where sleeps are recorded. */
	struct rest rest;
	uint64_t site;		/* of the sleep that is about to begin, or has */
	uint32_t place;
	enum site_kind site_kind;
	struct event_task holder;
	uint32_t lock_id;
	bool resting;		/* as far as could be told when it fell asleep */
	const char *rest_name;
	const char *file;	/* that it has last had read in */
	const char *disk;	/* that it is about to wait for */
	uint64_t roused_ns;	/* when its job began */
	uint64_t handed_ns;	/* when it last woke another task */
	int32_t roused_by;	/* a task, or 0 */
	bool roused_unseen;	/* by nobody that can be named */
	int32_t woken_by;	/* likewise, from any sleep */
	uint64_t arrived_ns, run_ns;	/* on its CPU, or 0; and the job's time there before */

	/* As the module last saw it, where it has to look. */
	bool polled, poll_known, poll_asleep;
	bool worker;		/* a kworker or ksoftirqd, seen only while it works for a device */
	enum apmu_state falling;	/* it was found in that sleep, whose record comes next */
	uint32_t switches, sleeps;
	uint64_t seen_ns;	/* the last look that showed that it had run */
	uint64_t left_ns;	/* and until when */
	uint64_t lapped_ns;	/* the last look that found it awake, as the one before did, after a sleep */
	uint64_t moved_ns;	/* the last look that found it to have run, and gone on to another CPU */
	uint32_t moved_from;
	struct usual_waker wakers[USUAL_WAKERS];	/* of the places that it last slept in, the latest first */
};

struct task_timelines {
	struct dict all;
	struct task_timeline *last;	/* to be got, or NULL; most events name it again */
	uint32_t nr_intervals;	/* ever */
	struct interval *ring;
};

/* Each item has @size bytes, and begins with its timeline; the rest is the caller's. */
void task_timelines_init(struct task_timelines *tasks, size_t size);
void task_timelines_free(struct task_timelines *tasks);

struct task_timeline *task_timelines_get(struct task_timelines *tasks, const struct task *task);

/* Once there are too many, frees some that are not pinned. */
void task_timelines_trim(struct task_timelines *tasks);

void task_timelines_mark_names(const struct task_timelines *tasks, struct names *names);

/* Ends the present interval, and returns a new one that is like it but for its edge. */
struct interval *task_timeline_split(struct task_timelines *tasks, struct task_timeline *task,
				     uint64_t now_ns);

/* The same, with what belongs to the old state cleared. */
struct interval *task_timeline_enter(struct task_timelines *tasks, struct task_timeline *task,
				     enum interval_state state, uint64_t now_ns);

/* NULL if it is forgotten. */
struct interval *interval_before(const struct task_timelines *tasks, const struct interval *interval);

/* NULL after the present one. */
const struct interval *interval_after(const struct task_timelines *tasks,
				      const struct task_timeline *task,
				      const struct interval *interval);

static inline bool task_timeline_is(const struct task_timeline *task, enum interval_state state)
{
	return task->now.state == state && !task->now.lost;
}

#endif
