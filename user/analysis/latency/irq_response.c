// SPDX-License-Identifier: GPL-2.0
/* From an interrupt that was due to the end of its handler and its thread. */
#include "analysis/latency/latency_state.h"
#include "base/order.h"

struct line *latency_line(struct latency *latency, uint32_t number)
{
	const struct irq *irq = model_irq(latency->model, number);
	struct line *line = latency->last_line;

	if (!line || line->irq != number)
		line = dict_get(&latency->lines, &number);
	latency->last_line = line;
	if (line->name != irq->name) {
		line->name = irq->name;
		line->choices = choices_of_irq(&latency->options.irqs, number, irq->name);
		line->followed = line->choices || (irq_is_device(irq) && !(irq->flags & APMU_IRQ_CHAINED));
		latency->irq_presence.found |= line->choices;
	}
	line->threaded = irq->flags & APMU_IRQ_THREADED;
	line->timer = irq->flags & APMU_IRQ_TIMER;
	return line;
}

/* Handlers */

void job_set_irq(struct latency *latency, struct job *job, const struct line *line)
{
	struct response *response = job->response;

	response->head.irq = line->irq;
	response->head.irq_name = line->name;
	response->head.victim = line->name;
	response->irq_choices = line->choices;
	response->of_irq = line->choices || !latency_options_choose(&latency->options);
	job->counts = response->of_irq;
}

void latency_irq_entry(struct latency *latency, const struct event *event)
{
	const struct blackout *blackout = &latency_timeline(latency, event->cpu)->blackout;
	struct line *line = latency_line(latency, event->irq.number);
	uint64_t entry_ns = blackout->handler_ns ?: event->time_ns, start_ns;
	struct latency_cpu *cpu = &latency->cpus[event->cpu];
	struct response *response;
	struct job *job;

	if (!line->followed)
		return;
	/* When the device raised its line cannot be seen: take the earliest that it may be. */
	start_ns = blackout_start(blackout, entry_ns, line->entered_ns);
	line->cpu = event->cpu;
	line->count++;
	job = job_begin(latency, JOB_HANDLER, event->cpu,
			event->time_ns > start_ns + BLACKOUT_BREAK_NS ? start_ns : event->time_ns);
	if (!job)
		return;
	response = job->response;
	job->key = line->irq;
	job->edge = (struct edge){
		.since_ns = event->time_ns, .irq = line->irq, .kind = EDGE_IRQ, .cpu = event->cpu,
	};
	job_set_irq(latency, job, line);
	job_explain_entry(latency, job, event);
	response->head.assumed_ns = event->time_ns - response->head.start_ns;
	if (response->head.from_idle && start_ns == entry_ns &&
	    entry_ns > blackout_end(blackout) + blackout->exits.slowest_ns)
		response->head.unseen_exit_ns = blackout->exits.slowest_ns;
	response->has_counts = event->counts.present;
	response->counts_cpu = event->cpu;
	response->cycles = event->counts.cycles;
	response->instructions = event->counts.instructions;
	/* If no masked time is known yet, the probe's sample may still come and reveal some. */
	if ((line->choices || !latency->options.irqs.count) && start_ns < entry_ns)
		cpu->judged_ns = max_u64(cpu->judged_ns, entry_ns);
}

/* The IRQ's own work is over, in its handler or its thread. */
static void latency_work_done(struct latency *latency, struct job *job, const struct event *event)
{
	struct response *response = job->response;

	if (response->has_counts && event->counts.present && event->cpu == response->counts_cpu)
		response->head.work = (struct work){
			(uint32_t)(event->counts.cycles - response->cycles),
			(uint32_t)(event->counts.instructions - response->instructions),
		};
	if (job->counts && job_is_late(latency, job, event->time_ns) &&
	    (job->kind == JOB_THREAD || response->irq_choices || response->head.thread.comm ||
	     response->head.task.comm))
		latency->cpus[event->cpu].judged_ns = event->time_ns;
	if (latency->timelines.looks)
		latency_hand_to_worker(latency, job);
	job_conclude(latency, job, event->time_ns);
}

