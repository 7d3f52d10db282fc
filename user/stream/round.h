/* SPDX-License-Identifier: GPL-2.0 */
/* A round: all that every ring holds for one interval of time, and its merge into time order. */
#ifndef STREAM_ROUND_H
#define STREAM_ROUND_H

#include "stream/event.h"

#define ROUND_MAX_RINGS (2 * APMU_MAX_CPUS)

struct round {
	uint64_t end_ns;	/* no later round has an earlier event */
	bool after_gap;		/* rounds are missing before this one */
	size_t nr_sections;
	struct section sections[ROUND_MAX_RINGS];
};

/* Takes the round's earliest event, or returns false. Of two at one time, the lower ring leads. */
bool round_take(struct round *round, struct event *event);

#endif
