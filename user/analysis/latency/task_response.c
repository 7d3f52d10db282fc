// SPDX-License-Identifier: GPL-2.0
/* From the root of a task's wake-up until it is back at rest; or, if that cannot be seen, runs. */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"
#include "base/order.h"

uint32_t followed_choices(struct latency *latency, struct followed *task)
{
	const struct actor *actor = &task->timeline.actor;

	if (task->comm != actor->comm)
		task->choices = choices_of_task(&latency->options.tasks, actor->tid,
						task->timeline.pid, actor->comm);
	task->comm = actor->comm;
	latency->task_presence.found |= task->choices;
	return task->choices;
}

/* A normal task waits whenever the CPU is busy, and no one has asked for better. */
bool latency_is_victim(struct latency *latency, struct followed *task)
{
	if (latency_options_choose(&latency->options))
		return followed_choices(latency, task);
	return followed_is_realtime_program(task);
}

static void job_give_task(struct latency *latency, struct job *job, struct followed *task)
{
	job->choices = followed_choices(latency, task);
	job->until_rest = timelines_know_sleeps(&latency->timelines) && task->timeline.now.roused;
	job_give(job, task);
}

struct job *latency_begin_task(struct latency *latency, struct followed *task, uint32_t cpu,
			       uint64_t start_ns)
{
	struct job *job = job_begin(latency, JOB_TASK, cpu, start_ns);

	if (!job)
		return NULL;
	job->counts = latency_is_victim(latency, task);
	job_give_task(latency, job, task);
	return job;
}

/* On RT all that a periodic task wakes at once may seem to have been woken by the timer thread. */
static bool latency_may_lead_unseen(const struct latency *latency, const struct followed *task)
{
	return latency->timelines.looks && latency->model->setup.info.kernel & APMU_KERNEL_RT &&
	       task->timeline.now.edge.kind == EDGE_TIMER && task->timeline.rest.nr_jobs >= REST_SETTLED;
}

/* Whether a task that is no victim may be on the way to one. */
static bool latency_may_lead(const struct latency *latency, const struct followed *task)
{
	return timelines_know_sleeps(&latency->timelines) && !task->timeline.irq_thread &&
	       (task->leads || task->timeline.worker || latency_may_lead_unseen(latency, task) ||
		task_runs_timers(&task->timeline) || prio_is_realtime(task->timeline.actor.prio));
}

/* Whether @task's job is part of the IRQ's response, though it is no victim by itself. */
static bool latency_serves_irq(const struct latency *latency, const struct response *response,
			       const struct followed *task)
{
	if (!followed_is_program(task) || latency->options.tasks.count || response->told)
		return false;
	return response->irq_choices || (response->of_irq && response->head.thread.comm &&
					 timelines_are_of_one_hop(&latency->timelines));
}

/* Looks may have taken a task's wait for a reply for its rest. It joins again after a long one. */
static bool latency_may_join(const struct latency *latency, const struct job *from,
			     const struct followed *task)
{
	const struct response *response = from->response;

	return !response_has(response, task->timeline.tid) ||
	       (latency->timelines.looks && response->nr_members < ARRAY_SIZE(response->members) &&
		from->born_ns + latency->findings.threshold_ns < latency->model->now_ns);
}

static void latency_note_worker(struct latency *latency, struct response *response,
				const struct followed *worker)
{
	struct line *line = latency_line(latency, response->head.irq);

	if (response->woke_worker)
		return;
	response->woke_worker = true;
	line->worker_wakes = line->worker == worker->timeline.tid ? line->worker_wakes + 1 : 1;
	line->worker = worker->timeline.tid;
}