void latency_irq_exit(struct latency *latency, const struct event *event)
{
	struct line *line = latency_line(latency, event->irq.number);
	struct job *job = line->followed ? job_find(latency, JOB_HANDLER, event->cpu, line->irq) : NULL;
	struct job *old;

	/* The looks of this handler have shown all that the one before has set going. */
	if (job && latency->timelines.looks)
		for_each_job(old, latency)
			if (old->kind == JOB_HANDLER && old->cpu == event->cpu && old->over_ns)
				job_drop(latency, old);
	line->entered_ns = event->time_ns;
	if (line->timer && event->irq.paired)
		latency->cpus[event->cpu].expired_ns = event->time_ns - event->irq.duration_ns;
	if (job && job->response->head.thread.comm)
		job_drop(latency, job);
	else if (job)
		latency_work_done(latency, job, event);
}

/* Threads */

static struct job *latency_hand_to_thread(struct latency *latency, struct job *handler,
					  struct followed *thread)
{
	struct job *job = job_hand_on(latency, handler, JOB_THREAD);

	if (!job)
		return NULL;
	job->counts = job->response->of_irq;
	job->response->head.thread = thread->timeline.actor;
	job_give(job, thread);
	return job;
}

static struct followed *latency_thread(struct latency *latency, const struct event *event)
{
	struct followed *thread = followed_of(timelines_find(&latency->timelines,
							     event->thread.task.tid));

	if (thread->job && thread->job->kind != JOB_THREAD)
		job_drop(latency, thread->job);
	return thread;
}

/* The handler was forced into a thread, and the response goes on in the action's secondary. */
static void latency_secondary_wake(struct latency *latency, const struct event *event,
				   struct followed *secondary)
{
	struct job *job = job_acting(latency, event);

	if (!job || job->kind != JOB_THREAD)
		return;
	if (secondary->job || latency_hand_to_thread(latency, job, secondary))
		job_drop(latency, job);
}

void latency_thread_wake(struct latency *latency, const struct event *event)
{
	struct followed *thread = latency_thread(latency, event);
	struct job *job = job_find(latency, JOB_HANDLER, event->cpu, event->thread.irq);

	if (!job && !latency->model->cpus[event->cpu].spans.depth)
		return latency_secondary_wake(latency, event, thread);
	if (!job || job->response->head.thread.comm)
		return;
	/* An earlier interrupt is still waiting for the thread, and has waited longer. */
	if (thread->job)
		job_drop(latency, job);
	else
		latency_hand_to_thread(latency, job, thread);
}

/* A thread can start with no wake seen: on another CPU, or for an IRQ that came as it worked. */
static struct job *latency_thread_unannounced(struct latency *latency, const struct event *event,
					      struct followed *thread, const struct line *line)
{
	struct job *job;

	for_each_job(job, latency)
		if (job->kind == JOB_HANDLER && job->key == line->irq && !job->cut_ns)
			return latency_hand_to_thread(latency, job, thread);
	job = job_begin(latency, JOB_THREAD, event->cpu, event->time_ns);
	if (!job)
		return NULL;
	job_set_irq(latency, job, line);
	job->response->head.thread = thread->timeline.actor;
	job_give(job, thread);
	return job;
}

void latency_thread_start(struct latency *latency, const struct event *event)
{
	const struct task_timeline *timeline = timelines_find(&latency->timelines,
							      event->thread.task.tid);
	struct line *line = latency_line(latency, event->thread.irq);
	struct followed *thread = followed_of(timeline);
	struct job *job = thread->job;

	/* Its handler has woken it by name. */
	if (job && job->kind == JOB_TASK && job->response->head.irq == (int32_t)line->irq) {
		job->kind = JOB_THREAD;
		job->counts = job->response->of_irq;
		job->response->head.thread = timeline->actor;
	}
	job = latency_thread(latency, event)->job ?:
	      latency_thread_unannounced(latency, event, thread, line);
	if (!job)
		return;
	/* Behind an expander, the device's IRQ runs inside the expander's thread. */
	if (job->started && (line->choices || !job->response->irq_choices))
		job_set_irq(latency, job, line);
	job->started = true;
}

void latency_thread_end(struct latency *latency, const struct event *event)
{
	struct followed *thread = latency_thread(latency, event);

	if (thread->job && thread->job->started && !thread->timeline.thread_depth)
		latency_work_done(latency, thread->job, event);
}
