/* SPDX-License-Identifier: GPL-2.0 */
/* One response, split into parts that add up. It is an incident if it took too long. */
#ifndef ANALYSIS_TIMELINE_INCIDENT_H
#define ANALYSIS_TIMELINE_INCIDENT_H

#include "analysis/common/blame.h"

#define INCIDENT_MAX_PARTS	24
#define INCIDENT_MAX_HOPS	8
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
	CAUSE_CONTENTION,
	CAUSE_SLOW_PEER,
	CAUSE_SLEEP,
	CAUSE_IO,
	CAUSE_DEVICE,
	CAUSE_PAGE_FAULT,
	CAUSE_MEMORY,
	CAUSE_CGROUP_THROTTLED,
	NR_CAUSES
};

/* The stages of a response, in order. */
enum phase {
	PHASE_BEFORE_ENTRY,
	PHASE_HANDLER,
	PHASE_SOFTIRQ,
	PHASE_THREAD_WAIT,
	PHASE_THREAD_RUN,
	PHASE_WORK_WAIT,
	PHASE_WORK_RUN,
	PHASE_TASK_WAIT,
	PHASE_TASK_RUN,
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

/* One step of the path. */
struct part {
	enum phase phase;
	enum cause cause;	/* at the root, whatever passed the wait on */
	const char *culprit;	/* as the cause defines it; NULL until known */
	uint64_t ns;
	int32_t irq;		/* of a handler in the way */
	struct actor task;	/* the one that ran */
	struct callers stack;	/* the culprit's; for a sleep, the sleeper's */
	bool measured;		/* else it is only probable */
	bool pinpointed;	/* @stack is that of the very culprit, whatever samples say */
	bool asleep;
	bool passed_over;	/* the scheduler left a real-time task waiting */
	bool outside;		/* interrupts were held off, and not by Linux */
	struct idle_wake wake;	/* if it is the time that an idle CPU woke late by */
	uint64_t stopped_ns;	/* the length of a CPU's first masked time with few cycles, if it is that */

	uint32_t cpu;		/* that @who was on, plus 1; 0 for that of the incident */
	struct actor who;	/* whose time it was: a task, or with TID 0 a handler or a softirq */
	const char *via[INCIDENT_MAX_HOPS];	/* those who waited for it, the victim first */

	/* Under a wait for a lock, the innermost one. */
	enum apmu_lock_kind lock;
	struct actor waiter, holder;
	bool holder_guessed;

	bool job;		/* @task was doing its job, which may be a long one */
	bool asked;		/* and not on the way to the victim, but at its request */
	uint64_t usual_ns;	/* so much of it does not count as late */

	/* The time behind @stack, and what the samples in other functions have in common. */
	uint64_t stack_ns, strays_ns;
	struct callers strays;
};

struct work {
	uint64_t cycles, instructions;	/* both 0 if they were not counted */
};

/* How much of the time that tasks spend on their jobs counts as late. */
enum job_rule {
	JOBS_COUNT,
	JOBS_COUNT_PAST_USUAL,
	JOBS_ARE_FREE,
	NOTHING_COUNTS,
};

struct incident {
	const char *victim;	/* the IRQ's name, the task's, the mark's, or "CPU n" */
	int32_t irq;		/* that began it, or INCIDENT_NO_IRQ */
	const char *irq_name;
	struct actor thread;	/* the IRQ's */
	struct actor task;	/* the one woken */
	const char *rest;	/* where that waits for its next job; NULL if it was not followed so far */
	bool rest_is_mixed;	/* it waits for replies there too */
	bool about_task;	/* the victim is @task */
	bool marked;		/* it is a request between marks, and @task ended it */
	uint32_t cpu;

	uint64_t start_ns, latency_ns;
	enum job_rule rule;
	uint64_t usual_ns;	/* so much of it does not count as late */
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
	struct part *parts;	/* in order of first appearance */
};

/* Where an incident can grow. */
struct incident_room {
	struct incident incident;
	struct part parts[INCIDENT_MAX_PARTS];
};

static inline struct incident incident_at(uint32_t cpu, uint64_t start_ns)
{
	return (struct incident){ .irq = INCIDENT_NO_IRQ, .cpu = cpu, .start_ns = start_ns };
}

/* Returns a copy of @incident to which parts can be added. */
struct incident *incident_open(struct incident_room *room, const struct incident *incident);

/* For the caller to free. */
struct incident *incident_copy(const struct incident *incident);

/* Adds @like to the part of the same task, phase, cause and culprit. */
void incident_add(struct incident *incident, const struct part *like);

/* What has been explained so far is now the wait of the task @waiter too. */
void incident_pass_on(struct incident *incident, const char *waiter);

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

/* What counts against the threshold. */
static inline uint64_t incident_late_ns(const struct incident *incident)
{
	return incident->latency_ns - incident->usual_ns;
}

/* What makes one worse than another: its length, less a long job that is no fault. */
static inline uint64_t incident_rank_ns(const struct incident *incident)
{
	return incident->usual_ns > incident->latency_ns / 8 ? incident_late_ns(incident) :
							       incident->latency_ns;
}

/* For the victim a wait for a lock is just that, whatever held the holder up. */
static inline enum cause part_cause(const struct part *part)
{
	return part->holder.comm ? CAUSE_INVERSION : part->cause;
}

static inline const char *part_culprit(const struct part *part)
{
	return part->holder.comm ?: part->culprit;
}

/* A part with the slivers around it, of the scheduler and our own probe, which explain nothing. */
struct step {
	const struct part *part;
	uint64_t ns;
};

/* The steps add up to the incident; a task's turns with its equals are one. Returns how many there are. */
size_t incident_path(const struct incident *incident, struct step steps[INCIDENT_MAX_PARTS]);

/* The time of all the parts that @of's cause and culprit have. */
uint64_t incident_share_ns(const struct incident *incident, const struct part *of);

/* Who kept the main part's holder off its CPU for most of the wait, or NULL; and for how long. */
const struct actor *incident_preemptor(const struct incident *incident, uint64_t *ns);

static inline uint32_t part_cpu(const struct incident *incident, const struct part *part)
{
	return (part->cpu ? part->cpu - 1 : incident->cpu) % APMU_MAX_CPUS;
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

static inline bool actor_is_ksoftirqd(const struct actor *task)
{
	return !strncmp(task->comm, "ksoftirqd/", 10);
}

static inline bool actor_is_timer_thread(const struct actor *task)
{
	return actor_is_ksoftirqd(task) || !strncmp(task->comm, "ktimers/", 8);
}

static inline struct actor actor_of(const struct task *task)
{
	return (struct actor){ task->tid, task->prio, task->comm };
}

#endif
