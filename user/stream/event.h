/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event: a decoded record with its attachments. Its pointers are good until
 * the next event is read. Members marked "model" are filled in by model_apply().
 */
#ifndef STREAM_EVENT_H
#define STREAM_EVENT_H

#include "capture/record.h"

struct task;

enum event_type {
	EVENT_LOST		= APMU_REC_LOST,		/* .lost */
	EVENT_TASK		= APMU_REC_TASK,		/* .named */
	EVENT_SAMPLE		= APMU_REC_SAMPLE,		/* .sample */
	EVENT_IRQ_ENTRY		= APMU_REC_IRQ_ENTRY,		/* .irq */
	EVENT_IRQ_EXIT		= APMU_REC_IRQ_EXIT,		/* .irq */
	EVENT_SWITCH		= APMU_REC_SWITCH,		/* .sched */
	EVENT_RUNNING		= APMU_REC_RUNNING,		/* .running */
	EVENT_SOFTIRQ_ENTRY	= APMU_REC_SOFTIRQ_ENTRY,	/* .irq */
	EVENT_SOFTIRQ_EXIT	= APMU_REC_SOFTIRQ_EXIT,	/* .irq */
	EVENT_THREAD_WAKE	= APMU_REC_THREAD_WAKE,		/* .thread */
	EVENT_THREAD_START	= APMU_REC_THREAD_START,	/* .thread */
	EVENT_THREAD_END	= APMU_REC_THREAD_END,		/* .thread */
	EVENT_WAKE		= APMU_REC_WAKE,		/* .wake */
	EVENT_TIMER_DUE		= APMU_REC_TIMER_DUE,		/* .timer_due */
	EVENT_TASK_STATE	= APMU_REC_TASK_STATE,		/* .task_state */
	EVENT_LOCK_WAIT		= APMU_REC_LOCK_WAIT,		/* .lock_wait */
	EVENT_LONG_WAIT		= APMU_REC_LONG_WAIT,		/* .long_wait */
	EVENT_SLEEP		= APMU_REC_SLEEP,		/* .wait */
	EVENT_MIGRATE		= APMU_REC_MIGRATE,		/* .change */
	EVENT_RECLAIM		= APMU_REC_RECLAIM,		/* .change */
	EVENT_LABEL		= APMU_REC_LABEL,		/* .label */
	EVENT_HIT		= APMU_REC_HIT,			/* .hit */
	EVENT_RETURN		= APMU_REC_RETURN,		/* .hit */
	EVENT_SYSCALL_ENTRY	= APMU_REC_SYSCALL_ENTRY,	/* .syscall */
	EVENT_SYSCALL_EXIT	= APMU_REC_SYSCALL_EXIT,	/* .syscall */
	EVENT_WAIT_BEGIN	= APMU_REC_WAIT_BEGIN,		/* .wait */
	EVENT_WAIT_END		= APMU_REC_WAIT_END,		/* .wait */
	EVENT_WAIT_WAKE		= APMU_REC_WAIT_WAKE,		/* .wake */
	EVENT_SOFTIRQ_RAISE	= APMU_REC_SOFTIRQ_RAISE,	/* .irq */
	EVENT_WORK_QUEUE	= APMU_REC_WORK_QUEUE,		/* .change */
	EVENT_WORK_START	= APMU_REC_WORK_START,		/* .change */
	EVENT_WORK_END		= APMU_REC_WORK_END,		/* .change */
	EVENT_JOBS		= APMU_REC_JOBS,		/* .jobs */
	EVENT_MISSED_WAIT	= APMU_REC_MISSED_WAIT,		/* .long_wait */
	EVENT_SOFTIRQ_SERVED	= APMU_REC_SOFTIRQ_SERVED,	/* .irq */
	EVENT_GAP		= RECORD_GAP,	/* damage, or a cut in an excerpt: drop open spans */
	EVENT_CONTEXT		= RECORD_CONTEXT,		/* .context */
};

/* A task as a record mentions it. model_task() has its name. */
struct event_task {
	int32_t tid;
	int32_t prio;		/* -1 deadline, 0 to 99 real-time, 100 to 139 normal */
};

enum late_kind {
	LATE_UNKNOWN,		/* the counter does not measure time */
	LATE_EXACT,
	LATE_ESTIMATED,		/* from cycles, or from a silence */
};

struct event_sample {
	struct event_task task;
	uint32_t counter;	/* or APMU_SAMPLE_PROBE, or APMU_SAMPLE_HELD_IRQ */
	uint32_t flags;		/* APMU_SAMPLE_* */
	uint32_t space;
	uint32_t weight, late;
	uint64_t pc;
	uint64_t late_ns;		/* model */
	enum late_kind late_kind;	/* model */
};

struct event_irq {
	uint32_t number;	/* the IRQ, or the softirq's vector */
	uint32_t depth;		/* model: hard handlers open around this one */
	bool paired;		/* model: an exit whose entry was seen; the rest is then set */
	uint64_t duration_ns;
	uint64_t nested_ns;	/* of it, in hard handlers nested inside */
	uint32_t cycles, instructions;	/* across it, if both ends have counts */
};

struct event_switch {
	struct event_task prev, next;
	enum apmu_state state;	/* of @prev */
	bool preempted;
};

