// SPDX-License-Identifier: GPL-2.0
/* Sleeps, with their places; and what exact switches add to the timelines. */
#include "analysis/timeline/timelines.h"

void timelines_add_sleep(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->wait.task.tid);
	const struct sleep_site *site;

	/* A holder that is watched has been told of already. */
	if (event->wait.found && task->polled && !task->falling)
		return;
	site = sleep_site_of(&timelines->sites, timelines->model, event);
	task->site = site->key;
	task->place = site->place;
	task->site_kind = site->kind;
	task->holder = event->wait.holder;
	task->lock_id = site->on_lock ? event->wait.lock : 0;
	if (task->holder.tid)
		timelines_task(timelines, event, task->holder.tid);
	/* The look has just said since when; or for a lock's holder, the record of its waiter. */
	if (task->falling)
		timelines_fall_asleep(timelines, task, task->falling, task->left_ns, event->cpu);
	else if (event->wait.found && task_timeline_is(task, INTERVAL_ASLEEP))
		task->now.site = site->key;
	task->falling = APMU_STATE_RUNNABLE;
}

void timelines_fall_asleep(struct timelines *timelines, struct task_timeline *task,
			   enum apmu_state state, uint64_t time_ns, uint32_t cpu)
{
	struct interval *now = task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP, time_ns);
	const struct sleep_site *site = dict_find(&timelines->sites, &task->site);
	struct change *change = &timelines->change;

	change->slept = task;
	change->asleep_ns = now->start_ns;
	change->exited = state == APMU_STATE_DEAD || state == APMU_STATE_ZOMBIE;
	task->resting = !task->thread_depth && !now->work;
	now->cpu = cpu;
	if (site) {
		now->site = site->key;
		now->lock = site->lock;
		now->holder = site->on_lock ? task->holder.tid : 0;
		now->holder_prio = task->holder.prio;
		now->lock_id = task->lock_id;
		now->label = site->fault ? task->file : site->io ? task->disk : NULL;
		if (state == APMU_STATE_BLOCKED && site->kind != SITE_BUSY)
			task->site_kind = SITE_DRIVER;
		/* A kworker is idle in a state of its own. */
		if (now->reclaiming || (task->worker && blame_work_item(&site->stack, &timelines->model->names)))
			task->site_kind = SITE_BUSY;
		task->resting &= rest_expects(&task->rest, task->place, task->site_kind);
	}
	task->disk = NULL;
	if (!task->resting)
		return;
	task->file = NULL;
	task->rest_name = site ? site->name : NULL;
	/* Its number may go to another program. */
	if (change->exited)
		memset(task->rest.places, 0, sizeof(task->rest.places));
	else if (task->roused_ns)
		rest_add_job(&task->rest, task->run_ns);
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
	timelines_fall_asleep(timelines, task, event->sched.state, event->time_ns, event->cpu);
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

		if ((timelines->exact_wakes || timelines->looks) && task_timeline_is(task, INTERVAL_ASLEEP))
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
