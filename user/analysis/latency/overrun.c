// SPDX-License-Identifier: GPL-2.0
/* A job that runs into the next: the task's timer is due before it has gone to sleep on it. */
#include "analysis/latency/latency_state.h"
#include "base/order.h"

static uint64_t latency_overrun_ns(struct latency *latency, const struct event *event)
{
	const struct cpu_timeline *cpu = latency_timeline(latency, event->cpu);
	uint64_t due_ns = event_due_ns(event), slept_ns;

	if (event->timer_due.late_ns <= BLACKOUT_BREAK_NS)
		return 0;
	/* An interrupt runs all the hard timers that are due, and none of the soft. */
	slept_ns = max_u64(cpu->blackout.handler_ns ? latency->cpus[event->cpu].expired_ns : 0,
			   cpu_timeline_ran_until(cpu, event->timer_due.task.tid));
	slept_ns = min_u64(slept_ns, blackout_start(&cpu->blackout,
						    cpu->blackout.handler_ns ?: event->time_ns, due_ns));
	return slept_ns > due_ns + BLACKOUT_BREAK_NS ? slept_ns - due_ns : 0;
}

/*
 * A rival is to blame if most of the @ns would not have been without it, and the
 * task itself if most would have been with the CPU all its own.
 */
static struct part latency_explain_overrun(struct latency *latency, const struct followed *task,
					   const struct event *event, uint64_t ns)
{
	uint64_t due_ns = event_due_ns(event);
	uint64_t from_ns = task->job_ns ? min_u64(task->job_ns, due_ns) : due_ns - min_u64(ns, due_ns);
	struct part part = { .phase = PHASE_OVERRUN, .who = task->timeline.actor }, own = part;
	const struct incident head = incident_at(event->cpu, from_ns);
	static struct incident_room room;
	struct incident *job = incident_open(&room, &head);

	walk_cpu(&(struct walk){ &latency->timelines, .incident = job }, &task->timeline, event->cpu,
		 from_ns, due_ns + ns);
	for (const struct part *step = job->parts; step < job->parts + job->nr_parts; step++) {
		if (step->cause == CAUSE_OWN_WORK && step->ns > own.ns)
			own = *step;
		else if ((step->cause == CAUSE_HIGHER_PRIORITY || step->cause == CAUSE_CONTENTION) &&
			 step->ns > max_u64(ns / 2, part.ns))
			part = *step;
	}
	if (!part.cause && own.ns > due_ns - from_ns + ns / 2)
		part = own;
	part.ns = ns;
	part.job = false;
	part.measured = part.cause == CAUSE_OWN_WORK && part.stack.count;
	return part;
}

/* Returns whether this timer shows an overrun. Its response is how late the next job begins. */
bool latency_overrun(struct latency *latency, struct followed *task, const struct event *event)
{
	uint64_t due_ns = event_due_ns(event);
	uint64_t ns = due_ns ? latency_overrun_ns(latency, event) : 0;
	struct part part;
	struct job *job;

	if (!ns) {
		task->job_ns = due_ns;
		return false;
	}
	/* A loop that is catching up on the rounds that it missed has been reported once. */
	if (due_ns < task->behind_at_ns && event->timer_due.late_ns < task->behind_ns) {
		task->behind_ns = event->timer_due.late_ns;
		task->behind_at_ns = event->time_ns;
		return true;
	}
	part = latency_explain_overrun(latency, task, event, ns);
	job = latency_begin_task(latency, task, event->cpu, due_ns);
	if (!job)
		return true;
	job->until_rest = false;
	job->response->head.from_timer = true;
	job_add_part(job, &part);
	job_explain_entry(latency, job, event);
	job->response->head.error_ns = 0;
	if (event->task->tid == task->timeline.tid)
		job_finish(latency, job, event->time_ns, JOB_DONE);
	return true;
}
