// SPDX-License-Identifier: GPL-2.0
/* Jobs: begun, handed on, explained and dropped. Until one is late it costs only its times. */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"

/* Nothing tells of a work item that is taken off its queue. */
#define CANCELLED_NS (60 * NS_PER_S)

static struct job *job_new(struct latency *latency, enum job_kind kind, struct response *response)
{
	struct job **job = &latency->jobs[latency->nr_jobs++];

	if (!*job)
		*job = mem_zalloc(sizeof(**job));
	**job = (struct job){ kind, response, .born_ns = latency->model->now_ns };
	response->nr_jobs++;
	return *job;
}

static bool latency_has_room(struct latency *latency)
{
	latency->findings.abandoned += latency->nr_jobs == MAX_JOBS;
	return latency->nr_jobs < MAX_JOBS;
}

/* The first job of a new response; NULL if there is no room, as for the next. */
struct job *job_begin(struct latency *latency, enum job_kind kind, uint32_t cpu, uint64_t start_ns)
{
	struct response *response;
	struct job *job;

	if (!latency_has_room(latency))
		return NULL;
	response = latency->spares.count ? latency->spares.items[--latency->spares.count] :
					   mem_zalloc(sizeof(*response));
	*response = (struct response){
		incident_at(cpu, start_ns), .clock = latency_timeline(latency, cpu)->blackout.clock.ever,
	};
	job = job_new(latency, kind, response);
	job->cpu = cpu;
	job->at_ns = start_ns;
	return job;
}

struct job *job_hand_on(struct latency *latency, const struct job *from, enum job_kind kind)
{
	struct job *job = latency_has_room(latency) ? job_new(latency, kind, from->response) : NULL;

	if (!job)
		return NULL;
	job->cpu = from->cpu;
	job->at_ns = from->at_ns;
	job->so_far = from->so_far ? incident_copy(from->so_far) : NULL;
	return job;
}

void job_give(struct job *job, struct followed *task)
{
	struct response *response = job->response;

	job->task = task;
	task->timeline.pins++;
	if (job->kind == JOB_MARK)
		return;
	task->job = job;
	if (job->so_far)
		incident_pass_on(job->so_far, task->timeline.actor.comm);
	if (job->kind != JOB_WORK && response->nr_members < ARRAY_SIZE(response->members))
		response->members[response->nr_members++] = task->timeline.tid;
}

static struct incident *job_open(const struct job *job, struct incident_room *room)
{
	struct incident head = job->response->head;

	if (job->so_far) {
		head.latency_ns = job->so_far->latency_ns;
		head.nr_parts = job->so_far->nr_parts;
		head.parts = job->so_far->parts;
	}
	return incident_open(room, &head);
}

static void job_keep(struct job *job, const struct incident *incident)
{
	free(job->so_far);
	job->so_far = incident_copy(incident);
	job->at_ns = incident->start_ns + incident->latency_ns;
}

void job_add_part(struct job *job, const struct part *part)
{
	static struct incident_room room;

	incident_add(job_open(job, &room), part);
	job_keep(job, &room.incident);
}

static void incident_add_handler(struct incident *incident, struct model *model, int32_t irq,
				 uint64_t until_ns)
{
	uint64_t at_ns = incident->start_ns + incident->latency_ns;

	if (until_ns > at_ns)
		incident_add(incident, &(struct part){
			PHASE_BEFORE_ENTRY, CAUSE_HARDIRQ, model_irq(model, irq)->name, until_ns - at_ns,
			irq, .measured = true,
		});
}

/* Whether a softirq or a timer thread has run the timer that began it. */
static bool job_is_of_soft_timer(const struct job *job, const struct spans *spans, const struct event *event)
{
	return (job->task && job->task->timeline.now.edge.timer_thread) ||
	       (event->type == EVENT_TIMER_DUE && spans->in_softirq && !spans->depth);
}

/* Explains the time up to now, which is in or at a handler, while the blackout is still known. */
void job_explain_entry(struct latency *latency, struct job *job, const struct event *event)
{
	const struct blackout *blackout = &latency_timeline(latency, event->cpu)->blackout;
	const struct spans *spans = &latency->model->cpus[event->cpu].spans;
	uint64_t entry_ns = blackout->handler_ns ?: event->time_ns;
	static struct incident_room room;
	struct incident *incident;

	job->response->head.from_idle = task_is_idle(event->task);
	/* A soft timer may have waited for more than a blackout, so the walk explains that. */
	if (event->time_ns <= job->at_ns + BLACKOUT_BREAK_NS || job_is_of_soft_timer(job, spans, event))
		return;
	incident = job_open(job, &room);
	if (job->at_ns < entry_ns)
		blackout_explain(blackout, incident, job->at_ns, entry_ns);
	if (blackout->nested.irq_name) {
		incident_add_handler(incident, latency->model, spans->irqs[0].number,
				     blackout->nested.start_ns);
		incident_add_handler(incident, latency->model, blackout->nested.irq,
				     blackout->nested.end_ns);
	}
	incident_add_handler(incident, latency->model, spans->irqs[0].number, event->time_ns);
	incident_name_handlers(incident, latency->model);
	job->response->head.error_ns = incident->error_ns;
	job_keep(job, incident);
}

