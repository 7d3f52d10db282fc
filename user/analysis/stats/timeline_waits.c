// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/timeline_waits.h"

#include "base/order.h"

enum wait_state {
	WAIT_NONE,	/* it runs, or nothing is known */
	WAIT_AWAY,	/* an inferred switch took it off, and only later events can say why */
	WAIT_RUNNABLE,
	WAIT_BLOCKED,
};

struct timeline_wait {
	int32_t tid;
	const char *comm;
	enum wait_state state;
	uint64_t since_ns;
	bool inferred;		/* @since_ns is */
	uint32_t sleeps;	/* at its last inferred arrival */
	bool working;		/* an IRQ's thread, in the driver's function */

	uint64_t woken_ns;	/* 0 once it has run */
	uint32_t waker_cpu, waker_irq;
	int32_t waker;
};

void timeline_waits_begin(struct timeline *timeline)
{
	timeline->waits = DICT(struct timeline_wait, tid);
}

static bool timeline_sees_wakes(const struct timeline *timeline)
{
	return timeline->model->setup.config.record & APMU_RECORD_WAKE;
}

static bool timeline_runs(const struct timeline *timeline, int32_t tid)
{
	for (const struct timeline_cpu *cpu = timeline->cpus; cpu < timeline->cpus + APMU_MAX_CPUS;
	     cpu++)
		if (cpu->comm && cpu->tid == tid)
			return true;
	return false;
}

static struct timeline_wait *wait_of(struct timeline *timeline, const struct event *event, int32_t tid)
{
	struct timeline_wait *wait = dict_get(&timeline->waits, &tid);

	wait->comm = model_task(timeline->model, event->cpu, tid)->comm;
	return wait;
}

/* Ends the present state. @inferred is about @time_ns. */
static void wait_enter(struct timeline *timeline, struct timeline_wait *wait, enum wait_state state,
		       uint64_t time_ns, bool inferred)
{
	if (wait->state >= WAIT_RUNNABLE && time_ns > wait->since_ns)
		timeline_mark(timeline, &(struct mark){
			wait->state == WAIT_RUNNABLE ? MARK_RUNNABLE : MARK_BLOCKED,
			.start_ns = wait->since_ns, .end_ns = time_ns, .name = wait->comm,
			.tid = wait->tid, .inferred = wait->inferred || inferred,
		});
	wait->state = state;
	wait->since_ns = max_u64(wait->since_ns, time_ns);
	wait->inferred = inferred;
}

void timeline_waits_leave(struct timeline *timeline, const struct event *event, int32_t tid,
			  uint64_t time_ns)
{
	bool exact = event->type == EVENT_SWITCH && event->sched.prev.tid == tid;
	enum wait_state state = WAIT_AWAY;
	struct timeline_wait *wait;

	timeline->cpus[event->cpu].thread = 0;
	if (tid <= 0)
		return;
	if (exact && (event->sched.state == APMU_STATE_DEAD || event->sched.state == APMU_STATE_ZOMBIE))
		state = WAIT_NONE;
	else if (exact)
		state = event->sched.state == APMU_STATE_RUNNABLE || event->sched.preempted ?
			WAIT_RUNNABLE : WAIT_BLOCKED;
	wait = wait_of(timeline, event, tid);
	wait_enter(timeline, wait, state, time_ns, !exact);
}

void timeline_waits_arrive(struct timeline *timeline, const struct event *event, int32_t tid,
			   uint64_t time_ns)
{
	struct timeline_wait *wait;

	if (tid <= 0)
		return;
	wait = wait_of(timeline, event, tid);
	if (event->type == EVENT_RUNNING) {
		if (wait->state == WAIT_AWAY)
			wait->state = event->running.sleeps == wait->sleeps ? WAIT_RUNNABLE : WAIT_BLOCKED;
		wait->sleeps = event->running.sleeps;
	}
	/* One that is still blocked was woken unseen. */
	wait_enter(timeline, wait, WAIT_NONE, time_ns,
		   event->type != EVENT_SWITCH || wait->state == WAIT_BLOCKED);
	if (wait->woken_ns)
		timeline_mark(timeline, &(struct mark){
			MARK_WAKE, event->cpu, 0, wait->woken_ns, time_ns, wait->comm, wait->waker_cpu,
			tid, wait->waker, wait->waker_irq, .inferred = event->type != EVENT_SWITCH,
		});
	wait->woken_ns = 0;
}

static void wait_wake(struct timeline *timeline, const struct event *event, int32_t tid, uint64_t ago_ns)
{
	uint64_t time_ns = event->time_ns - min_u64(ago_ns, event->time_ns);
	const struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	bool by_task = !cpu->handlers && cpu->thread != tid && event->type != EVENT_TIMER_DUE;
	struct timeline_wait *wait;

	if (tid <= 0 || timeline_runs(timeline, tid))
		return;
	wait = wait_of(timeline, event, tid);
	/* A thread that is at work is only asked to go round again. */
	if (wait->woken_ns || (wait->working && event->type == EVENT_THREAD_WAKE))
		return;
	wait->woken_ns = time_ns;
	wait->waker_cpu = event->cpu;
	wait->waker_irq = cpu->thread == tid ? cpu->thread_irq : cpu->handlers ? cpu->irq : 0;
	wait->waker = by_task && task_is_known(event->task) ? event->task->tid : 0;
	if (wait->state == WAIT_AWAY)
		wait->state = WAIT_BLOCKED;
	if (wait->state != WAIT_RUNNABLE)
		wait_enter(timeline, wait, WAIT_RUNNABLE, time_ns, event->type == EVENT_TIMER_DUE);
}

