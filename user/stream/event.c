// SPDX-License-Identifier: GPL-2.0
#include "stream/event.h"

#include <string.h>

#include "base/array.h"
#include "base/order.h"

static struct event_task task_unpack(uint32_t task)
{
	return (struct event_task){ APMU_TASK_TID(task), APMU_TASK_PRIO(task) };
}

static void lost_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_lost *rec = raw;

	memcpy(event->lost.events, rec->events, sizeof(rec->events));
}

static void named_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_task *rec = raw;

	event->named.tid = APMU_TASK_TID(rec->tid);
	event->named.pid = APMU_TASK_TID(rec->pid);
	event->named.flags = rec->head.arg;
	memcpy(event->named.comm, rec->comm, APMU_COMM_LEN);
}

static void sample_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_sample *rec = raw;

	event->sample.task = task_unpack(rec->task);
	event->sample.counter = rec->head.arg & APMU_SAMPLE_COUNTER;
	event->sample.flags = rec->head.arg;
	event->sample.space = rec->space;
	event->sample.pc = rec->pc;
	event->sample.weight = rec->weight;
	event->sample.late = rec->late;
}

static void irq_decode(struct event *event, const void *raw)
{
	event->irq.number = record_at(raw)->arg;
}

static void switch_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_switch *rec = raw;

	event->sched.prev = task_unpack(rec->prev);
	event->sched.next = task_unpack(rec->next);
	event->sched.state = rec->head.arg & APMU_STATE_MASK;
	event->sched.preempted = rec->head.arg & APMU_SWITCH_PREEMPTED;
}

static void running_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_running *rec = raw;

	event->running.task = task_unpack(rec->task);
	event->running.switches = rec->switches;
	event->running.window_ns = rec->window_ns;
	event->running.sleeps = rec->sleeps;
	if (record_size(&rec->head) < sizeof(*rec))
		return;
	event->running.runtime = rec->runtime;
	event->running.prev_runtime = rec->prev_runtime;
}

static void thread_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_thread *rec = raw;

	event->thread.task = task_unpack(rec->task);
	event->thread.irq = rec->head.arg;
	event->thread.sleeps = rec->sleeps;
}

static void wake_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_wake *rec = raw;

	event->wake.task = task_unpack(rec->task);
	event->wake.waker = task_unpack(rec->waker);
	event->wake.last_cpu = rec->head.arg;
}

static void timer_due_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_timer_due *rec = raw;

	event->timer_due.task = task_unpack(rec->task);
	event->timer_due.late_ns = rec->late_ns;
}

static void jobs_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_jobs *rec = raw;

	event->jobs = (struct event_jobs){
		task_unpack(rec->task), rec->left_ns,
		(record_size(&rec->head) - sizeof(*rec)) / sizeof(*rec->jobs), rec->jobs
	};
}

static void task_state_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_task_state *rec = raw;
	uint16_t arg = rec->head.arg;

	event->task_state = (struct event_task_state){
		task_unpack(rec->task), arg & APMU_STATE_MASK, arg & APMU_STATE_ON_CPU,
		arg & APMU_STATE_EARLIER, arg & APMU_STATE_SOFTIRQ, arg & APMU_STATE_WORKER,
		arg & APMU_STATE_DROPPED, rec->switches, rec->window_ns, rec->cpu, .sleeps = rec->sleeps,
	};
	if (record_size(&rec->head) < offsetof(struct apmu_rec_task_state, made_way_ns))
		return;
	event->task_state.ran_ns = rec->ran_ns;
	event->task_state.left_ns = rec->left_ns;
	if (record_size(&rec->head) >= sizeof(*rec))
		event->task_state.made_way_ns = rec->made_way_ns;
}

static void lock_wait_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_lock_wait *rec = raw;

	event->lock_wait.task = task_unpack(rec->task);
	event->lock_wait.holder = task_unpack(rec->holder);
	event->lock_wait.kind = rec->head.arg;
	event->lock_wait.lock = rec->lock;
	event->lock_wait.holder_state = rec->holder_state & APMU_STATE_MASK;
	event->lock_wait.holder_on_cpu = rec->holder_state & APMU_STATE_ON_CPU;
	event->lock_wait.holder_cpu = rec->holder_cpu;
}

static void long_wait_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_long_wait *rec = raw;

	event->long_wait = (struct event_long_wait){
		task_unpack(rec->task), task_unpack(rec->running), rec->head.arg,
		(uint16_t)rec->irq, rec->window_ns, .wait_ns = rec->wait_ns
	};
	if (record_size(&rec->head) < sizeof(*rec))
		return;
	event->long_wait.rival = task_unpack(rec->rival);
	event->long_wait.ago_us = rec->ago_us;
}

