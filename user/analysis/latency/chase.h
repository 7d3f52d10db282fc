/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A response in progress. As time passes on the victim's CPU, it is charged to
 * whatever is running there. What a task was doing is learnt only from the next
 * sample, so a task's time is held back until then.
 */
#ifndef ANALYSIS_LATENCY_CHASE_H
#define ANALYSIS_LATENCY_CHASE_H

#include "analysis/latency/cpu_clock.h"

/* What a CPU has been doing since its latest event. */
struct activity {
	uint64_t since_ns;
	struct actor task;
	bool exact;		/* switches are recorded, not inferred */
	bool in_irq, in_softirq;
	uint32_t irq;
	const char *irq_name;
};

#define CHASE_RUNNERS 4

struct chase {
	enum phase phase;
	uint32_t cpu;
	uint64_t at_ns;		/* all time up to here is in the incident, or held */
	uint64_t held_ns;
	struct actor held_task;
	struct part verdict;	/* the latest sample's, on @held_task */
	bool has_verdict;

	/* The thread is asleep in the middle of its work, or spinning on a lock. */
	bool asleep;
	struct part sleep;
	uint32_t holder_cpu;
	struct { struct actor task; uint64_t ns; } runners[CHASE_RUNNERS];

	/* The tracker's own. */
	uint32_t irq_choices;	/* those of the user's that name its IRQ, as a mask */
	uint32_t task_choices;
	uint64_t cut_until_ns;	/* records were lost; the module has until then to tell of it */
	bool bridged;		/* the module has told of it, and will tell of its end */
	bool preempted;		/* it did not begin with a wake-up */
	bool lingering;		/* done, unless what it woke turns up in a moment */
	bool task_waiting;	/* incident.task is awake, and has not run */
	bool unconfirmed;	/* a timer is due, but no one may be watching its task */
	bool seen_awake;
	uint32_t task_cpu;
	uint32_t thread_depth;	/* nested IRQs run inside their parent's thread */
	bool has_counts;
	uint32_t counts_cpu, cycles, instructions;
	struct clock_sum clock;	/* of the incident's CPU, at the start */

	struct incident incident;	/* last, as most of it is left uncleared */
};

void chase_begin(struct chase *chase, enum phase phase, uint32_t cpu, uint64_t start_ns);

/* Charges the time up to @now_ns to @activity, which is that of the chase's CPU. */
void chase_advance(struct chase *chase, const struct activity *activity, uint64_t now_ns);

/* Crosses lost records, up to the module's word on the wait. */
void chase_bridge(struct chase *chase, const struct event *long_wait, const struct actor *rival,
		  uint64_t now_ns);

/* Settles the time held back, and moves on. */
void chase_enter(struct chase *chase, enum phase phase);

/* A sample on the chase's CPU. @masked explains its lateness, or is NULL. */
void chase_sample(struct chase *chase, struct model *model, const struct event *event,
		  const struct part *masked);

/* The stack of the task that has just let the thread run. */
void chase_blocker(struct chase *chase, struct model *model, const struct event *event);

void chase_sleep(struct chase *chase);
void chase_lock_wait(struct chase *chase, struct model *model, const struct event *event);

/* @activity, on the CPU of the lock's holder, lasted until @now_ns. */
void chase_holder_cpu(struct chase *chase, const struct activity *activity, uint64_t now_ns);

/* @waker may be NULL. */
void chase_wake(struct chase *chase, const struct actor *waker);

void chase_mark_names(const struct chase *chase, struct names *names);

#endif
