/* SPDX-License-Identifier: GPL-2.0 */
/* The worst incidents of a stretch of time, which need not be among the recording's worst. */
#ifndef RENDER_EXPORT_INCIDENT_RANGE_H
#define RENDER_EXPORT_INCIDENT_RANGE_H

#include "analysis/latency/findings.h"

/* Starts as zeroes but for the first two. */
struct incident_range {
	uint64_t from_ns, to_ns;	/* @to_ns 0: no end */
	uint64_t count;			/* of all that touch it */
	ARRAY(uint32_t) slight_ns;	/* the ranks of those that the threshold may yet pass */
	bool is_part;			/* some incident lies outside it */
	struct findings findings;	/* only its @worst is its own */
};

/* For the latency analysis's @on_incident. */
void incident_range_add(void *context, const struct incident *incident);

/* Returns findings like @whole that list the stretch's incidents. They last as long as both. */
const struct findings *incident_range_finish(struct incident_range *range,
					     const struct findings *whole);

void incident_range_free(struct incident_range *range);

#endif
