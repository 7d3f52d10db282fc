// SPDX-License-Identifier: GPL-2.0
/* What exact switches add to the timelines: sleeps, with their places, and arrivals. */
#include "analysis/timeline/timelines.h"

void timelines_add_sleep(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->wait.task.tid);
	const struct sleep_site *site = sleep_site_of(&timelines->sites, timelines->model, event);

	task->site = site->key;
	task->place = site->place;
	task->site_kind = site->kind;
	task->holder = event->wait.holder;
	task->lock_id = site->on_lock ? event->wait.lock : 0;
	if (task->holder.tid)
		timelines_task(timelines, event, task->holder.tid);
}

static void timelines_fall_asleep(struct timelines *timelines, struct task_timeline *task,
				  const struct event *event)
{
	struct interval *now = task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP,
						   event->time_ns);
	const struct sleep_site *site = dict_find(&timelines->sites, &task->site);

	timelines->change.slept = task;
	task->resting = !task->thread_depth && !now->work;
	now->cpu = event->cpu;
	if (site) {
		now->site = site->key;
		now->lock = site->lock;
		now->holder = site->on_lock ? task->holder.tid : 0;
		now->holder_prio = task->holder.prio;
		now->lock_id = task->lock_id;
		now->label = site->fault ? task->file : NULL;
		if (event->sched.state == APMU_STATE_BLOCKED && site->kind != SITE_BUSY)
			task->site_kind = SITE_DRIVER;
		if (now->reclaiming)
			task->site_kind = SITE_BUSY;
		task->resting &= rest_expects(&task->rest, task->place, task->site_kind);
	}
	if (!task->resting)
		return;
	task->file = NULL;
	task->rest_name = site ? site->name : NULL;
	if (task->roused_ns && event->sched.state != APMU_STATE_DEAD &&
	    event->sched.state != APMU_STATE_ZOMBIE)
		rest_add_job(&task->rest, task->run_ns);
	/* Its number may go to another program. */
	if (event->sched.state == APMU_STATE_DEAD || event->sched.state == APMU_STATE_ZOMBIE)
		memset(task->rest.places, 0, sizeof(task->rest.places));
}

static void timelines_leave(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->sched.prev.tid);

	task->run_ns += task->arrived_ns ? event->time_ns - task->arrived_ns : 0;
	task->arrived_ns = 0;
	if (event->sched.state == APMU_STATE_RUNNABLE && !task->site) {
		if (!task_timeline_is(task, INTERVAL_AWAKE))
			timelines_rise(timelines, task, event->time_ns, event->cpu);
		return;
	}
	timelines_fall_asleep(timelines, task, event);
	/* Another CPU has woken it on its way out, and is waiting to queue it. */
	if (task->woken_early.time_ns + BLACKOUT_BREAK_NS > event->time_ns && task->woken_early.kind) {
		task->woken_early.time_ns = event->time_ns;
		task->woken_early.disk = NULL;
		timelines_wake(timelines, task, task->woken_early, event->cpu);
		task->woken_early.kind = EDGE_NONE;
	}
}

/* Whoever makes way for a task that waited for a lock has most likely just let go of it. */
static struct edge timelines_guess_edge(const struct timelines *timelines,
					const struct task_timeline *task, const struct event *event)
{
	const struct sleep_site *site = dict_find(&timelines->sites, &task->now.site);

	if (!site || !site->on_lock || task->now.holder || event->sched.prev.tid <= 0)
		return (struct edge){ .time_ns = event->time_ns };
	return (struct edge){
		event->time_ns, .tid = event->sched.prev.tid, .kind = EDGE_TASK, .guessed = true,
	};
}

static void timelines_arrive(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->sched.next.tid);

	if (!task_timeline_is(task, INTERVAL_AWAKE)) {
		struct edge edge = timelines_guess_edge(timelines, task, event);

		if (timelines->exact_wakes && task_timeline_is(task, INTERVAL_ASLEEP))
			timelines_wake(timelines, task, edge, event->cpu);
		else
			timelines_rise(timelines, task, event->time_ns, event->cpu)->edge = edge;
	} else if (task->now.cpu != event->cpu || task->now.label) {
		timelines_rise(timelines, task, event->time_ns, event->cpu);
	}
	task->site = 0;
	task->arrived_ns = event->time_ns;
	timelines->change.ran = task;
	timelines->change.ran_ns = event->time_ns;
}

void timelines_add_switch(struct timelines *timelines, const struct event *event)
{
	timelines_cpu(timelines, event->cpu)->disk = NULL;
	if (event->sched.prev.tid)
		timelines_leave(timelines, event);
	if (event->sched.next.tid)
		timelines_arrive(timelines, event);
}
