/* SPDX-License-Identifier: GPL-2.0 */
/* One run of 'stat': a live session, with a meter for counters and its events for the rest. */
#ifndef CMD_GAUGE_H
#define CMD_GAUGE_H

#include "analysis/totals.h"
#include "cmd/session.h"

/* Starts as zeroes but for the first two. */
struct gauge {
	struct totals *totals;
	uint64_t cpus;		/* 0: all */

	struct reader *reader;
	struct meter *meter;
	bool by_task;
	uint64_t start_ns, taken_ns;
	struct reading taken[METER_MAX_EVENTS];		/* by the meter's order */
	struct reading latest[METER_MAX_EVENTS];	/* the same */
	uint64_t hits[METER_MAX_EVENTS];		/* by the totals' order */
};

/* The caller closes, even after a failure. */
struct error *gauge_open(struct gauge *gauge, struct session *session);

/* Goes on until @until_ns, and returns false if the session ends first. */
bool gauge_run(struct gauge *gauge, uint64_t until_ns);

/* Adds what has been counted since last time to the totals. */
struct error *gauge_take(struct gauge *gauge);

struct error *gauge_close(struct gauge *gauge, const struct session *session);

#endif