static bool latency_hand_to_task(struct latency *latency, struct job *from, struct followed *task)
{
	struct response *response = from->response;
	bool counts = latency_is_victim(latency, task) || latency_serves_irq(latency, response, task);
	bool wanted = response->irq_choices && timelines_know_sleeps(&latency->timelines) &&
		      latency->options.tasks.count && followed_is_program(task);
	struct line *line;
	struct job *job;

	if ((!counts && !wanted && !latency_may_lead(latency, task)) || !latency_may_join(latency, from, task))
		return false;
	job = job_hand_on(latency, from, JOB_TASK);
	if (!job)
		return true;
	job->counts = counts;
	job_give_task(latency, job, task);
	from->handed |= counts;
	from->passed |= counts || task->leads;
	if (task->timeline.worker && from->kind != JOB_TASK && response->head.irq_name)
		latency_note_worker(latency, response, task);
	/* What is left of the waker's job keeps nobody waiting, unless it keeps the IRQ masked. */
	if (counts && (from->kind == JOB_WORK || (latency->options.tasks.count && from->kind != JOB_TASK)))
		from->counts = false;
	if (!counts || !response->head.irq_name || response->head.task.comm)
		return true;
	response->head.task = task->timeline.actor;
	line = latency_line(latency, response->head.irq);
	line->woke = response->head.task;
	line->woke_choices = job->choices;
	return true;
}

/* An item for a busy worker wakes nobody. An IRQ that always wakes one is taken to have queued one. */
void latency_hand_to_worker(struct latency *latency, struct job *from)
{
	struct line *line = latency_line(latency, from->response->head.irq);
	struct followed *worker;

	if (from->response->woke_worker || !line->worker_wakes)
		return;
	worker = followed_of(timelines_find(&latency->timelines, line->worker));
	if (!worker || (task_timeline_is(&worker->timeline, INTERVAL_ASLEEP) && worker->timeline.resting))
		line->worker_wakes = 0;
	else if (line->worker_wakes >= REST_SETTLED && !worker->job &&
		 latency_hand_to_task(latency, from, worker) && worker->job)
		worker->job->until_rest = true;
}

/*
 * Only tracepoints tell when a timerfd or a signal's timer was due. As for a device, take the
 * earliest that it may be. Returns 0 if nothing kept such a timer waiting.
 */
static uint64_t latency_timer_held_ns(struct latency *latency, const struct edge *edge, const struct event *event,
				      const struct change *change)
{
	const struct blackout *blackout = &latency_timeline(latency, event->cpu)->blackout;
	uint64_t entry_ns = blackout->handler_ns, start_ns;

	if (change->due || edge->kind != EDGE_TIMER || latency->timelines.exact_sleeps)
		return 0;
	if (edge->timer_thread)
		return edge->time_ns > edge->since_ns + BLACKOUT_BREAK_NS ? edge->since_ns : 0;
	if (!entry_ns)
		return 0;
	start_ns = blackout_start(blackout, entry_ns, max_u64(change->slept_ns, latency->cpus[event->cpu].expired_ns));
	return entry_ns > start_ns + BLACKOUT_BREAK_NS ? start_ns : 0;
}

static void latency_begin_at_edge(struct latency *latency, struct followed *task,
				  const struct event *event, const struct change *change)
{
	const struct edge *edge = &task->timeline.now.edge;
	struct latency_cpu *cpu = &latency->cpus[event->cpu];
	uint64_t entry_ns = edge->timer_thread ? edge->time_ns :
			    latency_timeline(latency, event->cpu)->blackout.handler_ns;
	uint64_t held_ns = latency_timer_held_ns(latency, edge, event, change);
	struct job *job = latency_begin_task(latency, task, event->cpu,
					     change->due ? edge->since_ns : held_ns ?: edge->time_ns);
	struct incident *head;

	if (!job)
		return;
	head = &job->response->head;
	head->from_idle = task_is_idle(event->task);
	if (event->type == EVENT_TASK_STATE && edge->kind != EDGE_TIMER)
		job->error_ns = head->from_idle ?
			min_u64(event->task_state.window_ns, latency->model->setup.look_ns) :
			event->task_state.window_ns;
	if (!change->due && !held_ns)
		return;
	job_explain_entry(latency, job, event);
	if (held_ns) {
		head->assumed_ns = entry_ns - held_ns;
		job->error_ns = edge->timer_thread ? latency->model->setup.look_ns : 0;
	} else {
		/* The due time is exact, so the length of what was masked no longer matters. */
		head->error_ns = 0;
		head->from_timer = true;
		head->began_earlier = event->timer_due.late_ns == UINT32_MAX;
	}
	if (job->counts && entry_ns > head->start_ns + latency->findings.threshold_ns &&
	    !latency->options.irqs.count)
		cpu->judged_ns = max_u64(cpu->judged_ns, entry_ns);
}