static void hit_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_hit *rec = raw;

	event->hit =
		(struct event_hit){ task_unpack(rec->task), rec->head.arg, .caller = rec->caller };
}

static void return_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_return *rec = raw;

	event->hit = (struct event_hit){
		task_unpack(rec->task), rec->head.arg, 0, rec->duration_ns, rec->value
	};
}

static void syscall_entry_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_syscall_entry *rec = raw;

	event->syscall =
		(struct event_syscall){ task_unpack(rec->task), rec->head.arg, rec->args, 0 };
}

static void syscall_exit_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_syscall_exit *rec = raw;

	event->syscall = (struct event_syscall){
		task_unpack(rec->task), rec->head.arg, NULL, rec->result
	};
}

static void wait_begin_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_wait_begin *rec = raw;

	event->wait = (struct event_wait){
		task_unpack(rec->task), task_unpack(rec->holder), rec->head.arg & APMU_WAIT_KIND,
		rec->head.arg & APMU_WAIT_UNTIL_RUN, rec->lock, rec->operation, rec->value,
		.own_frame = rec->head.arg & APMU_WAIT_OWN_FRAME
	};
}

static void sleep_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_sleep *rec = raw;

	wait_begin_decode(event, raw);
	event->wait.io = rec->wait.head.arg & APMU_WAIT_IO;
	event->wait.found = rec->wait.head.arg & APMU_WAIT_FOUND;
	event->wait.syscall = rec->syscall;
}

static void change_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_change *rec = raw;

	event->change.task = task_unpack(rec->task);
	event->change.value = rec->value;
}

static void label_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_label *rec = raw;
	size_t room = record_size(&rec->head) - offsetof(struct apmu_rec_label, text);

	event->label = (struct event_label){
		task_unpack(rec->task), rec->head.arg,
		memchr(rec->text, '\0', min_u64(room, APMU_LABEL_LEN)) ? rec->text : ""
	};
}

static void wait_end_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_wait_end *rec = raw;

	event->wait = (struct event_wait){ task_unpack(rec->task), .lock = rec->lock };
}

static void context_decode(struct event *event, const void *raw)
{
	const struct record_context *rec = raw;

	event->context.task = task_unpack(rec->task);
}

static void stack_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_stack *rec = raw;
	bool user = rec->head.arg & APMU_STACK_USER;

	*(user ? &event->user_stack : &event->kernel_stack) = (struct event_stack){
		.frames = rec->frames,
		.nr_frames = (record_size(&rec->head) - sizeof(*rec)) / sizeof(*rec->frames),
		.space = rec->space,
		.task = task_unpack(rec->task),
		.link = rec->link,
		.cut = rec->head.arg & APMU_STACK_CUT,
		.unwound = rec->head.arg & APMU_STACK_UNWOUND,
	};
}

static void counts_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_counts *rec = raw;

	event->counts.present = true;
	event->counts.cycles = rec->cycles;
	event->counts.instructions = rec->instructions;
}

static void user_regs_decode(struct event *event, const void *raw)
{
	const struct apmu_rec_user_regs *rec = raw;

	event->user_regs.values = rec->regs;
	event->user_regs.count = rec->head.words;
	event->user_regs.compat = rec->head.arg & APMU_TASK_COMPAT;
}

static void user_bytes_decode(struct event *event, const void *raw)
{
	event->user_bytes_size += record_at(raw)->words * 8;
}

#define KIND(label, rec, decoder) { label, sizeof(struct rec), decoder }