struct event_running {
	struct event_task task;
	uint32_t switches, window_ns, sleeps;
	uint32_t runtime, prev_runtime;	/* 0 if unknown */
	struct task *prev;	/* model: who was last seen on this CPU */
	bool changed;		/* model: a seen switch, from a known @prev */
	uint32_t missed;	/* model: times @task left a CPU unseen, since last sighted */
	uint32_t ago_ns;	/* model: where in the window the switch is put */
	uint32_t error_ns;	/* model: of that */
	uint64_t unseen_ns;	/* model: for which @task ran in those times */
	bool prev_timed;	/* model: the scheduler has told the next */
	uint64_t prev_ran_ns;	/* model: by @prev, since it was sighted */
};

struct event_long_wait {
	struct event_task task, running;
	uint32_t flags;		/* APMU_LONG_* */
	uint32_t irq, window_ns;
	uint64_t wait_ns;
	struct event_task rival;	/* TID 0: none, or the idle task */
	uint32_t ago_us;
};

/* Of a tracepoint or a probe; model_point_name() names it. */
struct event_hit {
	struct event_task task;
	uint32_t point;
	uint64_t caller;	/* a hit's: a return address, or 0 */
	uint64_t duration_ns;	/* a return's, as is the next */
	int64_t value;
};

struct event_syscall {
	struct event_task task;
	uint32_t code;		/* see syscall_of() */
	const __u64 *args;	/* an entry's six */
	int64_t result;		/* an exit's */
};

struct event_task_state {
	struct event_task task;
	enum apmu_state state;
	bool on_cpu, earlier, after_softirq, worker, dropped;
	uint32_t switches, window_ns, cpu, sleeps;
	uint32_t ran_ns, left_ns, made_way_ns;
};

struct event_jobs {
	struct event_task task;
	uint32_t left_ns, count;	/* there is at least one */
	const struct apmu_job *items;
};

/* An end has only @task and @lock. */
struct event_wait {
	struct event_task task, holder;
	enum apmu_lock_kind kind;
	bool until_run;
	uint64_t lock;
	uint32_t operation, value;
	bool own_frame;
	bool io, found;		/* a sleep's, as is the next */
	uint32_t syscall;	/* see syscall_of() */
};

struct event_label {
	struct event_task task;
	enum apmu_label kind;
	const char *text;
};

struct event_stack {
	const __u64 *frames;
	uint32_t nr_frames;	/* 0: there is no such stack */
	uint32_t space;
	struct event_task task;
	uint64_t link;
	bool cut, unwound;
};

struct event {
	enum event_type type;
	uint32_t cpu, ring;
	uint64_t time_ns;
	uint64_t index;		/* counts the events read, from 1 */
	struct task *task;	/* model: the running one, never NULL; a switch's @prev, a waiter */

	union {
		struct { uint32_t events[APMU_NR_LOSSES]; } lost;
		struct { int32_t tid, pid; uint32_t flags; char comm[APMU_COMM_LEN + 1]; } named;
		struct event_sample sample;
		struct event_irq irq;
		struct event_switch sched;
		struct event_running running;
		struct { struct event_task task; uint32_t irq, sleeps; } thread;
		struct { struct event_task task, waker; uint32_t last_cpu; } wake;
		struct { struct event_task task; uint32_t late_ns; } timer_due;
		struct event_jobs jobs;
		struct event_task_state task_state;
		struct {
			struct event_task task, holder;
			enum apmu_lock_kind kind;
			uint64_t lock;
			enum apmu_state holder_state;
			bool holder_on_cpu;
			uint32_t holder_cpu;
		} lock_wait;
		struct event_long_wait long_wait;
		struct event_hit hit;
		struct event_syscall syscall;
		struct event_wait wait;
		struct { struct event_task task; uint32_t value; } change;
		struct event_label label;
		struct { struct event_task task; } context;
	};

	struct event_stack kernel_stack, user_stack;
	struct { bool present; uint32_t cycles, instructions; } counts;
	struct { const __u64 *values; uint32_t count; bool compat; } user_regs;
	uint32_t user_bytes_size;	/* see event_user_bytes() */

	const uint8_t *raw;	/* the record and its attachments */
	size_t raw_size;
};

/*
 * Decodes the record at @raw, which is 8-byte aligned, and those attached to it,
 * reading @size bytes at most. It sets @raw_size, even when it returns false for
 * a record that is unknown, short or no event. Time, CPU, ring and index are the
 * caller's to set.
 */
bool event_decode(struct event *event, const uint8_t *raw, size_t size);

/* Joins the copied user stack into @out, and returns its size. */
size_t event_user_bytes(const struct event *event, void *out, size_t room);

/* Lists the tasks that the payload and the stacks mention, and returns how many. */
#define EVENT_MAX_TASKS 5
size_t event_tasks(const struct event *event, struct event_task tasks[EVENT_MAX_TASKS]);

const char *event_type_name(enum event_type type);
const char *event_softirq_name(uint32_t vector);
const char *event_lock_name(enum apmu_lock_kind kind);
char event_state_letter(enum apmu_state state);

/* The probe and bystanders explain delays; they are no part of a profile. */
static inline bool sample_is_profile(uint32_t flags)
{
	return (flags & APMU_SAMPLE_COUNTER) != APMU_SAMPLE_PROBE &&
	       !(flags & APMU_SAMPLE_BYSTANDER);
}

static inline bool event_is_profile(const struct event *event)
{
	return event->type == EVENT_SAMPLE && sample_is_profile(event->sample.flags);
}

/* When the timer of a TIMER_DUE was due; 0 if that is before the clock began. */
static inline uint64_t event_due_ns(const struct event *event)
{
	return event->time_ns > event->timer_due.late_ns ? event->time_ns - event->timer_due.late_ns : 0;
}

#endif
