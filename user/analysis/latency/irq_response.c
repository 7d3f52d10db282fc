// SPDX-License-Identifier: GPL-2.0
/* From an interrupt that was due to the end of its handler, softirq, thread and work items. */
#include <stdio.h>

#include "analysis/latency/latency_state.h"
#include "base/order.h"

/* The vectors that the tick raises: timer, sched, hrtimer and RCU. */
#define TICK_SOFTIRQS	(1U << 1 | 1U << 7 | 1U << 8 | 1U << 9)

/* Where nothing says so, what turns up this soon after an IRQ's work is taken for its doing. */
#define LINGER_NS	50000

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
		line->followed = line->choices ||
				 !(irq->flags & (APMU_IRQ_PER_CPU | APMU_IRQ_OURS | APMU_IRQ_CHAINED));
		latency->irq_presence.found |= line->choices;
	}
	line->threaded = irq->flags & APMU_IRQ_THREADED;
	line->timer = irq->flags & APMU_IRQ_TIMER;
	return line;
}

static const struct line *latency_line_at_risk(struct latency *latency, uint32_t cpu,
					       int32_t culprit)
{
	const struct line *line, *best = NULL;

	dict_for_each(line, &latency->lines) {
		if (line->cpu != cpu || (int32_t)line->irq == culprit ||
		    (latency->options.irqs.count ? !line->choices : !line->followed || !line->count))
			continue;
		if (!best || line->threaded > best->threaded ||
		    (line->threaded == best->threaded && line->count > best->count))
			best = line;
	}
	return best;
}

/* A response that will be reported takes the blackouts that it meets with it. */
static bool latency_absorbs(const struct latency *latency, uint32_t cpu, uint64_t now_ns)
{
	const struct job *job;

	for_each_job(job, latency) {
		const struct task_timeline *task = job->task ? &job->task->timeline : NULL;

		if (!job->counts || !job_is_late(latency, job, now_ns) || job->kind == JOB_MARK)
			continue;
		if (task ? task->now.state == INTERVAL_AWAKE && task->now.cpu == cpu &&
			   (job->kind != JOB_TASK || !task->arrived_ns) :
			   job->cpu == cpu && job->response->irq_choices)
			return true;
	}
	return false;
}

/* No one that we follow was hit by this blackout, but it was only luck. */
void latency_judge_blackout(struct latency *latency, uint32_t number)
{
	const struct blackout *blackout = &latency_timeline(latency, number)->blackout;
	struct latency_cpu *cpu = &latency->cpus[number];
	uint64_t end_ns = blackout_end(blackout);
	uint64_t start_ns = blackout_start(blackout, end_ns, cpu->judged_ns);
	struct incident head, *incident;
	static struct incident_room room;
	const struct line *line;
	char name[16];

	cpu->judged_ns = max_u64(cpu->judged_ns, end_ns);
	if (end_ns - start_ns < latency->findings.threshold_ns || latency_ignores_irqs(latency) ||
	    latency_absorbs(latency, number, end_ns))
		return;
	head = incident_at(number, start_ns);
	incident = incident_open(&room, &head);
	blackout_explain(blackout, incident, start_ns, end_ns);
	incident_name_handlers(incident, latency->model);
	incident_conclude(incident, &latency->model->names);
	line = latency_line_at_risk(latency, number, incident->cause == CAUSE_HARDIRQ ?
				    incident_main(incident)->irq : INCIDENT_NO_IRQ);
	if (!line && latency->options.irqs.count)
		return;
	snprintf(name, sizeof(name), "CPU %u", number);
	incident->victim = line ? line->name : names_intern(&latency->model->names, name);
	incident->irq = line ? (int32_t)line->irq : INCIDENT_NO_IRQ;
	incident->irq_name = line ? line->name : NULL;
	incident->hypothetical = true;
	incident->clock_khz = cpu_clock_khz(&blackout->clock, NULL);
	incident->assumed_ns = incident->latency_ns;
	latency_report(latency, incident);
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

static void latency_irq_entry(struct latency *latency, const struct event *event)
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
	if (line->choices || !latency->options.irqs.count)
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
	if (latency->timelines.exact_sleeps)
		return job_finish(latency, job, event->time_ns, JOB_DONE);
	job_measure(latency, job, event->time_ns, JOB_DONE);
	job->bridged = false;
	job_keep_until(latency, job, event->time_ns + LINGER_NS);
}

