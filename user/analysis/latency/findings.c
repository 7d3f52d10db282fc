// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/findings.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"

/* Past these, new names are counted under one. */
#define MAX_VICTIMS	256
#define MAX_GROUPS	128
#define OTHERS		"(others)"

void findings_init(struct findings *findings, uint64_t threshold_ns, size_t keep)
{
	*findings = (struct findings){
		.asked_ns = threshold_ns,
		.threshold_ns = threshold_ns,
		.keep = keep,
		.victims = DICT(struct victim, key),
		.groups = DICT(struct group, key),
	};
}

void findings_free(struct findings *findings)
{
	struct victim *victim;
	struct group *group;

	dict_for_each(victim, &findings->victims)
		histogram_free(&victim->latencies);
	dict_for_each(group, &findings->groups) {
		free(group->worst);
		array_free(&group->tallies);
	}
	array_for_each(incident, &findings->worst)
		free(*incident);
	dict_free(&findings->victims);
	dict_free(&findings->groups);
	array_free(&findings->worst);
}

static struct victim *victim_find(const struct findings *findings, const struct incident *incident)
{
	struct victim wanted;

	wanted.key.name = incident->victim;
	wanted.key.irq = incident->about_task ? INCIDENT_NO_IRQ : incident->irq;
	return dict_find(&findings->victims, &wanted.key);
}

const struct victim *findings_victim_named(const struct findings *findings, const char *name)
{
	const struct victim *victim;

	dict_for_each(victim, &findings->victims)
		if (!strcmp(victim->key.name, name))
			return victim;
	return NULL;
}

const struct group *findings_group_of(const struct findings *findings,
				      const struct incident *incident)
{
	const struct victim *victim = victim_find(findings, incident);
	const struct group *group, *others = NULL;

	dict_for_each(group, &findings->groups) {
		if (group->key.victim != victim || group->key.cause != (intptr_t)incident->cause)
			continue;
		if (group->key.culprit == incident->culprit)
			return group;
		if (!strcmp(group->key.culprit, OTHERS))
			others = group;
	}
	return others;
}

static struct victim *victim_get(struct findings *findings, struct incident *incident,
				 struct names *names)
{
	struct victim *victim = victim_find(findings, incident), wanted;

	if (victim)
		return victim;
	if (dict_count(&findings->victims) >= MAX_VICTIMS && incident->about_task)
		incident->victim = names_intern(names, OTHERS);
	wanted.key.name = incident->victim;
	wanted.key.irq = incident->about_task ? INCIDENT_NO_IRQ : incident->irq;
	return dict_get(&findings->victims, &wanted.key);
}

static void findings_group(struct findings *findings, const struct victim *victim,
			   const struct incident *incident, struct names *names)
{
	struct group *group, wanted;

	wanted.key.victim = victim;
	wanted.key.culprit = incident->culprit;
	wanted.key.cause = incident->cause;
	if (dict_count(&findings->groups) >= MAX_GROUPS &&
	    !dict_find(&findings->groups, &wanted.key))
		wanted.key.culprit = names_intern(names, OTHERS);
	group = dict_get(&findings->groups, &wanted.key);
	if (group->count)
		group->gaps_ns[(group->count - 1) % GROUP_GAPS] =
			incident->start_ns + incident->latency_ns - group->last_ns;
	/* The victim may come at any point of a fault, but is always let go at its end. */
	group->last_ns = incident->start_ns + incident->latency_ns;
	group->count++;
	group->total_ns += incident->latency_ns;
	group_tally(group, incident);
	if (!group->worst || incident_rank_ns(incident) > incident_rank_ns(group->worst)) {
		free(group->worst);
		group->worst = incident_copy(incident);
	}
}

static size_t findings_rank(const struct findings *findings, const struct incident *incident)
{
	size_t at = findings->worst.count;

	while (at && incident_rank_ns(findings->worst.items[at - 1]) < incident_rank_ns(incident))
		at--;
	return at;
}

static void findings_keep(struct findings *findings, const struct incident *incident)
{
	size_t at = findings_rank(findings, incident);

	if (at >= findings->keep)
		return;
	*array_insert(&findings->worst, at) = incident_copy(incident);
	if (findings->worst.count > findings->keep)
		free(findings->worst.items[--findings->worst.count]);
}

static void victim_weigh(struct victim *victim, uint64_t latency_ns, uint64_t late_ns)
{
	victim->worst_ns = max_u64(victim->worst_ns, latency_ns);
	if (late_ns >= victim->late_ns) {
		victim->late_ns = late_ns;
		victim->reached_ns = latency_ns;
	}
}

