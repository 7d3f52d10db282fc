/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose and group samples, shared by report, top, annotate and diff. */
#ifndef CMD_SIEVE_H
#define CMD_SIEVE_H

#include "analysis/hits.h"
#include "analysis/profile.h"
#include "cmd/view.h"

struct sieve {
	struct profile_options profile;
	struct time_range range;
	uint64_t cpus;
	struct hits *hits;	/* if set, sieve_read() fills it too */
};

/* Over a struct sieve: --sort --comms --dsos --symbols --percentage, and --time. */
extern const struct option_spec sieve_options[];
extern const struct option_spec sieve_time_options[];

/* An option setter for a double. */

/* Takes over -C, -p and -t if the view reads a recording. The view must outlast the sieve. */
void sieve_adopt(struct sieve *sieve, struct view *view);

static inline bool sieve_passes(const struct sieve *sieve, const struct event *event)
{
	return time_range_holds(&sieve->range, event->time_ns) &&
	       (!sieve->cpus || sieve->cpus >> event->cpu & 1);
}

/* Reads all the events into a finished profile, for the caller to free. */
void sieve_read(const struct sieve *sieve, struct reader *reader, struct profile *profile);

#endif
