// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/latency_state.h"
#include "base/mem.h"
#include "base/order.h"

/* Jobs that were kept for a moment after their end, or for the module's word after a loss. */
static void latency_expire(struct latency *latency, uint64_t now_ns)
{
	struct job *job;

	latency->expiry_ns = UINT64_MAX;
	for_each_job(job, latency) {
		if (job->until_ns >= now_ns) {
			latency->expiry_ns = min_u64(latency->expiry_ns, job->until_ns);
		} else if (job->cut_ns) {
			latency_give_up(latency, job, true);
		} else if (job->until_ns) {
			latency_doubt_dead_end(latency, job);
			job_drop(latency, job);
		}
	}
}

static void latency_dispatch(struct latency *latency, const struct event *event)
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
	case EVENT_LONG_WAIT:
		return latency_long_wait(latency, event);
	case EVENT_MISSED_WAIT:
		return latency_missed_wait(latency, event);
	case EVENT_LABEL:
		if (event->label.kind <= APMU_LABEL_END)
			latency_add_mark(latency, event);
		return;
	case EVENT_TASK:
		latency->task_presence.found |= choices_of_task(&latency->options.tasks, event->named.tid,
								event->named.pid, event->named.comm);
		return;
	default:
		return;
	}
}

void latency_add(struct latency *latency, const struct event *event)
{
	const struct blackout *blackout = &latency_timeline(latency, event->cpu)->blackout;
	uint64_t end_ns = blackout_end(blackout);
	const struct change *change;

	latency->findings.threshold_ns = max_u64(latency->findings.threshold_ns,
						 setup_floor_ns(&latency->model->setup));
	if (latency->nr_replayed < latency->model->incidents.count)
		latency_replay_kept(latency, event->time_ns);
	if (event->time_ns > latency->expiry_ns)
		latency_expire(latency, event->time_ns);
	if (event->type == EVENT_LOST || event->type == EVENT_GAP)
		latency_lose(latency, event);
	else if (end_ns > latency->cpus[event->cpu].judged_ns && !blackout->handler_ns &&
		 event->time_ns > end_ns + BLACKOUT_BREAK_NS)
		latency_judge_blackout(latency, event->cpu);
	change = timelines_add(&latency->timelines, event);
	latency_add_change(latency, event, change);
	latency_dispatch(latency, event);
	if (latency->nr_undecided && event->type == EVENT_IRQ_EXIT)
		latency_review_undecided(latency, event->time_ns);
	if (change->turned) {
		jobs_fold(latency, latency->turned_ns);
		latency->turned_ns = event->time_ns;
	}
}

struct latency *latency_new(struct model *model, const struct latency_options *options)
{
	struct latency *latency = mem_zalloc(sizeof(*latency));
	const struct irq *irq;

	latency->model = model;
	latency->options = *options;
	latency_options_complete(&latency->options, model);
	latency->as_kept = !latency_options_choose(options) && !options->threshold_ns;
	timelines_init(&latency->timelines, model, sizeof(struct followed));
	latency->lines = DICT(struct line, irq);
	latency->marks = DICT(struct mark_name, name);
	findings_init(&latency->findings, latency->options.threshold_ns,
		      options->keep ?: max_u64(LATENCY_DEFAULT_KEEP, model->incidents.count));
	latency->findings.dated = options->dated || facts_number(&model->facts, "excerpt");
	/* Until an IRQ has fired, it is expected on the first CPU that it may use. */
	dict_for_each(irq, &model->irqs)
		latency_line(latency, irq->number)->cpu =
			irq->affinity ? __builtin_ctzll(irq->affinity) : 0;
	return latency;
}

const struct findings *latency_findings(const struct latency *latency)
{
	return &latency->findings;
}

const struct latency_options *latency_options_of(const struct latency *latency)
{
	return &latency->options;
}

/* As far as is known, the job was still going on then. */
static uint64_t latency_open_until_ns(struct latency *latency, const struct job *job)
{
	const struct interval *now = job->task ? &job->task->timeline.now : NULL;

	if (job->kind == JOB_MARK || (now && now->state == INTERVAL_ASLEEP))
		return latency->model->now_ns;
	return latency_timeline(latency, now ? now->cpu : job->cpu)->last_ns;
}

void latency_peek(struct latency *latency, uint64_t age_ns)
{
	struct job *job;

	for_each_job(job, latency) {
		uint64_t end_ns = job->cut_ns ?: latency_open_until_ns(latency, job);

		if (end_ns < job->response->head.start_ns + age_ns || (job->until_ns && !job->cut_ns))
			continue;
		/* What is known to be late does not wait for a job that may never end. */
		if (job->response->worst && !job->counts)
			response_tell(latency, job->response);
		job_peek(latency, job, end_ns);
	}
}

