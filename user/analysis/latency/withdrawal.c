// SPDX-License-Identifier: GPL-2.0
/*
 * The threshold rises with the probe's cost, which is known only some time after a core has
 * slowed down. The incidents that it has passed may be the measurement's own, and are taken back.
 */
#include "analysis/latency/findings.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"

/* A tally's incidents agree in so many bits after the highest, and so to within 2%. */
#define TALLY_BITS 6

static uint64_t tally_round_ns(uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | 1U << TALLY_BITS) - TALLY_BITS;

	return ns | ((1ULL << shift) - 1);
}

static struct tally *group_tally_of(struct group *group, uint64_t rank_ns)
{
	array_for_each(tally, &group->tallies)
		if (tally_round_ns(tally->rank_ns) == tally_round_ns(rank_ns))
			return tally;
	return array_push(&group->tallies);
}

void group_tally(struct group *group, const struct incident *incident)
{
	uint64_t rank_ns = incident_rank_ns(incident);
	struct tally *tally;

	if (rank_ns >= MAX_FLOOR_NS)
		return;
	tally = group_tally_of(group, rank_ns);
	tally->rank_ns = max_u64(tally->rank_ns, rank_ns);
	tally->count++;
	tally->total_ns += incident->latency_ns;
}

static void group_withdraw(struct findings *findings, struct group *group, const struct tally *tally)
{
	struct victim *victim = dict_find(&findings->victims, &group->key.victim->key);

	victim->incidents -= tally->count;
	findings->nr_incidents -= tally->count;
	findings->by_cause[group->key.cause] -= tally->count;
	group->count -= tally->count;
	group->total_ns -= tally->total_ns;
	/* They say nothing of the period of those that are left. */
	memset(group->gaps_ns, 0, sizeof(group->gaps_ns));
}

static bool group_stays(void *item, void *context)
{
	struct findings *findings = context;
	struct group *group = item;

	array_for_each(tally, &group->tallies)
		if (tally->rank_ns < findings->threshold_ns)
			group_withdraw(findings, group, tally);
	array_free(&group->tallies);
	if (!group->count)
		free(group->worst);
	return group->count;
}

void findings_shed_worst(struct findings *findings)
{
	uint64_t least_ns = min_u64(findings->threshold_ns, MAX_FLOOR_NS);

	while (findings->worst.count && incident_rank_ns(findings->worst.items[findings->worst.count - 1]) < least_ns)
		free(findings->worst.items[--findings->worst.count]);
}

void findings_withdraw(struct findings *findings, uint64_t floor_ns)
{
	findings->threshold_ns = max_u64(findings->threshold_ns, floor_ns);
	dict_filter(&findings->groups, group_stays, findings);
	findings_shed_worst(findings);
}
