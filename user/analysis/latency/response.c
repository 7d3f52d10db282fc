// SPDX-License-Identifier: GPL-2.0
/* The end of a job: how long its response took, whether that needs explaining, and who hears. */
#include "analysis/latency/latency_state.h"
#include "base/order.h"

void latency_list(struct latency *latency, struct incident *incident)
{
	if (findings_add(&latency->findings, incident, &latency->model->names) &&
	    latency->options.on_incident)
		latency->options.on_incident(latency->options.context, incident);
}

static void latency_date(const struct latency *latency, struct incident *incident)
{
	const struct model *model = latency->model;
	uint64_t wall_ns = facts_number(&model->facts, "time.wall_ns");

	incident->told_ns = model->now_ns;
	/* Runs from several boots share no clock. */
	if (wall_ns && !facts_number(&model->facts, "excerpt.runs"))
		incident->wall_ns = wall_ns + incident->start_ns - model->start_ns;
}

void latency_report(struct latency *latency, struct incident *incident)
{
	if (incident->latency_ns >= latency->findings.threshold_ns) {
		if (latency_is_kept(latency, incident))
			return;
		latency_date(latency, incident);
		if (latency_hold_undecided(latency, incident))
			return;
	}
	latency_list(latency, incident);
}

static enum job_rule latency_rule(const struct latency *latency, const struct job *job)
{
	const struct latency_options *options = &latency->options;

	if (job->kind == JOB_MARK || (job->response->irq_choices && options->tasks.count))
		return JOBS_COUNT;
	return latency_options_choose(options) ? JOBS_COUNT_PAST_USUAL : JOBS_ARE_FREE;
}

/* A slow handler with no thread or task behind it is a culprit, not a victim. */
static void incident_excuse_handler(struct incident *incident)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++)
		if (incident->parts[i].phase == PHASE_HANDLER ||
		    incident->parts[i].phase == PHASE_SOFTIRQ)
			ns += incident->parts[i].ns;
	if (2 * ns >= incident->latency_ns)
		incident->rule = NOTHING_COUNTS;
}

/* Whether the job's victim is its own task or mark, and not the IRQ that began it. */
static bool job_is_own_victim(const struct job *job)
{
	return job->kind == JOB_MARK ||
	       (job->kind == JOB_TASK && (!job->response->of_irq || job->response->told));
}

/* Fills in all but the path. */
static void job_describe(const struct job *job, struct incident *incident, enum job_end how)
{
	const struct task_timeline *task = job->task ? &job->task->timeline : NULL;

	incident->unfinished = how == JOB_UNFINISHED;
	incident->end_lost = how == JOB_LOST;
	incident->error_ns += job->error_ns;
	if (task && job->kind >= JOB_TASK)
		incident->task = task->actor;
	if (task && job->until_rest) {
		incident->rest = task->rest_name;
		incident->rest_is_mixed = rest_is_mixed(&task->rest);
	}
	if (job->kind == JOB_TASK && job_is_own_victim(job)) {
		incident->about_task = true;
		incident->victim = incident->task.comm;
	}
}

/* Returns NULL if it is nobody's concern. */
static struct incident *job_incident(struct latency *latency, const struct job *job, uint64_t end_ns,
				     enum job_end how, struct incident_room *room)
{
	const struct response *response = job->response;
	const struct cpu_timeline *cpu = latency_timeline(latency, response->head.cpu);
	const struct line *line = NULL;
	struct incident *incident;

	/* An IRQ that is stuck keeps waiting the task that it would have led to. */
	if (job->kind == JOB_THREAD && latency_ignores_irqs(latency) && (job->bridged || how))
		line = latency_line(latency, response->head.irq);
	if (line ? !line->woke_choices : !job->counts || (response->told && !job_is_own_victim(job)))
		return NULL;
	if (job_is_late(latency, job, end_ns)) {
		incident = job_explain(latency, job, end_ns, room);
		incident->clock_khz = cpu_clock_khz(&cpu->blackout.clock, &response->clock);
	} else {
		incident = incident_open(room, &response->head);
		incident->latency_ns = end_ns - min_u64(incident->start_ns, end_ns);
	}
	job_describe(job, incident, how);
	incident->rule = latency_rule(latency, job);
	if (incident->rule == JOBS_ARE_FREE && job->kind < JOB_THREAD && !incident->thread.comm &&
	    !incident->task.comm)
		incident_excuse_handler(incident);
	if (line) {
		incident->task = line->woke;
		incident->about_task = true;
		incident->victim = line->woke.comm;
	}
	latency_decide(latency, incident);
	/* With no start of its own, it is no response unless it is a late one. */
	return (job->preempted || how) && incident_late_ns(incident) < latency->findings.threshold_ns ?
	       NULL : incident;
}