static void latency_mark_names(void *context)
{
	struct latency *latency = context;
	struct names *names = &latency->model->names;
	const struct followed *task;
	const struct line *line;
	const struct job *job;

	findings_mark_names(&latency->findings, names);
	timelines_mark_names(&latency->timelines, names);
	for_each_job(job, latency) {
		incident_mark_names(&job->response->head, names);
		if (job->response->worst)
			incident_mark_names(job->response->worst, names);
		if (job->so_far)
			incident_mark_names(job->so_far, names);
	}
	for (size_t i = 0; i < latency->nr_undecided; i++)
		incident_mark_names(latency->undecided[i], names);
	dict_for_each(line, &latency->lines)
		names_mark(names, line->woke.comm);
	dict_for_each(task, &latency->timelines.tasks.all)
		names_mark(names, task->comm);
}

/* A response may outlast the programs that held it up, and their files. */
static void latency_name_samples(struct latency *latency)
{
	uint64_t since_ns = UINT64_MAX;
	const struct job *job;

	for_each_job(job, latency)
		since_ns = min_u64(since_ns, job->response->head.start_ns);
	for (size_t i = 0; since_ns != UINT64_MAX && i < APMU_MAX_CPUS; i++)
		if (latency->timelines.cpus[i])
			cpu_timeline_name_since(&latency->timelines.cpus[i]->timeline, latency->model, since_ns);
}

void latency_end_round(struct latency *latency)
{
	if (latency->model->code.namer.name)
		latency_name_samples(latency);
	model_shed_tasks(latency->model, latency_mark_names, latency);
}

/* The recorder lists the tasks that it saw go. One that hardly ever woke was no victim. */
static void latency_judge_exits(struct latency *latency, struct judgement *judgement)
{
	const struct facts *facts = &latency->model->facts;
	int32_t tid;

	for (unsigned int i = 0; (tid = facts_number(facts, "latency.exit.%u.tid", i)); i++) {
		const char *comm = facts_text(facts, "latency.exit.%u.comm", i);
		const struct followed *followed = followed_of(timelines_find(&latency->timelines, tid));

		if (choices_of_task(&latency->options.tasks, tid,
				    facts_number(facts, "latency.exit.%u.pid", i), comm) ||
		    (followed && followed->responses >= STEADY_RESPONSES))
			judgement_doubt(judgement, DOUBT_DIED, comm, 0);
	}
}

static void latency_judge(struct latency *latency)
{
	const struct latency_options *options = &latency->options;
	struct judgement *judgement = &latency->findings.judgement;
	const struct model *model = latency->model;

	judgement_make(&latency->findings, model, options->limit_ns);
	if (facts_number(&model->facts, "excerpt"))
		return;
	presence_judge(&latency->irq_presence, &options->irqs, model, true, judgement);
	/* A command's own tasks end when it has them end. */
	presence_judge(&latency->task_presence, &options->tasks, model,
		       !*facts_text(&model->facts, "command.program"), judgement);
	presence_judge(&latency->mark_presence, &options->marks, model,
		       !*facts_text(&model->facts, "command.program"), judgement);
	latency_judge_exits(latency, judgement);
}

struct findings *latency_finish(struct latency *latency)
{
	struct job *job;

	latency_replay_kept(latency, UINT64_MAX);
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++)
		if (latency->timelines.cpus[i])
			latency_judge_blackout(latency, i);
	latency_expire(latency, UINT64_MAX);
	for_each_job(job, latency)
		job_finish(latency, job, latency_open_until_ns(latency, job), JOB_UNFINISHED);
	latency_review_undecided(latency, UINT64_MAX);
	findings_withdraw(&latency->findings, setup_floor_ns(&latency->model->setup));
	findings_sort(&latency->findings);
	latency_judge(latency);
	return &latency->findings;
}

const char *latency_absent_irq(const struct latency *latency)
{
	const struct choices *irqs = &latency->options.irqs;

	for (size_t i = 0; i < irqs->count; i++)
		if (!(latency->irq_presence.found >> i & 1))
			return irqs->items[i];
	return NULL;
}

/* A task that never ran is in no event, but the recorder has seen it. */
const char *latency_absent_task(const struct latency *latency)
{
	const struct choices *tasks = &latency->options.tasks;
	const struct facts *facts = &latency->model->facts;

	for (size_t i = 0; i < tasks->count; i++)
		if (!(latency->task_presence.found >> i & 1) &&
		    !facts_number(facts, "latency.found.%s", tasks->items[i]))
			return tasks->items[i];
	return NULL;
}

void latency_free(struct latency *latency)
{
	if (!latency)
		return;
	/* Whatever is still open is reported to nobody. */
	while (latency->nr_jobs) {
		struct response *response = latency->jobs[0]->response;

		free(response->worst);
		response->worst = NULL;
		response->told = true;
		job_drop(latency, latency->jobs[0]);
	}
	for (size_t i = 0; i < MAX_JOBS; i++)
		free(latency->jobs[i]);
	array_for_each(response, &latency->spares)
		free(*response);
	array_free(&latency->spares);
	for (size_t i = 0; i < latency->nr_undecided; i++)
		free(latency->undecided[i]);
	timelines_free(&latency->timelines);
	dict_free(&latency->lines);
	dict_free(&latency->marks);
	findings_free(&latency->findings);
	free(latency);
}
