// SPDX-License-Identifier: GPL-2.0
/* Which job has woken a task. Where looks only guess at the waker, it may be over already. */
#include "analysis/latency/latency_state.h"

/* That of @task, or with NULL of the handler of @irq, which has only just ended; or NULL. */
static struct job *latency_job_just_over(struct latency *latency, const struct followed *task,
					 int32_t irq)
{
	struct job *job, *latest = NULL;

	for_each_job(job, latency)
		if (job->over_ns && job->task == task && (task || job->key == (uint64_t)irq) &&
		    (!latest || job->over_ns > latest->over_ns))
			latest = job;
	return latest;
}

/* Of a job that @waker has ended in a look's window and one that it has begun in it, the first. */
static struct job *latency_job_in_window(struct latency *latency, const struct event *event,
					 const struct followed *waker)
{
	struct job *over = latency_job_just_over(latency, waker, 0);

	if (!over || (waker->job && waker->job->born_ns != event->time_ns))
		return waker->job;
	/* On this CPU the look before would have seen whatever an older one did. */
	if (waker->timeline.now.cpu == event->cpu && over->over_ns + event->task_state.window_ns < event->time_ns)
		return waker->job;
	return over;
}

static bool job_is_irq_work(const struct job *job)
{
	return !job->cut_ns && (job->kind == JOB_THREAD ? job->started : job->kind == JOB_HANDLER);
}

static struct job *edge_lay_to(struct edge *edge, struct job *job)
{
	edge->kind = job->task ? EDGE_TASK : EDGE_NONE;
	edge->tid = job->task ? job->task->timeline.tid : 0;
	return job;
}

/* An IPI has brought a task, and so the oldest IRQ's work that is going on, or has just ended. */
static struct job *latency_waker_by_ipi(struct latency *latency, const struct event *event, struct edge *edge)
{
	struct job *job, *oldest = NULL;

	for_each_job(job, latency)
		if (job_is_irq_work(job) && !job->response->head.task.comm &&
		    (job->kind == JOB_THREAD || job->over_ns + LINGER_NS >= event->time_ns) &&
		    (!oldest || job->born_ns < oldest->born_ns))
			oldest = job;
	return oldest ? edge_lay_to(edge, oldest) : NULL;
}

/* A busy CPU needs no IPI, and one that is awake may run the task first. So: the IRQ that fed it last. */
static struct job *latency_waker_by_habit(struct latency *latency, const struct event *event,
					  struct followed *task)
{
	struct edge *edge = &task->timeline.now.edge;
	struct job *job;

	if (!task->fed_by || !latency->timelines.looks)
		return NULL;
	for_each_job(job, latency) {
		if (!job_is_irq_work(job) || job->response->head.irq != (int32_t)task->fed_by->irq ||
		    job->cpu == event->cpu || response_has(job->response, task->timeline.tid) ||
		    (job->over_ns && job->over_ns + event->task_state.window_ns < event->time_ns))
			continue;
		edge->probable = true;
		return edge_lay_to(edge, job);
	}
	return NULL;
}

static struct job *latency_find_waker(struct latency *latency, const struct event *event,
				      struct followed *task, const struct followed *waker)
{
	struct edge *edge = &task->timeline.now.edge;

	if (!edge->guessed)
		return edge->kind && event->type != EVENT_SWITCH ? job_acting(latency, event) : NULL;
	if (edge->kind == EDGE_TASK && !waker)
		return NULL;
	if (edge->kind == EDGE_TASK)
		return latency->timelines.looks ? latency_job_in_window(latency, event, waker) : waker->job;
	if (edge->kind == EDGE_SOFTIRQ)
		return latency_job_just_over(latency, waker, edge->irq);
	if (edge->kind != EDGE_IRQ)
		return edge->kind ? NULL : latency_waker_by_habit(latency, event, task);
	if (model_irq(latency->model, edge->irq)->flags & APMU_IRQ_IPI)
		return latency_waker_by_ipi(latency, event, edge);
	return job_acting(latency, event);
}

struct job *latency_waker(struct latency *latency, const struct event *event, struct followed *task,
			  const struct followed *waker)
{
	struct job *job = latency_find_waker(latency, event, task, waker);

	if (job)
		task->fed_by = job_is_irq_work(job) ? latency_line(latency, job->response->head.irq) : NULL;
	return job;
}