void findings_add_jobs(struct findings *findings, const struct event_jobs *jobs, const char *comm,
		       const char *rest, struct names *names)
{
	struct victim *victim = victim_get(findings, &(struct incident){ .victim = comm, .about_task = true }, names);
	uint64_t worst_ns = histogram_add_jobs(&victim->latencies, jobs->items, jobs->count);

	victim_weigh(victim, worst_ns, worst_ns);
	victim->rest = rest ?: victim->rest;
}

bool findings_add(struct findings *findings, struct incident *incident, struct names *names)
{
	struct victim *victim = victim_get(findings, incident, names);
	uint64_t late_ns = incident_late_ns(incident);

	if (!incident->hypothetical)
		histogram_add(&victim->latencies, incident->latency_ns);
	victim_weigh(victim, incident->latency_ns, late_ns);
	victim->rest = incident->rest ?: victim->rest;
	victim->rest_is_mixed |= incident->rest_is_mixed;
	if (incident->assumed_ns)
		victim->bound_ns = max_u64(victim->bound_ns, late_ns + incident->error_ns);
	if (incident->unseen_exit_ns)
		victim->idle_bound_ns = max_u64(victim->idle_bound_ns,
						late_ns + incident->unseen_exit_ns);
	if (late_ns < findings->threshold_ns || !incident->nr_parts) {
		victim->usual.cycles += incident->work.cycles;
		victim->usual.instructions += incident->work.instructions;
		victim->nr_usual += !!incident->work.cycles;
		return false;
	}
	incident_conclude(incident, names);
	victim->incidents++;
	findings->nr_incidents++;
	findings->by_cause[incident->cause]++;
	findings_group(findings, victim, incident, names);
	findings_keep(findings, incident);
	return true;
}

static int victim_compare(const void *left, const void *right)
{
	const struct victim *a = left, *b = right;

	return order_u64(b->late_ns, a->late_ns) ?: strcmp(a->key.name, b->key.name);
}

static int group_compare(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return order_u64(incident_rank_ns(b->worst), incident_rank_ns(a->worst)) ?:
	       order_u64(a->worst->start_ns, b->worst->start_ns);
}

static bool findings_lists(const struct findings *findings, const struct incident *incident)
{
	array_for_each(listed, &findings->worst)
		if ((*listed)->start_ns == incident->start_ns &&
		    (*listed)->victim == incident->victim)
			return true;
	return false;
}

void findings_sort(struct findings *findings)
{
	const struct group *group;

	dict_sort(&findings->victims, victim_compare);
	dict_sort(&findings->groups, group_compare);
	dict_for_each(group, &findings->groups) {
		size_t at = findings_rank(findings, group->worst);

		if (!findings_lists(findings, group->worst))
			*array_insert(&findings->worst, at) = incident_copy(group->worst);
	}
}

static int gap_compare(const void *a, const void *b)
{
	return order_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Some strikes miss the victim, so a gap may be several periods. */
uint64_t group_period_ns(const struct group *group)
{
	size_t count = min_u64(group->count - 1, GROUP_GAPS), regular = 0;
	uint64_t gaps[GROUP_GAPS], guess, sum_ns = 0, periods = 0;

	if (count < 3)
		return 0;
	memcpy(gaps, group->gaps_ns, count * sizeof(*gaps));
	qsort(gaps, count, sizeof(*gaps), gap_compare);
	guess = gaps[count / 3];
	for (size_t i = 0; guess && i < count; i++) {
		uint64_t times = (gaps[i] + guess / 2) / guess, near = times * guess;

		if (!times || times > 4 ||
		    max_u64(gaps[i], near) - min_u64(gaps[i], near) > guess / 8)
			continue;
		regular++;
		sum_ns += gaps[i];
		periods += times;
	}
	return periods && 4 * regular >= 3 * count ? sum_ns / periods : 0;
}

struct work victim_usual_work(const struct victim *victim)
{
	uint64_t count = victim->nr_usual ?: 1;

	return (struct work){ victim->usual.cycles / count, victim->usual.instructions / count };
}

void findings_mark_names(const struct findings *findings, struct names *names)
{
	const struct victim *victim;
	const struct group *group;

	dict_for_each(victim, &findings->victims)
		names_mark(names, victim->key.name);
	dict_for_each(group, &findings->groups) {
		names_mark(names, group->key.culprit);
		incident_mark_names(group->worst, names);
	}
	array_for_each(incident, &findings->worst)
		incident_mark_names(*incident, names);
}