struct incident *job_explain(struct latency *latency, const struct job *job, uint64_t end_ns,
			     struct incident_room *room)
{
	const struct walk walk = {
		&latency->timelines, job_open(job, room), job->response->first_tid,
		.item_ns = job->kind == JOB_WORK ? job->ran_ns : 0,
	};

	/* Nothing says where a request is that has been passed on, until it ends. */
	if (job->kind == JOB_MARK && !job->started && !latency_mark_stays(latency, job))
		incident_add(walk.incident, &(struct part){
			PHASE_TASK_RUN, .ns = end_ns - min_u64(job->at_ns, end_ns),
		});
	else if (job->task)
		walk_task(&walk, &job->task->timeline, job->at_ns, end_ns);
	else
		walk_edge(&walk, &job->edge, job->at_ns, end_ns);
	return walk.incident;
}

/* A work item may run on any CPU, and a mark end on any. A softirq that is running is not found. */
struct job *job_find(const struct latency *latency, enum job_kind kind, uint32_t cpu, uint64_t key)
{
	struct job *job;

	for_each_job(job, latency)
		if (job->kind == kind && job->key == key && !job->until_ns && !job->started &&
		    (job->cpu == cpu || kind == JOB_WORK || kind == JOB_MARK))
			return job;
	return NULL;
}

/* That of whatever is running on the event's CPU, or NULL. */
struct job *job_acting(struct latency *latency, const struct event *event)
{
	const struct spans *spans = &latency->model->cpus[event->cpu].spans;
	const struct task_timeline *task;
	struct job *job;

	if (spans->depth)
		return job_find(latency, JOB_HANDLER, event->cpu, spans->irqs[spans->depth - 1].number);
	if (!spans->in_softirq) {
		task = timelines_find(&latency->timelines, event->task->tid);
		return task ? followed_of(task)->job : NULL;
	}
	for_each_job(job, latency)
		if (job_is_served(job, event->cpu, spans->softirq.number))
			return job;
	return NULL;
}

void job_keep_until(struct latency *latency, struct job *job, uint64_t until_ns)
{
	if (job->task && job->task->job == job)
		job->task->job = NULL;
	job->until_ns = until_ns;
	latency->expiry_ns = min_u64(latency->expiry_ns, until_ns);
}

void job_drop(struct latency *latency, struct job *job)
{
	struct response *response = job->response;
	size_t at = latency->nr_jobs - 1;

	while (latency->jobs[at] != job)
		at--;
	latency->jobs[at] = latency->jobs[--latency->nr_jobs];
	latency->jobs[latency->nr_jobs] = job;
	if (job->task && job->task->job == job)
		job->task->job = NULL;
	if (job->task)
		job->task->timeline.pins--;
	free(job->so_far);
	if (--response->nr_jobs)
		return;
	response_tell(latency, response);
	*array_push(&latency->spares) = response;
}

/* Up to when it can be explained already. Who ends a sleep is often known only then. */
static uint64_t job_known_ns(struct latency *latency, const struct job *job)
{
	const struct interval *now = job->task ? &job->task->timeline.now : NULL;

	if (job->kind == JOB_MARK && !latency_mark_stays(latency, job))
		return 0;
	if (!now)
		return job->edge.time_ns ?: latency_timeline(latency, job->cpu)->last_ns;
	if (now->state == INTERVAL_ASLEEP && !now->lost)
		return now->holder ? UINT64_MAX : now->start_ns;
	return now->lost ? now->start_ns : latency_timeline(latency, now->cpu)->last_ns;
}

void job_fold(struct latency *latency, struct job *job, uint64_t until_ns)
{
	static struct incident_room room;

	until_ns = min_u64(until_ns, job_known_ns(latency, job));
	if (until_ns > job->at_ns)
		job_keep(job, job_explain(latency, job, until_ns, &room));
}

/* A wait may outlast the timelines, so the older part of each is explained while it can be. */
void jobs_fold(struct latency *latency, uint64_t until_ns)
{
	struct job *job;

	for_each_job(job, latency) {
		if (job->kind == JOB_WORK && !job->started && !job->counts &&
		    job->born_ns + CANCELLED_NS < until_ns)
			job_drop(latency, job);
		else if (!job->until_ns && job->kind != JOB_HANDLER)
			job_fold(latency, job, until_ns);
	}
}
