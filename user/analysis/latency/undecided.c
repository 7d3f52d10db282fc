// SPDX-License-Identifier: GPL-2.0
/*
 * Incidents that are held back until more is known: why a CPU left idle late, which
 * further wake-ups tell, whether firmware is about, how long a task's jobs usually run, or
 * what the probe costs.
 */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"
#include "base/order.h"

/* An idle CPU is woken 20 times a second, and watch owes a new worst within a second. */
#define UNDECIDED_NS (400 * NS_PER_MS)

/* A task that waited for a CPU with nothing else to do may have waited for it to wake. */
static struct idle_wake part_wake(const struct part *part)
{
	if (part->cause != CAUSE_UNKNOWN)
		return (struct idle_wake){};
	if (!part->wake.late_ns && part->task.comm && !part->task.tid && !part->passed_over &&
	    part->ns > BLACKOUT_BREAK_NS && part->ns < UINT32_MAX)
		return (struct idle_wake){ UINT32_MAX, part->ns };
	return part->wake;
}

/* Returns whether a quarter or more of the incident is still undecided. */
static bool latency_decide_idle(struct latency *latency, struct incident *incident)
{
	const struct idle_exits *exits = &latency_timeline(latency, incident->cpu)->blackout.exits;
	bool open = false;

	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		struct idle_wake wake = part_wake(part);

		if (!wake.late_ns)
			continue;
		part->cause = idle_exits_cause(exits, latency->model, incident->cpu, wake);
		part->culprit = "";
		part->measured = part->wake.late_ns && part->cause == CAUSE_IDLE_EXIT;
		open |= part->cause == CAUSE_UNKNOWN && part->wake.late_ns &&
			4 * part->ns >= incident->latency_ns;
	}
	return open;
}

/* Returns whether firmware may yet turn out to have taken what is put down to masked time. */
static bool latency_decide_masks(struct latency *latency, struct incident *incident)
{
	bool open = false;

	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++)
		open |= blackout_review(&latency_timeline(latency, part_cpu(incident, part))->blackout, part);
	return open && !latency->options.prompt;
}

/* Sets what of each task's job is no fault, and returns whether that may yet change much. */
static bool latency_decide_jobs(struct latency *latency, struct incident *incident)
{
	bool open = false;

	incident->usual_ns = 0;
	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		const struct task_timeline *task = part->job ?
			timelines_find(&latency->timelines, part->task.tid) : NULL;
		bool by_habit = task && part->cause != CAUSE_RT_THROTTLED &&
				(incident->rule == JOBS_COUNT_PAST_USUAL || part->asked);
		uint64_t left_ns = by_habit ? rest_usual_ns(&task->rest) : UINT64_MAX;

		if (incident->rule == JOBS_COUNT || (!part->job && incident->rule != NOTHING_COUNTS) ||
		    (part->job && !by_habit && incident->rule == JOBS_COUNT_PAST_USUAL && task))
			left_ns = 0;
		for (const struct part *other = incident->parts; other < part; other++)
			if (other->job && other->task.tid == part->task.tid)
				left_ns -= min_u64(other->usual_ns, left_ns);
		part->usual_ns = min_u64(part->ns, left_ns);
		incident->usual_ns += part->usual_ns;
		open |= by_habit && task->rest.nr_jobs <= REST_SETTLED &&
			part->usual_ns >= latency->findings.threshold_ns / 2;
	}
	return open;
}

/* Decides as far as it can, and returns whether waiting would tell more. */
bool latency_decide(struct latency *latency, struct incident *incident)
{
	bool open = latency_decide_idle(latency, incident);

	open |= latency_decide_masks(latency, incident);
	return latency_decide_jobs(latency, incident) || open;
}

/* The first round may come before the probe has been weighed, which may raise the threshold. */
static bool latency_awaits_more(struct latency *latency, struct incident *incident)
{
	const struct model *model = latency->model;

	return latency_decide(latency, incident) ||
	       (model->setup.config.probe_ns && !model->setup.probe_cost_ns && incident->latency_ns < MAX_FLOOR_NS &&
		incident->told_ns < model->start_ns + UNDECIDED_NS);
}

bool latency_hold_undecided(struct latency *latency, struct incident *incident)
{
	if (!latency_awaits_more(latency, incident) || latency->nr_undecided == MAX_UNDECIDED)
		return false;
	latency->undecided[latency->nr_undecided++] = incident_copy(incident);
	return true;
}

bool latency_has_undecided(const struct latency *latency)
{
	return latency->nr_undecided;
}

void latency_review_undecided(struct latency *latency, uint64_t now_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < latency->nr_undecided; i++) {
		struct incident *incident = latency->undecided[i];

		if (latency_awaits_more(latency, incident) && now_ns < incident->told_ns + UNDECIDED_NS) {
			latency->undecided[kept++] = incident;
			continue;
		}
		latency_list(latency, incident);
		free(incident);
	}
	latency->nr_undecided = kept;
}
