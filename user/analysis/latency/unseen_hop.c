// SPDX-License-Identifier: GPL-2.0
/*
 * Looks only suggest who woke whom. Where a late job may be part of a victim's response, and
 * has not been put there, the answer cannot be "on time".
 */
#include "analysis/latency/latency_state.h"

/* A task that has passed on any of these is expected to pass on the next. */
#define RECENT_JOBS	0x7

/* Whether the late job of another task may be what the victim has waited for. */
static bool job_may_have_held_up(const struct latency *latency, const struct job *job,
				 const struct followed *victim, const struct event *event)
{
	const struct task_timeline *timeline = &victim->timeline;
	const struct edge *edge = &timeline->now.edge;
	bool nameless = edge->kind != EDGE_TASK;

	/* The timer thread may have run for that task's nap alone. */
	if (edge->kind == EDGE_TIMER)
		return timelines_soft_nap_ended(&latency->timelines, event, &job->task->timeline);
	/* It may have waited for the reply, whoever seems to have woken it. */
	if (response_has(job->response, timeline->tid))
		return rest_is_unusual(&timeline->rest, timeline->place, timeline->site_kind) ||
		       (nameless && job->over_ns && !job->handed);
	/* On RT a nap may end with no record, and the look tell of its task only after the victim. */
	if (!job->over_ns && !task_timeline_is(&job->task->timeline, INTERVAL_AWAKE))
		return latency->model->setup.info.kernel & APMU_KERNEL_RT && event->task_state.after_softirq &&
		       nameless && job->task->leads;
	return job->task->leads || job->response->irq_choices ||
	       (nameless && followed_is_realtime_program(job->task));
}

static bool latency_may_have_held_up(struct latency *latency, const struct followed *victim, const struct event *event)
{
	uint64_t now_ns = event->time_ns;
	struct job *job;

	if (victim->job && job_is_late(latency, victim->job, now_ns))
		return false;
	for_each_job(job, latency)
		if (job->kind == JOB_TASK && job->task != victim && !job->choices &&
		    job_is_late(latency, job, job->over_ns ?: now_ns) && job_may_have_held_up(latency, job, victim, event) &&
		    job_would_be_incident(latency, job, job->over_ns ?: now_ns)) {
			job->doubt_counted = true;
			return true;
		}
	return false;
}

static bool latency_works_for_irq(const struct latency *latency, const struct followed *besides)
{
	const struct job *job;

	for_each_job(job, latency)
		if ((job->response->irq_choices || job->doubted) && job->task && job->task != besides)
			return true;
	return false;
}

static bool edge_is_from_interrupt(const struct latency *latency, const struct edge *edge)
{
	return edge->kind == EDGE_TIMER || edge->kind == EDGE_SOFTIRQ ||
	       (edge->kind == EDGE_IRQ && timelines_irq_is_device(&latency->timelines, edge->irq));
}

/* A look has found @task risen from its rest, and it has been given whatever job seems to be its. */
void latency_doubt_rousing(struct latency *latency, struct followed *task, const struct event *event)
{
	const struct edge *edge = &task->timeline.now.edge;

	if (!latency->timelines.looks || !latency_options_choose(&latency->options) ||
	    (edge_is_from_interrupt(latency, edge) && !edge->timer_thread))
		return;
	if (latency_is_victim(latency, task)) {
		latency->findings.unseen_hops += latency_may_have_held_up(latency, task, event);
	} else if (!latency->options.tasks.count && !(task->job && task->job->counts) && !edge->timer_thread &&
		   (followed_is_realtime_program(task) || task->responses) && latency_works_for_irq(latency, task)) {
		if (task->job || latency_begin_task(latency, task, event->cpu, edge->time_ns))
			task->job->doubted = true;
	}
}

/* @job is over, and so is the time in which a look might have shown whom it woke. */
void latency_doubt_dead_end(struct latency *latency, const struct job *job)
{
	struct followed *task = job->task;

	if (job->kind != JOB_TASK || !job->over_ns || !latency->options.tasks.count || job->choices)
		return;
	if (!job->passed && !job->doubt_counted && task->passes & RECENT_JOBS)
		latency->findings.unseen_hops += job_would_be_incident(latency, job, job->over_ns);
	task->passes = task->passes << 1 | job->passed;
}
