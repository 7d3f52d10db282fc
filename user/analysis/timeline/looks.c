// SPDX-License-Identifier: GPL-2.0
/*
 * A watched task's wake-ups and sleeps, on a kernel without tracepoints. Each look says
 * how it is now, and the scheduler's account says when it ran since the look before.
 */
#include "analysis/timeline/timelines.h"
#include "base/order.h"

struct look {
	const struct event *event;
	const struct event_task_state *seen;
	struct task_timeline *task;
	uint64_t since_ns;	/* the look before */
	bool known;		/* how it was then */
	bool ran, slept;	/* meanwhile */
};

static void look_wake(struct timelines *timelines, const struct look *look)
{
	const struct event *event = look->event;
	const struct event_task_state *seen = look->seen;
	uint64_t ago_ns = look->ran ? (uint64_t)seen->left_ns + seen->ran_ns + seen->made_way_ns : 0;
	uint64_t woken_ns = event->time_ns - min_u64(ago_ns, event->time_ns - look->since_ns);

	timelines_wake(timelines, look->task, timelines_guess_waker(timelines, event, look->task, woken_ns),
		       event->cpu);
}

/* Its switches and sleeps have records of their own, so only a wake-up is news. */
static void look_between_switches(struct timelines *timelines, struct look *look)
{
	struct task_timeline *task = look->task;
	bool asleep = look->seen->state != APMU_STATE_RUNNABLE;

	look->ran = false;
	if (task_timeline_is(task, asleep ? INTERVAL_ASLEEP : INTERVAL_AWAKE) &&
	    (asleep || task->now.cpu == look->event->cpu))
		return;
	if (asleep && !task_timeline_is(task, INTERVAL_AWAKE))
		task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP, look->event->time_ns)->cpu =
			look->event->cpu;
	else if (!asleep && task_timeline_is(task, INTERVAL_ASLEEP))
		look_wake(timelines, look);
	else if (!asleep)
		timelines_rise(timelines, task, look->event->time_ns, look->event->cpu);
}

/*
 * No look met that sleep. In doubt it is rest. It and the time before are given some length, or
 * the next job's waker would take the place of the edge that began this stretch awake.
 */
static void look_lap(struct timelines *timelines, struct look look)
{
	look.task->site = 0;
	look.task->lapped_ns = look.event->time_ns;
	timelines_fall_asleep(timelines, look.task, APMU_STATE_SLEEPING,
			      min_u64(look.since_ns + 1, look.event->time_ns), look.event->cpu);
	look.since_ns = min_u64(look.since_ns + 2, look.event->time_ns);
	look_wake(timelines, &look);
}

/* Brings its timeline up to the time in the window in which it was awake, if there was one. */
static void look_rise(struct timelines *timelines, const struct look *look)
{
	struct task_timeline *task = look->task;
	const struct event *event = look->event;
	bool asleep = look->seen->state != APMU_STATE_RUNNABLE;

	if (look->known && task_timeline_is(task, INTERVAL_ASLEEP)) {
		if (!asleep || look->ran)
			look_wake(timelines, look);
	} else if (look->known && task_timeline_is(task, INTERVAL_AWAKE) && !asleep && look->slept) {
		/* On its way out of such a nap it may sleep on the timer thread's spinlock. */
		if (!timelines_soft_nap_ended(timelines, event, task))
			look_lap(timelines, *look);
	} else if (!asleep && (!task_timeline_is(task, INTERVAL_AWAKE) || task->now.vague ||
			       task->now.cpu != event->cpu)) {
		timelines_rise(timelines, task, event->time_ns, event->cpu);
	}
}

static void look_alone(struct timelines *timelines, const struct look *look)
{
	const struct event_task_state *seen = look->seen;
	struct task_timeline *task = look->task;
	struct change *change = &timelines->change;
	const struct event *event = look->event;

	if (look->ran && task_timeline_is(task, INTERVAL_AWAKE) && task->now.cpu != event->cpu) {
		task->moved_ns = event->time_ns;
		task->moved_from = task->now.cpu;
	}
	look_rise(timelines, look);
	if (look->ran) {
		task->run_ns += seen->ran_ns;
		change->ran = task;
		change->ran_ns = task->left_ns;
		change->window_ns = min_u64(task->left_ns - look->since_ns, 2ULL * seen->ran_ns);
	}
	if (seen->state == APMU_STATE_SLEEPING || seen->state == APMU_STATE_BLOCKED) {
		task->falling = seen->state;
	} else if (seen->state != APMU_STATE_RUNNABLE) {
		/* Whatever it was woken for, that is no job. */
		change->woken = NULL;
		task->site = 0;
		timelines_fall_asleep(timelines, task, seen->state, task->left_ns, event->cpu);
	}
}

/* A worker that is not followed may have worked and slept for anyone since its last record. */
static void look_at_worker(struct timelines *timelines, struct look *look)
{
	struct task_timeline *task = look->task;
	const struct event *event = look->event;

	if (look->known && (!task->poll_asleep || !task->resting))
		return;
	/* If the handler, its softirq or another CPU's handler woke it, it has not been busy for long. */
	look->known = !look->seen->earlier || (timelines_in_ipi(timelines, event) && !look->seen->on_cpu) ||
		      timelines_softirq_source(timelines, event);
	look->known &= !!look->seen->window_ns;
	look->ran = look->seen->on_cpu;
	look->slept = false;
	if (timelines->exact_switches || !look->known || task_timeline_is(task, INTERVAL_ASLEEP))
		return;
	task->site = 0;
	task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP, look->since_ns)->cpu = event->cpu;
}

/* The end of its job would never be seen. */
static void look_drop(struct timelines *timelines, const struct look *look)
{
	struct task_timeline *task = look->task;

	task->polled = false;
	task->worker = false;
	task->poll_known = false;
	if (timelines->exact_switches)
		return;
	task->site = 0;
	task_timeline_split(&timelines->tasks, task, look->event->time_ns)->vague = true;
	timelines->change.strayed = task;
}

void timelines_add_look(struct timelines *timelines, const struct event *event)
{
	const struct event_task_state *seen = &event->task_state;
	struct task_timeline *task = timelines_task(timelines, event, seen->task.tid);
	struct look look = {
		event, seen, task, event->time_ns - min_u64(seen->window_ns, event->time_ns),
		.known = task->poll_known,
		.ran = seen->on_cpu || (task->poll_known && task->switches != seen->switches),
		.slept = task->sleeps != seen->sleeps,
	};

	if (seen->dropped)
		return look_drop(timelines, &look);
	if (seen->worker)
		look_at_worker(timelines, &look);
	task->polled = true;
	task->worker = seen->worker;
	task->poll_known = true;
	task->poll_asleep = seen->state != APMU_STATE_RUNNABLE;
	task->switches = seen->switches;
	task->sleeps = seen->sleeps;
	task->left_ns = event->time_ns - (seen->on_cpu ? 0 : min_u64(seen->left_ns, event->time_ns - look.since_ns));
	if (look.ran)
		task->seen_ns = event->time_ns;
	if (timelines->exact_switches)
		look_between_switches(timelines, &look);
	else
		look_alone(timelines, &look);
}