/* A look has found the task so. It is taken to have been so since it left its CPU. */
static void wait_see(struct timeline *timeline, const struct event *event, int32_t tid,
		     enum wait_state state)
{
	struct timeline_wait *wait;

	if (tid <= 0 || timeline_runs(timeline, tid))
		return;
	wait = wait_of(timeline, event, tid);
	if (wait->state && timeline_sees_wakes(timeline))
		return;
	if (wait->state == WAIT_AWAY)
		wait->state = state;
	if (wait->state == state)
		return;
	wait_enter(timeline, wait, state, event->time_ns, true);
	wait->woken_ns = 0;
}

static enum wait_state wait_state_of(enum apmu_state state)
{
	return state == APMU_STATE_RUNNABLE ? WAIT_RUNNABLE : WAIT_BLOCKED;
}

static void wait_queue(struct timeline *timeline, uint32_t cpu, int32_t tid)
{
	if (timeline_is_inferred(timeline->model))
		*array_push(&timeline->cpus[cpu % APMU_MAX_CPUS].queued) = tid;
}

/* Nobody waits for an idle CPU: those who did have had it, unseen. */
static void wait_drain(struct timeline *timeline, struct timeline_cpu *cpu)
{
	array_for_each(tid, &cpu->queued) {
		struct timeline_wait *wait = dict_find(&timeline->waits, tid);

		if (!wait || wait->state != WAIT_RUNNABLE)
			continue;
		wait_enter(timeline, wait, WAIT_AWAY, cpu->since_ns, true);
		wait->woken_ns = 0;
	}
	cpu->queued.count = 0;
}

static void wait_see_state(struct timeline *timeline, const struct event *event)
{
	const struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	int32_t tid = event->task_state.task.tid;

	/* In the handler that finds its timer due, it may not have been woken yet. */
	if (event->task_state.on_cpu || (cpu->handlers && cpu->woke && timeline_woken_ns(timeline, tid)))
		return;
	wait_see(timeline, event, tid, wait_state_of(event->task_state.state));
}

static void wait_see_lock(struct timeline *timeline, const struct event *event)
{
	int32_t holder = event->lock_wait.holder.tid;

	wait_see(timeline, event, event->lock_wait.task.tid, WAIT_BLOCKED);
	if (!event->lock_wait.kind || event->lock_wait.holder_on_cpu)
		return;
	wait_see(timeline, event, holder, wait_state_of(event->lock_wait.holder_state));
	wait_queue(timeline, event->lock_wait.holder_cpu, holder);
}

/* What stands in for the tracepoint of wake-ups. */
static void wait_infer(struct timeline *timeline, const struct event *event)
{
	switch (event->type) {
	case EVENT_THREAD_WAKE:
		wait_wake(timeline, event, event->thread.task.tid, 0);
		break;
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		wait_of(timeline, event, event->thread.task.tid)->working = event->type == EVENT_THREAD_START;
		break;
	case EVENT_TIMER_DUE:
		wait_wake(timeline, event, event->timer_due.task.tid, event->timer_due.late_ns);
		wait_queue(timeline, event->cpu, event->timer_due.task.tid);
		break;
	case EVENT_RUNNING:
		if (!event->running.task.tid)
			wait_drain(timeline, &timeline->cpus[event->cpu]);
		break;
	default:
		break;
	}
}

void timeline_waits_add(struct timeline *timeline, const struct event *event)
{
	if (event->type == EVENT_THREAD_WAKE) {
		timeline->cpus[event->cpu].thread = event->thread.task.tid;
		timeline->cpus[event->cpu].thread_irq = event->thread.irq;
	}
	if (!timeline_sees_tasks(timeline->model)) {
		if (event->type == EVENT_WAIT_BEGIN || event->type == EVENT_WAIT_END)
			wait_see(timeline, event, event->wait.task.tid,
				 event->type == EVENT_WAIT_BEGIN ? WAIT_BLOCKED : WAIT_NONE);
	} else if (event->type == EVENT_WAKE || event->type == EVENT_WAIT_WAKE) {
		wait_wake(timeline, event, event->wake.task.tid, 0);
	} else if (event->type == EVENT_TASK_STATE) {
		wait_see_state(timeline, event);
	} else if (event->type == EVENT_LOCK_WAIT) {
		wait_see_lock(timeline, event);
	} else if (!timeline_sees_wakes(timeline)) {
		wait_infer(timeline, event);
	}
}

uint64_t timeline_woken_ns(const struct timeline *timeline, int32_t tid)
{
	const struct timeline_wait *wait = dict_find(&timeline->waits, &tid);

	return wait ? wait->woken_ns : 0;
}

void timeline_waits_end(struct timeline *timeline, uint64_t time_ns)
{
	struct timeline_wait *wait;

	dict_for_each(wait, &timeline->waits)
		wait_enter(timeline, wait, WAIT_NONE, time_ns,
			   wait->state == WAIT_BLOCKED && !timeline_sees_wakes(timeline));
	dict_free(&timeline->waits);
	for (uint32_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		array_free(&timeline->cpus[cpu].queued);
}