/* The only task that can have woken it, twice or more in a row, though that is not yet believed; or NULL. */
static struct followed *latency_suspect(struct latency *latency, const struct followed *task)
{
	const struct usual_waker *usual = task->timeline.wakers;

	return usual->tid && usual->streak ? followed_of(timelines_find(&latency->timelines, usual->tid)) : NULL;
}

static void latency_task_roused(struct latency *latency, struct followed *task,
				const struct event *event, const struct change *change)
{
	struct edge *edge = &task->timeline.now.edge;
	bool victim = latency_is_victim(latency, task);
	struct followed *waker = edge->tid ? followed_of(timelines_find(&latency->timelines, edge->tid)) : NULL;
	struct job *from = change->due ? NULL : latency_waker(latency, event, task, waker);
	struct followed *leader = waker ?: latency_suspect(latency, task);

	/* What a child did is no part of what its parent does next. */
	if (task->timeline.site_kind == SITE_CHILD)
		from = NULL;
	else if (leader && (victim || task->leads))
		leader->leads = true;
	if (from && latency_hand_to_task(latency, from, task))
		return;
	if (victim && change->due && latency_overrun(latency, task, event))
		return;
	if (victim || (latency->options.tasks.count && latency_may_lead(latency, task) && !task->timeline.worker))
		latency_begin_at_edge(latency, task, event, change);
}

/* A sleep that was taken for rest has turned out to be none. */
static void latency_task_resumed(struct latency *latency, struct followed *task,
				 const struct event *event, const struct change *change)
{
	const struct task_timeline *timeline = &task->timeline;
	bool rested = timeline->resting && timeline->roused_ns;
	bool told = task->behind_at_ns == change->slept_ns;
	struct job *job;

	if (!latency_is_victim(latency, task) || timeline->irq_thread || timeline->now.work)
		return;
	if (!rested)
		return latency_begin_at_edge(latency, task, event, change);
	job = latency_begin_task(latency, task, event->cpu,
				 told ? change->slept_ns : timeline->roused_ns);
	if (job) {
		job->until_rest = true;
		job->response->first_tid = timeline->tid;
	}
}

static void latency_task_woken(struct latency *latency, const struct event *event,
			       const struct change *change)
{
	struct followed *task = followed_of(change->woken);
	struct job *job = task->job;

	if (event->type == EVENT_THREAD_WAKE || (job && (job->kind != JOB_TASK || !change->rested)))
		return;
	/* It has been at rest after all; or its next period has begun, with no sleep between. */
	if (job && job->until_rest && (!change->due || change->had_slept || job->response->head.from_timer))
		job_finish(latency, job, change->had_slept ? change->slept_ns : event->time_ns, JOB_DONE);
	else if (job)
		return;
	if (change->rested)
		latency_task_roused(latency, task, event, change);
	else
		latency_task_resumed(latency, task, event, change);
	if (change->rested && event->type == EVENT_TASK_STATE)
		latency_doubt_rousing(latency, task, event);
}