/* A record may be longer than its structure: later modules may add to its end. */
static const struct event_kind {
	const char *name;
	size_t size;
	void (*decode)(struct event *event, const void *raw);
} event_kinds[] = {
	[EVENT_LOST]		= KIND("lost", apmu_rec_lost, lost_decode),
	[EVENT_TASK]		= KIND("task", apmu_rec_task, named_decode),
	[EVENT_SAMPLE]		= KIND("sample", apmu_rec_sample, sample_decode),
	[EVENT_IRQ_ENTRY]	= KIND("irq_entry", apmu_rec, irq_decode),
	[EVENT_IRQ_EXIT]	= KIND("irq_exit", apmu_rec, irq_decode),
	[EVENT_SWITCH]		= KIND("switch", apmu_rec_switch, switch_decode),
	[EVENT_RUNNING]		= { "running", offsetof(struct apmu_rec_running, runtime),
				    running_decode },
	[EVENT_SOFTIRQ_ENTRY]	= KIND("softirq_entry", apmu_rec, irq_decode),
	[EVENT_SOFTIRQ_EXIT]	= KIND("softirq_exit", apmu_rec, irq_decode),
	[EVENT_THREAD_WAKE]	= KIND("thread_wake", apmu_rec_thread, thread_decode),
	[EVENT_THREAD_START]	= KIND("thread_start", apmu_rec_thread, thread_decode),
	[EVENT_THREAD_END]	= KIND("thread_end", apmu_rec_thread, thread_decode),
	[EVENT_WAKE]		= KIND("wake", apmu_rec_wake, wake_decode),
	[EVENT_TIMER_DUE]	= KIND("timer_due", apmu_rec_timer_due, timer_due_decode),
	[EVENT_TASK_STATE]	= { "task_state", offsetof(struct apmu_rec_task_state, ran_ns),
				    task_state_decode },
	[EVENT_LOCK_WAIT]	= KIND("lock_wait", apmu_rec_lock_wait, lock_wait_decode),
	[EVENT_LONG_WAIT]	= { "long_wait", offsetof(struct apmu_rec_long_wait, rival),
				    long_wait_decode },
	[EVENT_MISSED_WAIT]	= KIND("missed_wait", apmu_rec_long_wait, long_wait_decode),
	[EVENT_SLEEP]		= KIND("sleep", apmu_rec_sleep, sleep_decode),
	[EVENT_MIGRATE]		= KIND("migrate", apmu_rec_change, change_decode),
	[EVENT_RECLAIM]		= KIND("reclaim", apmu_rec_change, change_decode),
	[EVENT_LABEL]		= { "label", offsetof(struct apmu_rec_label, text), label_decode },
	[EVENT_HIT]		= KIND("hit", apmu_rec_hit, hit_decode),
	[EVENT_RETURN]		= KIND("return", apmu_rec_return, return_decode),
	[EVENT_SYSCALL_ENTRY]	= KIND("syscall_entry", apmu_rec_syscall_entry, syscall_entry_decode),
	[EVENT_SYSCALL_EXIT]	= KIND("syscall_exit", apmu_rec_syscall_exit, syscall_exit_decode),
	[EVENT_WAIT_BEGIN]	= KIND("wait_begin", apmu_rec_wait_begin, wait_begin_decode),
	[EVENT_WAIT_END]	= KIND("wait_end", apmu_rec_wait_end, wait_end_decode),
	[EVENT_WAIT_WAKE]	= KIND("wait_wake", apmu_rec_wake, wake_decode),
	[EVENT_SOFTIRQ_RAISE]	= KIND("softirq_raise", apmu_rec, irq_decode),
	[EVENT_SOFTIRQ_SERVED]	= KIND("softirq_served", apmu_rec, irq_decode),
	[EVENT_WORK_QUEUE]	= KIND("work_queue", apmu_rec_change, change_decode),
	[EVENT_WORK_START]	= KIND("work_start", apmu_rec_change, change_decode),
	[EVENT_WORK_END]	= KIND("work_end", apmu_rec_change, change_decode),
	[EVENT_JOBS]		= { "jobs", sizeof(struct apmu_rec_jobs) + sizeof(struct apmu_job),
				    jobs_decode },
	[EVENT_GAP]		= KIND("gap", apmu_rec, NULL),
	[EVENT_CONTEXT]		= KIND("context", record_context, context_decode),
	[APMU_REC_STACK]	= KIND("stack", apmu_rec_stack, stack_decode),
	[APMU_REC_COUNTS]	= KIND("counts", apmu_rec_counts, counts_decode),
	[APMU_REC_USER_REGS]	= KIND("user_regs", apmu_rec_user_regs, user_regs_decode),
	[APMU_REC_USER_BYTES]	= KIND("user_bytes", apmu_rec_user_bytes, user_bytes_decode),
};

static bool record_decode(struct event *event, const struct apmu_rec *rec)
{
	const struct event_kind *kind;

	if (rec->type >= ARRAY_SIZE(event_kinds))
		return false;
	kind = &event_kinds[rec->type];
	if (!kind->name || record_size(rec) < kind->size)
		return false;
	if (kind->decode)
		kind->decode(event, rec);
	return true;
}

static bool record_fits(const uint8_t *raw, size_t size)
{
	return size >= sizeof(struct apmu_rec) && record_size(record_at(raw)) <= size;
}

