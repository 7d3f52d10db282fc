// SPDX-License-Identifier: GPL-2.0
#include "render/export/incident_range.h"

#include "analysis/latency/latency_options.h"
#include "base/mem.h"

void incident_range_add(void *context, const struct incident *incident)
{
	struct incident_range *range = context;
	struct findings *kept = &range->findings;
	size_t at = kept->worst.count;

	if (incident->start_ns + incident->latency_ns < range->from_ns ||
	    (range->to_ns && incident->start_ns > range->to_ns)) {
		range->is_part = true;
		return;
	}
	range->count++;
	if (incident_rank_ns(incident) < MAX_FLOOR_NS)
		*array_push(&range->slight_ns) = incident_rank_ns(incident);
	while (at && incident_rank_ns(kept->worst.items[at - 1]) < incident_rank_ns(incident))
		at--;
	if (at >= LATENCY_DEFAULT_KEEP)
		return;
	*array_insert(&kept->worst, at) = incident_copy(incident);
	if (kept->worst.count > LATENCY_DEFAULT_KEEP)
		free(kept->worst.items[--kept->worst.count]);
}

const struct findings *incident_range_finish(struct incident_range *range,
					     const struct findings *whole)
{
	struct findings part = *whole;

	if (!range->is_part) {
		range->count = whole->nr_incidents;
		return whole;
	}
	part.worst = range->findings.worst;
	findings_shed_worst(&part);
	array_for_each(rank_ns, &range->slight_ns)
		range->count -= *rank_ns < whole->threshold_ns;
	range->findings = part;
	return &range->findings;
}

void incident_range_free(struct incident_range *range)
{
	array_for_each(incident, &range->findings.worst)
		free(*incident);
	array_free(&range->findings.worst);
	array_free(&range->slight_ns);
}
