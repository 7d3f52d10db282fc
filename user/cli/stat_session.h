/* SPDX-License-Identifier: GPL-2.0 */
/* One run of 'stat': a live session, with a backend for counters and its events for the rest. */
#ifndef CLI_STAT_SESSION_H
#define CLI_STAT_SESSION_H

#include "analysis/stats/stat_totals.h"
#include "cli/live_args.h"

/* Starts as zeroes but for the first two. */
struct stat_session {
	struct totals *totals;
	uint64_t cpus;		/* 0: all */

	struct reader *reader;
	struct stat_backend *backend;
	bool by_task;
	uint64_t start_ns, taken_ns;
	struct reading taken[STAT_BACKEND_MAX_EVENTS];		/* by the backend's order */
	struct reading latest[STAT_BACKEND_MAX_EVENTS];	/* the same */
	uint64_t hits[STAT_BACKEND_MAX_EVENTS];		/* by the totals' order */
};

/* The caller closes, even after a failure. */
struct error *stat_session_open(struct stat_session *counting, struct live_args *session);

/* Goes on until @until_ns, and returns false if the session ends first. */
bool stat_session_run(struct stat_session *counting, uint64_t until_ns);

/* Adds what has been counted since last time to the totals. */
struct error *stat_session_take(struct stat_session *counting);

struct error *stat_session_close(struct stat_session *counting, const struct live_args *session);

#endif