static void latency_irq_exit(struct latency *latency, const struct event *event)
{
	struct line *line = latency_line(latency, event->irq.number);
	struct job *job = line->followed ? job_find(latency, JOB_HANDLER, event->cpu, line->irq) : NULL;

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

static void latency_thread_wake(struct latency *latency, const struct event *event)
{
	struct followed *thread = latency_thread(latency, event);
	struct job *job = job_find(latency, JOB_HANDLER, event->cpu, event->thread.irq);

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

static void latency_thread_start(struct latency *latency, const struct event *event)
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
	job = latency_thread(latency, event)->job ?: latency_thread_unannounced(latency, event, thread, line);
	if (!job)
		return;
	/* Behind an expander, the device's IRQ runs inside the expander's thread. */
	if (job->started && (line->choices || !job->response->irq_choices))
		job_set_irq(latency, job, line);
	job->started = true;
}

static void latency_thread_end(struct latency *latency, const struct event *event)
{
	struct followed *thread = latency_thread(latency, event);

	if (thread->job && thread->job->started && !thread->timeline.thread_depth)
		latency_work_done(latency, thread->job, event);
}

/* Softirqs and work items */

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
	const struct edge *edge =
		&timelines_cpu(&latency->timelines, event->cpu)->raised[event->irq.number % TIMELINES_VECTORS];
	const struct job *from = job_acting(latency, event);

	if (from && edge->time_ns == event->time_ns && (edge->tid || edge->irq >= 0))
		latency_hand_to_softirq(latency, from, event, edge);
}

static void latency_softirq_entry(struct latency *latency, const struct event *event)
{
	struct job *job = job_find(latency, JOB_SOFTIRQ, event->cpu, event->irq.number), *from;
	struct edge *serving = &timelines_cpu(&latency->timelines, event->cpu)->serving;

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

static void latency_softirq(struct latency *latency, const struct event *event)
{
	struct job *job;

	if (event->irq.number >= TIMELINES_VECTORS || TICK_SOFTIRQS & 1U << event->irq.number)
		return;
	if (event->type == EVENT_SOFTIRQ_RAISE)
		return latency_softirq_raise(latency, event);
	if (event->type == EVENT_SOFTIRQ_ENTRY)
		return latency_softirq_entry(latency, event);
	for_each_job(job, latency)
		if (job->kind == JOB_SOFTIRQ && job->cpu == event->cpu && job->started && !job->until_ns)
			job_finish(latency, job, event->time_ns, JOB_DONE);
}

/* A kworker is a normal task, so an item's wait counts only for an IRQ that the user has named. */
static void latency_work_queue(struct latency *latency, const struct event *event)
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
	job->counts = from->counts && job->response->irq_choices && from->kind != JOB_TASK;
}

static void latency_work(struct latency *latency, const struct event *event)
{
	struct followed *worker = followed_of(timelines_find(&latency->timelines,
							     event->change.task.tid));
	struct job *job;

	if (worker->job && worker->job->kind == JOB_TASK && worker->job->counts)
		job_finish(latency, worker->job, event->time_ns, JOB_DONE);
	else if (worker->job && (worker->job->kind != JOB_WORK || event->type == EVENT_WORK_START))
		job_drop(latency, worker->job);
	else if (worker->job)
		job_finish(latency, worker->job, event->time_ns, JOB_DONE);
	job = event->type == EVENT_WORK_START ? job_find(latency, JOB_WORK, 0, event->change.value) : NULL;
	if (!job)
		return;
	job->started = true;
	job_give(job, worker);
}

void latency_add_irq(struct latency *latency, const struct event *event)
{
	switch (event->type) {
	case EVENT_IRQ_ENTRY:
		return latency_irq_entry(latency, event);
	case EVENT_IRQ_EXIT:
		return latency_irq_exit(latency, event);
	case EVENT_THREAD_WAKE:
		return latency_thread_wake(latency, event);
	case EVENT_THREAD_START:
		return latency_thread_start(latency, event);
	case EVENT_THREAD_END:
		return latency_thread_end(latency, event);
	case EVENT_SOFTIRQ_RAISE:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		return latency_softirq(latency, event);
	case EVENT_WORK_QUEUE:
		return latency_work_queue(latency, event);
	case EVENT_WORK_START:
	case EVENT_WORK_END:
		return latency_work(latency, event);
	default:
		return;
	}
}