bool event_decode(struct event *event, const uint8_t *raw, size_t size)
{
	const struct apmu_rec *rec = record_at(raw);
	size_t used;
	bool known;

	*event = (struct event){ .raw = raw, .raw_size = size };
	if (!record_fits(raw, size))
		return false;
	event->type = rec->type;
	known = !record_is_attached(rec) && record_decode(event, rec);
	for (used = record_size(rec); record_fits(raw + used, size - used);
	     used += record_size(rec)) {
		rec = record_at(raw + used);
		if (!record_is_attached(rec))
			break;
		record_decode(event, rec);
	}
	event->raw_size = used;
	return known;
}

size_t event_user_bytes(const struct event *event, void *out, size_t room)
{
	const struct apmu_rec *rec;
	size_t size = 0, piece;

	for (size_t at = 0; at < event->raw_size; at += record_size(rec)) {
		rec = record_at(event->raw + at);
		if (rec->type != APMU_REC_USER_BYTES)
			continue;
		piece = min_u64(record_size(rec) - sizeof(*rec), room - size);
		memcpy((uint8_t *)out + size, rec + 1, piece);
		size += piece;
	}
	return size;
}

static size_t payload_tasks(const struct event *event, struct event_task *tasks)
{
	switch (event->type) {
	case EVENT_SAMPLE:
		tasks[0] = event->sample.task;
		return 1;
	case EVENT_SWITCH:
		tasks[0] = event->sched.prev;
		tasks[1] = event->sched.next;
		return 2;
	case EVENT_RUNNING:
		tasks[0] = event->running.task;
		return 1;
	case EVENT_THREAD_WAKE:
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		tasks[0] = event->thread.task;
		return 1;
	case EVENT_WAKE:
	case EVENT_WAIT_WAKE:
		tasks[0] = event->wake.task;
		tasks[1] = event->wake.waker;
		return 2;
	case EVENT_TIMER_DUE:
		tasks[0] = event->timer_due.task;
		return 1;
	case EVENT_JOBS:
		tasks[0] = event->jobs.task;
		return 1;
	case EVENT_TASK_STATE:
		tasks[0] = event->task_state.task;
		return 1;
	case EVENT_LOCK_WAIT:
		tasks[0] = event->lock_wait.task;
		tasks[1] = event->lock_wait.holder;
		return tasks[1].tid ? 2 : 1;
	case EVENT_LONG_WAIT:
	case EVENT_MISSED_WAIT:
		tasks[0] = event->long_wait.task;
		tasks[1] = event->long_wait.running;
		tasks[2] = event->long_wait.rival;
		return tasks[2].tid ? 3 : 2;
	case EVENT_HIT:
	case EVENT_RETURN:
		tasks[0] = event->hit.task;
		return 1;
	case EVENT_SYSCALL_ENTRY:
	case EVENT_SYSCALL_EXIT:
		tasks[0] = event->syscall.task;
		return 1;
	case EVENT_MIGRATE:
	case EVENT_RECLAIM:
	case EVENT_WORK_QUEUE:
	case EVENT_WORK_START:
	case EVENT_WORK_END:
		tasks[0] = event->change.task;
		return 1;
	case EVENT_LABEL:
		tasks[0] = event->label.task;
		return 1;
	case EVENT_SLEEP:
	case EVENT_WAIT_BEGIN:
	case EVENT_WAIT_END:
		tasks[0] = event->wait.task;
		tasks[1] = event->wait.holder;
		return tasks[1].tid ? 2 : 1;
	case EVENT_CONTEXT:
		tasks[0] = event->context.task;
		return 1;
	default:
		return 0;
	}
}

size_t event_tasks(const struct event *event, struct event_task tasks[EVENT_MAX_TASKS])
{
	size_t count = payload_tasks(event, tasks);

	if (event->kernel_stack.nr_frames)
		tasks[count++] = event->kernel_stack.task;
	if (event->user_stack.nr_frames)
		tasks[count++] = event->user_stack.task;
	return count;
}

const char *event_type_name(enum event_type type)
{
	if (type >= ARRAY_SIZE(event_kinds) || !event_kinds[type].name)
		return "unknown";
	return event_kinds[type].name;
}

const char *event_softirq_name(uint32_t vector)
{
	static const char *const names[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};

	return vector < ARRAY_SIZE(names) ? names[vector] : "unknown";
}

const char *event_lock_name(enum apmu_lock_kind kind)
{
	static const char *const names[] = {
		"none", "mutex", "rwsem", "rt_mutex", "spinlock", "rwlock", "semaphore",
		"pcpu-sem", "futex",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "unknown";
}

char event_state_letter(enum apmu_state state)
{
	static const char letters[] = "RSDTtXZPI?";

	return letters[min_u64(state, APMU_STATE_IDLE + 1)];
}