/* The end of any interrupt may run the softirqs that were left to ksoftirqd: the probe's, or a tick. */
static void latency_note_hidden(struct latency *latency, const struct job *job, uint64_t end_ns)
{
	const struct response *response = job->response;
	struct findings *findings = &latency->findings;
	uint64_t ns = min_u64(end_ns - job->born_ns, NS_PER_S / (latency->model->setup.info.tick_hz ?: 1));

	if (job->ran_ns || !response->head.irq_name || ns <= findings->hidden_ns ||
	    (latency->options.irqs.count && !response->irq_choices))
		return;
	findings->hidden_ns = ns;
	findings->hidden_irq = response->head.irq_name;
}

static void latency_task_ran(struct latency *latency, const struct event *event,
			     const struct change *change)
{
	struct job *job = followed_of(change->ran)->job;
	struct latency_cpu *cpu = &latency->cpus[event->cpu];
	uint64_t end_ns, error_ns;

	if (!job || job->kind != JOB_TASK)
		return;
	end_ns = max_u64(change->ran_ns, job->born_ns);
	error_ns = latency_guess_ns(latency, min_u64(change->window_ns, end_ns - job->born_ns));
	end_ns -= error_ns;
	/* A blackout that it has waited through is told as its wait. */
	if (job->counts && job_is_late(latency, job, end_ns))
		cpu->judged_ns = max_u64(cpu->judged_ns, end_ns);
	if (change->ran->worker && actor_is_ksoftirqd(&change->ran->actor))
		latency_note_hidden(latency, job, end_ns);
	job->ran_ns = end_ns;
	job->bridged = false;
	if (job->until_rest)
		return;
	job->error_ns += error_ns;
	job_finish(latency, job, end_ns, JOB_DONE);
}

static void latency_task_slept(struct latency *latency, const struct change *change)
{
	const struct task_timeline *task = change->slept;
	struct job *job = followed_of(task)->job;

	if (!job || job->kind != JOB_TASK || (job->until_rest && !task->resting))
		return;
	/* A program's exit is no job. */
	if (change->exited)
		job_finish(latency, job, job->ran_ns ?: job->born_ns, JOB_DONE);
	/* The place that it was thought to be stuck in has proved to be where it rests. */
	else if (task->now.site && task->site_kind == SITE_DRIVER && task->rest.nr_jobs <= 1)
		job_drop(latency, job);
	else
		job_conclude(latency, job, job->until_rest ? change->asleep_ns : job->born_ns);
}

static void latency_task_repeated(struct latency *latency, const struct event *event,
				  const struct change *change)
{
	struct followed *task = followed_of(change->repeated);
	const struct task_timeline *timeline = &task->timeline;
	struct job *job = task->job && task->job->kind == JOB_TASK ? task->job : NULL;

	/* One begun since the nap is the summary's first. After any other it has been at rest after all. */
	if (job && job->response->head.start_ns > change->slept_ns)
		job_drop(latency, job);
	else if (job)
		job_finish(latency, job, change->slept_ns, JOB_DONE);
	if (!latency_is_victim(latency, task))
		return;
	task->job_ns = timeline->roused_ns;
	followed_respond(task, event->jobs.count);
	presence_answer(&latency->task_presence, task->choices, timeline->left_ns, event->jobs.count);
	findings_add_jobs(&latency->findings, &event->jobs, timeline->actor.comm, timeline->rest_name,
			  &latency->model->names);
}

void latency_add_change(struct latency *latency, const struct event *event,
			const struct change *change)
{
	if (change->strayed && followed_of(change->strayed)->job)
		job_drop(latency, followed_of(change->strayed)->job);
	if (change->repeated)
		latency_task_repeated(latency, event, change);
	/* A look tells of the last round's end before the next one's start; a switch, after. */
	if (change->ran && event->type != EVENT_SWITCH)
		latency_task_ran(latency, event, change);
	if (change->slept)
		latency_task_slept(latency, change);
	if (change->woken)
		latency_task_woken(latency, event, change);
	if (change->ran && event->type == EVENT_SWITCH)
		latency_task_ran(latency, event, change);
}
