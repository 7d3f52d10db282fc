// SPDX-License-Identifier: GPL-2.0
/* The jobs that a handler leaves for later: softirqs and work items. */
#include "analysis/latency/latency_state.h"

/* The vectors that the tick raises: timer, sched, hrtimer and RCU. */
#define TICK_SOFTIRQS	(1U << 1 | 1U << 7 | 1U << 8 | 1U << 9)

static struct job *latency_hand_to_softirq(struct latency *latency, const struct job *from,
					   const struct event *event, const struct edge *edge)
{
	struct job *job = job_hand_on(latency, from, JOB_SOFTIRQ);

	if (!job)
		return NULL;
	job->key = event->irq.number;
	job->cpu = event->cpu;
	job->edge = *edge;
	job->edge.time_ns = 0;
	job->edge.disk = NULL;
	job->counts = job->response->of_irq && from->kind <= JOB_SOFTIRQ;
	return job;
}

static void latency_softirq_raise(struct latency *latency, const struct event *event)
{
	const struct timelines_cpu *cpu = timelines_cpu(&latency->timelines, event->cpu);
	const struct edge *edge = &cpu->raised[event->irq.number];
	const struct job *from = job_acting(latency, event);

	if (from && edge->time_ns == event->time_ns && (edge->tid || edge->irq >= 0))
		latency_hand_to_softirq(latency, from, event, edge);
}

static void latency_softirq_entry(struct latency *latency, const struct event *event)
{
	struct job *job = job_find(latency, JOB_SOFTIRQ, event->cpu, event->irq.number), *from;
	struct edge *serving = &timelines_cpu(&latency->timelines, event->cpu)->serving[event->irq.number];

	for_each_job(from, latency) {
		if (job || from->kind != JOB_HANDLER || !from->until_ns || from->cut_ns ||
		    from->cpu != event->cpu)
			continue;
		*serving = from->edge;
		serving->kind = EDGE_SOFTIRQ;
		job = latency_hand_to_softirq(latency, from, event, serving);
	}
	if (job)
		job->started = true;
}

void latency_softirq(struct latency *latency, const struct event *event)
{
	struct job *job;

	if (event->irq.number >= TIMELINES_VECTORS || TICK_SOFTIRQS & 1U << event->irq.number)
		return;
	if (event->type == EVENT_SOFTIRQ_RAISE)
		return latency_softirq_raise(latency, event);
	if (event->type == EVENT_SOFTIRQ_ENTRY)
		return latency_softirq_entry(latency, event);
	for_each_job(job, latency)
		if (job_is_served(job, event->cpu, event->irq.number))
			job_finish(latency, job, event->time_ns, JOB_DONE);
}

/* A kworker is a normal task, so an item's wait counts only for an IRQ that the user has named. */
void latency_work_queue(struct latency *latency, const struct event *event)
{
	const struct job *from = job_acting(latency, event);
	struct job *job = job_find(latency, JOB_WORK, 0, event->change.value);

	/* It was cancelled. */
	if (job)
		job_drop(latency, job);
	/* An item that queues itself again would never be done. */
	if (!from || (from->kind == JOB_WORK && from->key == event->change.value))
		return;
	job = job_hand_on(latency, from, JOB_WORK);
	if (!job)
		return;
	job->key = event->change.value;
	job->edge = timelines_context(&latency->timelines, event);
	job->edge.disk = NULL;
	job->counts = from->counts && job->response->irq_choices && from->kind != JOB_TASK &&
		      latency->model->setup.config.cpus == latency->model->setup.info.online_cpus;
}

void latency_work(struct latency *latency, const struct event *event)
{
	struct followed *worker = followed_of(timelines_find(&latency->timelines,
							     event->change.task.tid));
	struct job *job;

	/* An item's job ends with it. The worker's own, from its wake-up, has been done by then. */
	if (worker->job)
		job_finish(latency, worker->job, event->time_ns, JOB_DONE);
	job = event->type == EVENT_WORK_START ? job_find(latency, JOB_WORK, 0, event->change.value) : NULL;
	if (!job)
		return;
	job->started = true;
	job->ran_ns = event->time_ns;
	job_give(job, worker);
}