static void job_note_answer(struct latency *latency, const struct job *job,
			    const struct incident *incident, uint64_t end_ns)
{
	struct followed *task = job->task;
	uint32_t choices = job->choices;

	if (job->kind == JOB_THREAD && incident->about_task)
		choices = latency_line(latency, incident->irq)->woke_choices;
	presence_answer(job->kind == JOB_MARK ? &latency->mark_presence : &latency->task_presence,
			choices, end_ns, 1);
	if (job->kind != JOB_TASK)
		return;
	followed_respond(task, 1);
	if (incident_late_ns(incident) < latency->findings.threshold_ns)
		return;
	task->behind_ns = incident->latency_ns;
	task->behind_at_ns = end_ns;
}

void response_tell(struct latency *latency, struct response *response)
{
	struct incident *incident = response->worst ?: &response->head;

	if (!response->end_ns || response->told)
		return;
	response->told = true;
	presence_answer(&latency->irq_presence, response->irq_choices, response->end_ns, 1);
	if (!response->worst)
		incident->latency_ns = response->end_ns - incident->start_ns;
	incident->work = response->head.work;
	latency_report(latency, incident);
	response->head.latency_ns = 0;
	free(response->worst);
	response->worst = NULL;
}

bool job_would_be_incident(struct latency *latency, const struct job *job, uint64_t end_ns)
{
	static struct incident_room room;
	struct incident *incident;

	if (!job_is_late(latency, job, end_ns))
		return false;
	incident = job_explain(latency, job, end_ns, &room);
	incident->rule = latency_rule(latency, job);
	latency_decide(latency, incident);
	return incident_late_ns(incident) >= latency->findings.threshold_ns;
}

/* An IRQ's response is that of its worst job; of two that are much alike, the one further on. */
void job_measure(struct latency *latency, struct job *job, uint64_t end_ns, enum job_end how)
{
	struct response *response = job->response;
	static struct incident_room room;
	struct incident *incident = job_incident(latency, job, end_ns, how, &room);
	uint64_t margin_ns = response->worst ? incident_late_ns(response->worst) : 0;

	job->counts = false;
	latency->findings.unseen_hops += job->doubted && job_would_be_incident(latency, job, end_ns);
	if (!incident)
		return;
	job_note_answer(latency, job, incident, end_ns);
	if (incident->about_task || job->kind == JOB_MARK)
		return latency_report(latency, incident);
	response->end_ns = max_u64(response->end_ns, incident->start_ns + incident->latency_ns);
	if (incident->rest) {
		response->head.rest = incident->rest;
		response->head.rest_is_mixed = incident->rest_is_mixed;
	}
	/* What a program does after passing its job on seldom keeps anyone waiting. */
	if (!job->handed || job->kind != JOB_TASK)
		margin_ns /= 16;
	if (!incident->nr_parts ||
	    (response->worst && incident_late_ns(incident) + (job->handed ? 0 : margin_ns) <
				incident_late_ns(response->worst) + (job->handed ? margin_ns : 0)))
		return;
	free(response->worst);
	response->worst = incident_copy(incident);
}

void job_finish(struct latency *latency, struct job *job, uint64_t end_ns, enum job_end how)
{
	job_measure(latency, job, end_ns, how);
	job_drop(latency, job);
}

/* It is done. Where wake-ups are not exact, those that it has caused may be seen only later. */
void job_conclude(struct latency *latency, struct job *job, uint64_t end_ns)
{
	const struct timelines *timelines = &latency->timelines;
	const struct model *model = latency->model;
	bool several_cpus = model->setup.config.cpus & (model->setup.config.cpus - 1);
	uint64_t look_ns = timelines->looks && (job->kind == JOB_HANDLER || job->kind == JOB_THREAD || several_cpus) ? model->setup.look_ns : 0;

	if (timelines->exact_sleeps || (job->kind == JOB_TASK && !timelines->looks))
		return job_finish(latency, job, end_ns, JOB_DONE);
	job_measure(latency, job, end_ns, JOB_DONE);
	job->bridged = false;
	job->over_ns = end_ns;
	job_keep_until(latency, job, model->now_ns + LINGER_NS + look_ns);
}

void job_peek(struct latency *latency, const struct job *job, uint64_t end_ns)
{
	static struct incident_room room;
	struct incident *incident = job_incident(latency, job, end_ns, JOB_UNFINISHED, &room);

	if (!incident || latency_is_kept(latency, incident))
		return;
	latency_date(latency, incident);
	incident_conclude(incident, &latency->model->names);
	latency->options.on_incident(latency->options.context, incident);
}
