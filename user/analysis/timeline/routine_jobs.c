// SPDX-License-Identifier: GPL-2.0
/*
 * A summary of routine jobs. To its task's timeline they are one long nap, and to its
 * CPU's only the last is worth a slice.
 */
#include "analysis/timeline/timelines.h"
#include "base/order.h"

/*
 * Any interrupt tells of the timers that are due. If the timer's own comes just after, and is
 * routine, the task is awake here for a job that has no end but the summary. That is undone.
 * Returns when its nap began.
 */
static uint64_t timelines_resume_nap(struct timelines *timelines, struct task_timeline *task, uint32_t cpu)
{
	const struct interval *nap = interval_before(&timelines->tasks, &task->now);
	uint64_t since_ns = task->now.start_ns;
	struct interval *now;

	if (!task_timeline_is(task, INTERVAL_AWAKE))
		return since_ns;
	now = task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP, since_ns);
	now->cpu = cpu;
	now->edge = (struct edge){};
	now->roused = false;
	if (nap && nap->state == INTERVAL_ASLEEP && !nap->lost) {
		now->site = nap->site;
		since_ns = nap->start_ns;
	}
	task->site = now->site;
	return since_ns;
}

void timelines_add_jobs(struct timelines *timelines, const struct event *event)
{
	const struct event_jobs *jobs = &event->jobs;
	const struct apmu_job *last = &jobs->items[jobs->count - 1];
	struct task_timeline *task = timelines_task(timelines, event, jobs->task.tid);
	uint64_t left_ns = event->time_ns - min_u64(jobs->left_ns, event->time_ns);
	uint64_t due_ns = left_ns - min_u64(last->took_ns, left_ns);
	uint64_t since_ns = min_u64(timelines_resume_nap(timelines, task, event->cpu), due_ns);
	struct change *change = &timelines->change;

	cpu_timeline_add_run(&timelines_cpu(timelines, event->cpu)->timeline, &task->actor,
			     left_ns - min_u64(last->ran_ns, left_ns), left_ns);
	task->switches += jobs->count;
	task->sleeps = (uint16_t)(task->sleeps + jobs->count);
	task->left_ns = left_ns;
	task->woken_by = 0;
	change->slept_ns = since_ns;
	if (task->site && task_timeline_is(task, INTERVAL_ASLEEP)) {
		rest_repeat(&task->rest, task->place, task->site_kind, due_ns - since_ns, jobs->count);
		task->resting = task->resting || rest_expects(&task->rest, task->place, task->site_kind);
		task_timeline_split(&timelines->tasks, task, left_ns);
	}
	if (task->site && !task->resting)
		return;
	change->repeated = task;
	task->roused_ns = due_ns;
	task->roused_by = 0;
	task->roused_unseen = false;
	for (size_t i = jobs->count - min_u64(jobs->count, REST_JOBS); i < jobs->count; i++)
		rest_add_job(&task->rest, jobs->items[i].ran_ns);
}
