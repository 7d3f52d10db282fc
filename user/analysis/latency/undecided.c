// SPDX-License-Identifier: GPL-2.0
/* Incidents that are held back, until further wake-ups tell why a CPU left idle late. */
#include "analysis/latency/latency_state.h"
#include "base/clock.h"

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
static bool latency_decide(struct latency *latency, struct incident *incident)
{
	const struct idle_exits *exits = &latency_cpu(latency, incident->cpu)->blackout.exits;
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

bool latency_hold_undecided(struct latency *latency, struct incident *incident)
{
	if (!latency_decide(latency, incident) || latency->nr_undecided == MAX_UNDECIDED)
		return false;
	latency->undecided[latency->nr_undecided++] = incident_copy(incident);
	return true;
}

void latency_review_undecided(struct latency *latency, uint64_t now_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < latency->nr_undecided; i++) {
		struct incident *incident = latency->undecided[i];

		if (latency_decide(latency, incident) && now_ns < incident->told_ns + UNDECIDED_NS) {
			latency->undecided[kept++] = incident;
			continue;
		}
		latency_list(latency, incident);
		free(incident);
	}
	latency->nr_undecided = kept;
}
