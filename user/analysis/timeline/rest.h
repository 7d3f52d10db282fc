/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a task rests, waiting for its next job, and how long its jobs usually run.
 * Both are learnt as it goes. In doubt a sleep is rest, which blames nobody.
 */
#ifndef ANALYSIS_TIMELINE_REST_H
#define ANALYSIS_TIMELINE_REST_H

#include "analysis/timeline/sleep_site.h"

#define REST_PLACES	4
#define REST_JOBS	9

/* So many visits show that a place is the task's habit. */
#define REST_SETTLED	3

struct rest_place {
	uint32_t key;
	enum site_kind kind;
	uint32_t visits;
	uint32_t replies;	/* those of them that a task which it had asked ended */
	uint32_t unknowns;	/* those of which that could not be told */
	uint32_t doubts;	/* those that another task is only likely to have ended */
	uint64_t ns;
};

/* Starts as zeroes. */
struct rest {
	struct rest_place places[REST_PLACES];
	uint32_t runs_ns[REST_JOBS];	/* of the latest jobs */
	uint32_t nr_jobs;
};

/* Whether a sleep that begins at the place @key is likely to be rest. */
bool rest_expects(const struct rest *rest, uint32_t key, enum site_kind kind);

enum rest_end {
	REST_END_REPLY,		/* by a task that the sleeper had asked */
	REST_END_OTHER,
	REST_END_PROBABLY_OTHER,
	REST_END_UNKNOWN,
};

/* Takes a sleep that is over, and returns whether it was rest. */
bool rest_learn(struct rest *rest, uint32_t key, enum site_kind kind, uint64_t ns, enum rest_end end);

/* Takes @count sleeps in a row, of @ns in all, that their own timer has ended. */
void rest_repeat(struct rest *rest, uint32_t key, enum site_kind kind, uint64_t ns, uint32_t count);

/* Whether it is a wait for input, in a place where the task is seldom found. */
bool rest_is_unusual(const struct rest *rest, uint32_t key, enum site_kind kind);

/* Whether it waits for jobs and for replies in one place. */
bool rest_is_mixed(const struct rest *rest);

void rest_add_job(struct rest *rest, uint64_t run_ns);

/* UINT64_MAX if no job has ended yet. */
uint64_t rest_usual_ns(const struct rest *rest);

#endif
