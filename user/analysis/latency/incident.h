/* SPDX-License-Identifier: GPL-2.0 */
/* One response, split into parts that add up. It is an incident if it took too long. */
#ifndef ANALYSIS_LATENCY_INCIDENT_H
#define ANALYSIS_LATENCY_INCIDENT_H

#include "analysis/common/blame.h"

#define INCIDENT_MAX_PARTS	16
#define INCIDENT_NO_IRQ		(-1)

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_IRQS_OFF,
	CAUSE_PREEMPT_OFF,
	CAUSE_HARDIRQ,
	CAUSE_SOFTIRQ,
	CAUSE_HIGHER_PRIORITY,
	CAUSE_INVERSION,
	CAUSE_IDLE_EXIT,
	CAUSE_FIRMWARE,
	CAUSE_OWN_WORK,
	CAUSE_RT_THROTTLED,
	NR_CAUSES
};

/* The stages of a response, in order. */
enum phase {
	PHASE_BEFORE_ENTRY,
	PHASE_HANDLER,
	PHASE_SOFTIRQ,
	PHASE_THREAD_WAIT,
	PHASE_THREAD_RUN,
	PHASE_TASK_WAIT,
	PHASE_OVERRUN,		/* comes first: the task's timer was due before it went to sleep */
	NR_PHASES
};

/* A task, as it was then. @comm is NULL for none. */
struct actor {
	int32_t tid, prio;
	const char *comm;
};

/* A sleep of a CPU, up to when its timer was due, and how much later it woke. */
struct idle_wake {
	uint32_t slept_ns, late_ns;
};

struct part {
	enum phase phase;
	enum cause cause;
	const char *culprit;	/* as the cause defines it; NULL until known */
	uint64_t ns;
	int32_t irq;		/* of a handler in the way */
	struct actor task;	/* the one that ran, or that held the lock */
	struct callers stack;	/* the culprit's; for a sleep, the victim's own */
	uint32_t samples;
	bool measured;		/* else it is only probable */
	bool asleep;
	bool passed_over;	/* the scheduler left a real-time victim waiting */
	bool outside;		/* interrupts were held off, and not by Linux */
	struct idle_wake wake;	/* if it is the time that an idle CPU woke late by */

	/* For a wait on a lock. */
	enum apmu_lock_kind lock;
	struct actor preemptor;	/* who ran instead of the holder */
	uint64_t preempted_ns;
	bool holder_slept;

	/* The time behind @stack, and what the samples in other functions have in common. */
	uint64_t stack_ns, strays_ns;
	struct callers strays;
};

struct work {
	uint64_t cycles, instructions;	/* both 0 if they were not counted */
};

struct incident {
	const char *victim;	/* the IRQ's name, the task's, or "CPU n" */
	int32_t irq;		/* that began it, or INCIDENT_NO_IRQ */
	const char *irq_name;
	struct actor thread;	/* the IRQ's */
	struct actor task;	/* the one woken */
	bool about_task;	/* the victim is @task */
	uint32_t cpu;

	uint64_t start_ns, latency_ns;
	uint64_t told_ns;	/* the time of the last event that went into it */
	uint64_t wall_ns;	/* its start, since 1970; 0 if unknown */
	uint64_t assumed_ns;	/* of it before entry, as if the device had asked at the start */
	uint64_t error_ns;	/* how far sampling may have put its ends out */
	uint64_t unseen_exit_ns;	/* a device woke the CPU, which may have taken this long */
	uint32_t clock_khz;	/* of the CPU meanwhile; 0 if unknown */
	bool hypothetical;	/* IRQs were held off, but the victim's did not come */
	bool unfinished;	/* still waiting when the recording ended */
	bool end_lost;		/* records were lost from there on */
	bool began_earlier;	/* than could be seen */
	bool from_idle;
	bool from_timer;	/* it began when the task's own timer was due */
	struct work work;	/* of the whole CPU, from entry to the end of the IRQ's work */

	/* Set by incident_conclude(). */
	enum cause cause;
	const char *culprit;
	bool measured;
	bool console;		/* the culprit was printing */
	size_t main;		/* the largest part with that cause and culprit */

	size_t nr_parts;
	struct part parts[INCIDENT_MAX_PARTS];	/* in order of first appearance */
};

/* Starts @incident afresh at @start_ns. */
void incident_begin(struct incident *incident, uint32_t cpu, uint64_t start_ns);

/* For the caller to free. */
struct incident *incident_copy(const struct incident *incident);

/* Adds @like to the part of the same phase, cause and culprit, which it returns. */
struct part *incident_add(struct incident *incident, const struct part *like);

/* The code that it struck is no culprit. */
void part_blame_firmware(struct part *part);

void incident_conclude(struct incident *incident, struct names *names);

/* Spares the names of its tasks in the next names_sweep(). */
void part_mark_names(const struct part *part, struct names *names);
void incident_mark_names(const struct incident *incident, struct names *names);

const char *cause_name(enum cause cause);
const char *phase_name(enum phase phase);

static inline const struct part *incident_main(const struct incident *incident)
{
	return &incident->parts[incident->main];
}

static inline bool incident_is_lower_bound(const struct incident *incident)
{
	return incident->unfinished || incident->end_lost || incident->began_earlier;
}

/* The task that was kept waiting during @part. */
static inline const struct actor *incident_waiter(const struct incident *incident,
						  const struct part *part)
{
	return part->phase == PHASE_TASK_WAIT || !incident->thread.comm ? &incident->task :
									  &incident->thread;
}

static inline bool prio_is_realtime(int32_t prio)
{
	return prio < 100;
}

/* Whether the scheduler is right to prefer @task. Normal tasks all take turns. */
static inline bool actor_outranks(const struct actor *task, const struct actor *victim)
{
	return task->tid > 0 && (task->prio <= victim->prio || !prio_is_realtime(victim->prio));
}

static inline struct actor actor_of(const struct task *task)
{
	return (struct actor){ task->tid, task->prio, task->comm };
}

#endif
