/* SPDX-License-Identifier: GPL-2.0 */
/* What the latency analysis has found so far, in bounded memory. */
#ifndef ANALYSIS_LATENCY_FINDINGS_H
#define ANALYSIS_LATENCY_FINDINGS_H

#include "analysis/common/histogram.h"
#include "analysis/timeline/incident.h"
#include "analysis/latency/judgement.h"
#include "base/clock.h"

#define GROUP_GAPS 32

/* On the slowest of cores, the measurement alone makes no response this long. */
#define MAX_FLOOR_NS NS_PER_MS

struct victim {
	struct { const char *name; intptr_t irq; } key;	/* INCIDENT_NO_IRQ for a task or a CPU */
	struct histogram latencies;	/* of real responses, good and bad */
	uint64_t incidents;
	uint64_t worst_ns;		/* hypothetical incidents included */
	uint64_t late_ns;		/* the most that counted against the threshold */
	uint64_t reached_ns;		/* the whole of that response */
	const char *rest;		/* as in its latest response that has one */
	bool rest_is_mixed;
	uint64_t bound_ns;		/* @late_ns, had masking begun as early as it may have */
	uint64_t idle_bound_ns;		/* had the CPU been as slow to wake as it can be */
	struct work usual;		/* summed over @nr_usual good responses */
	uint64_t nr_usual;
};

/* Incidents of about one length, which the threshold may yet pass. */
struct tally {
	uint64_t rank_ns;	/* of the worst */
	uint64_t count, total_ns;
};

/* The incidents of one victim with one cause and culprit. */
struct group {
	struct { const struct victim *victim; const char *culprit; intptr_t cause; } key;
	uint64_t count, total_ns;
	uint64_t last_ns, gaps_ns[GROUP_GAPS];
	struct incident *worst;
	ARRAY(struct tally) tallies;
};

struct findings {
	uint64_t asked_ns;
	uint64_t threshold_ns;		/* that, or the floor if it is higher */
	size_t keep;
	uint64_t nr_incidents;
	uint64_t by_cause[NR_CAUSES];
	uint64_t abandoned;		/* responses cut by lost events, or one too many */
	uint64_t unseen_hops;		/* late jobs that may have been a victim's, for all that looks show */
	uint64_t hidden_ns;		/* the longest wait of a softirq that the probe may have cut short */
	const char *hidden_irq;		/* that had raised it */
	bool dated;			/* the time of day matters */
	struct judgement judgement;	/* once it is finished */
	struct dict victims, groups;	/* worst first, after findings_sort() */
	ARRAY(struct incident *) worst;	/* worst first */
};

void findings_init(struct findings *findings, uint64_t threshold_ns, size_t keep);
void findings_free(struct findings *findings);

/* Takes any finished response, and returns whether it is an incident. */
bool findings_add(struct findings *findings, struct incident *incident, struct names *names);

/* Takes a task's routine jobs, which the module has seen to be on time. */
void findings_add_jobs(struct findings *findings, const struct event_jobs *jobs, const char *comm,
		       const char *rest, struct names *names);

/* At the end: raises the threshold to @floor_ns, and takes back the incidents that are below it. */
void findings_withdraw(struct findings *findings, uint64_t floor_ns);

/* The same for @worst alone. */
void findings_shed_worst(struct findings *findings);

/* Notes an incident that the group has counted, in case it is to be taken back. */
void group_tally(struct group *group, const struct incident *incident);

/* At the end. It also adds each group's worst to @worst, so that no cause goes unlisted. */
void findings_sort(struct findings *findings);

/* Two analyses have their own copies of names, and IRQ numbers change across boots. */
const struct victim *findings_victim_named(const struct findings *findings, const char *name);

/* The group that has counted one of the worst. */
const struct group *findings_group_of(const struct findings *findings,
				      const struct incident *incident);

void findings_mark_names(const struct findings *findings, struct names *names);

/* The period with which the group's incidents come, or 0 if they have none. */
uint64_t group_period_ns(const struct group *group);

/* The mean work of a good response. */
struct work victim_usual_work(const struct victim *victim);

/* The responses that could not be followed to their end, for whichever reason. */
static inline uint64_t findings_unfollowed(const struct findings *findings)
{
	return findings->abandoned + findings->unseen_hops;
}

#endif
