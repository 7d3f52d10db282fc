// SPDX-License-Identifier: GPL-2.0
/* What a loss of records does to open responses, and how the module's own measure bridges it. */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"
#include "base/order.h"

/* The module tells of a long wait again within a quarter of its length, at a look. */
#define TELL_SLACK_NS	(30 * NS_PER_MS)

/* Its end will never be seen: better no answer than a wrong one, unless it is late as it is. */
void latency_give_up(struct latency *latency, struct job *job, bool counted)
{
	latency->findings.abandoned += counted && job->counts && !job_is_late(latency, job, job->cut_ns);
	job_finish(latency, job, job->cut_ns, JOB_LOST);
}

/* Whether the module will tell of the job's end, even with the ring full. */
static bool latency_can_bridge(const struct latency *latency, const struct job *job)
{
	return latency->model->setup.config.long_wait_ns &&
	       (job->kind == JOB_THREAD || job->kind == JOB_TASK) &&
	       (job->bridged || job_is_late(latency, job, job->cut_ns));
}

/* Events are missing, perhaps the end of any open response. It comes before the timelines hear. */
void latency_lose(struct latency *latency, const struct event *event)
{
	bool lost = event->type == EVENT_LOST;
	struct job *job;

	latency->lost_ns = event->time_ns;
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (!latency->timelines.cpus[i] || (lost && i != event->cpu))
			continue;
		latency_judge_blackout(latency, i);
		latency->cpus[i].judged_ns = event->time_ns;
	}
	for_each_job(job, latency) {
		uint32_t cpu = job->task ? job->task->timeline.now.cpu : job->cpu;
		bool was_cut = job->cut_ns;

		if (job->until_ns && !was_cut) {
			job_drop(latency, job);
			continue;
		}
		if (!was_cut)
			job->cut_ns = max_u64(latency_timeline(latency, cpu)->last_ns, job->at_ns);
		if (!lost || !latency_can_bridge(latency, job)) {
			latency_give_up(latency, job, lost);
		} else if (!was_cut) {
			job_fold(latency, job, job->cut_ns);
			job_keep_until(latency, job, event->time_ns + TELL_SLACK_NS +
				       (event->time_ns - job->response->head.start_ns) / 2);
		}
	}
}

/* The job that has been waiting from the start. Those that began in its midst go. */
static struct job *latency_waiting_job(struct latency *latency, const struct event *event,
				       const struct followed *task)
{
	const struct event_long_wait *wait = &event->long_wait;
	uint64_t start_ns = event->time_ns - min_u64(wait->wait_ns, event->time_ns);
	bool whole = latency->lost_ns < start_ns && !(wait->flags & APMU_LONG_EARLIER);
	bool thread = wait->flags & APMU_LONG_THREAD;
	struct job *job, *found = NULL;

	for_each_job(job, latency) {
		if (job->task != task || job->kind != (thread ? JOB_THREAD : JOB_TASK) ||
		    (job->until_ns && !job->cut_ns))
			continue;
		if (!whole && job->response->head.start_ns > start_ns + BLACKOUT_BREAK_NS &&
		    (thread || !(wait->flags & APMU_LONG_OVER)))
			job_drop(latency, job);
		else if (!job->cut_ns || job->cut_ns + setup_probe_ns(&latency->model->setup) >= start_ns)
			found = found && found->cut_ns ? found : job;
	}
	return found;
}

static bool latency_irq_leads_to(const struct latency *latency, int32_t tid)
{
	const struct line *line;

	dict_for_each(line, &latency->lines)
		if (line->choices && line->woke.comm && line->woke.tid == tid)
			return true;
	return false;
}

/* A real-time task that gives way to a normal one is throttled, perhaps for its own greed. */
static bool latency_minds_wait(struct latency *latency, const struct event *event,
			       struct followed *task)
{
	const struct actor *hog = cpu_timeline_hog(latency_timeline(latency, event->cpu));

	if (!latency_is_victim(latency, task) &&
	    (latency->options.tasks.count || !latency_irq_leads_to(latency, task->timeline.tid)))
		return false;
	return !(event->long_wait.flags & APMU_LONG_PREEMPTED) || latency->options.tasks.count ||
	       prio_is_realtime(event->task->prio) || (hog && hog->tid != task->timeline.tid);
}

static struct job *latency_begin_wait(struct latency *latency, const struct event *event,
				      struct followed *task)
{
	const struct event_long_wait *wait = &event->long_wait;
	uint64_t start_ns = event->time_ns - min_u64(wait->wait_ns, event->time_ns);
	bool thread = wait->flags & APMU_LONG_THREAD;
	struct job *job;

	if (thread ? latency->lost_ns < start_ns && !(wait->flags & APMU_LONG_EARLIER) :
		     task->job || !latency_minds_wait(latency, event, task))
		return NULL;
	if (task->job)
		job_drop(latency, task->job);
	job = thread ? job_begin(latency, JOB_THREAD, event->cpu, start_ns) :
		       latency_begin_task(latency, task, event->cpu, start_ns);
	if (!job)
		return NULL;
	job->born_ns = start_ns;
	job->until_rest = false;
	job->response->head.began_earlier = wait->flags & APMU_LONG_EARLIER;
	job->preempted = wait->flags & APMU_LONG_PREEMPTED;
	if (thread) {
		job_set_irq(latency, job, latency_line(latency, wait->irq));
		job->response->head.thread = task->timeline.actor;
		job_give(job, task);
	} else {
		job->counts = true;
		job->error_ns = setup_probe_ns(&latency->model->setup);
	}
	return job;
}

/* The job's time up to @until_ns, of which only the module's count of rivals is known. */
static void latency_charge_rival(struct latency *latency, struct job *job, const struct event *event,
				 uint64_t until_ns)
{
	const struct actor *victim = &job->task->timeline.actor;
	const struct event_task *rival = &event->long_wait.rival;
	struct part part = {
		job->kind == JOB_TASK ? PHASE_TASK_WAIT : job->started ? PHASE_THREAD_RUN : PHASE_THREAD_WAIT,
		.task = { rival->tid, rival->prio, model_task(latency->model, event->cpu, rival->tid)->comm },
		.who = *victim,
	};

	if (until_ns <= job->at_ns)
		return;
	if (rival->tid && prio_is_realtime(rival->prio) && rival->prio < victim->prio &&
	    !(event->long_wait.flags & APMU_LONG_ASLEEP)) {
		part.cause = CAUSE_HIGHER_PRIORITY;
		part.culprit = part.task.comm;
	}
	part.ns = until_ns - job->at_ns;
	job_add_part(job, &part);
}

/* The timelines may have turned since the job was cut. The module's count stands for that time. */
static void latency_bridge_forgotten(struct latency *latency, struct job *job,
				     const struct event *event)
{
	const struct cpu_timeline *cpu = latency_timeline(latency, event->cpu);
	const struct interval *first = &job->task->timeline.now, *before;
	uint64_t known_ns;

	while (first->start_ns > job->at_ns && (before = interval_before(&latency->timelines.tasks, first)))
		first = before;
	known_ns = max_u64(first->start_ns,
			   cpu_timeline_slice(cpu, cpu_timeline_find(cpu, job->at_ns))->start_ns);
	if (!(event->long_wait.flags & APMU_LONG_ASLEEP))
		latency_charge_rival(latency, job, event, known_ns);
}

void latency_long_wait(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	struct followed *task = followed_of(timelines_find(&latency->timelines, wait->task.tid));
	struct job *job = latency_waiting_job(latency, event, task);
	uint64_t error_ns = min_u64(latency_guess_ns(latency, wait->window_ns), event->time_ns);
	bool over = wait->flags & APMU_LONG_OVER;

	/* Its IRQ came again as the session began, and it was still at work on an earlier one. */
	if (job && !job->started && !over && wait->flags & APMU_LONG_EARLIER &&
	    wait->flags & APMU_LONG_WORKING)
		job->response->head.began_earlier = true;
	else if (job && !job->cut_ns && !(over && job->bridged))
		return;
	job = job ?: over ? NULL : latency_begin_wait(latency, event, task);
	if (!job)
		return;
	if (job->cut_ns)
		latency_bridge_forgotten(latency, job, event);
	job->bridged = true;
	if (over) {
		job->error_ns += error_ns;
		return job_finish(latency, job, max_u64(event->time_ns - error_ns, job->cut_ns), JOB_DONE);
	}
	if (task->job && task->job != job)
		job_drop(latency, task->job);
	task->job = job;
	job->started |= wait->flags & APMU_LONG_WORKING;
	job->cut_ns = 0;
	job->until_ns = 0;
}

/* It ended amid the losses, so the timelines know nothing of it. */
void latency_missed_wait(struct latency *latency, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	struct followed *task = followed_of(timelines_find(&latency->timelines, wait->task.tid));
	struct event end = *event;
	struct job *job;
	uint64_t error_ns;

	end.time_ns -= min_u64(wait->ago_us * NS_PER_US, end.time_ns);
	job = latency_waiting_job(latency, &end, task) ?: latency_begin_wait(latency, &end, task);
	if (!job)
		return;
	error_ns = min_u64(latency_guess_ns(latency, wait->window_ns), end.time_ns);
	job->error_ns += error_ns;
	job->bridged = true;
	latency_charge_rival(latency, job, event, end.time_ns - error_ns);
	job_finish(latency, job, job->at_ns, JOB_DONE);
}
