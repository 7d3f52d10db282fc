/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose and group samples, shared by report, top, annotate and diff. */
#ifndef CLI_SAMPLE_FILTER_H
#define CLI_SAMPLE_FILTER_H

#include "analysis/profile/profile.h"
#include "analysis/stats/point_hits.h"
#include "cli/view.h"

struct sample_filter {
	struct profile_options profile;
	struct time_range range;
	uint64_t cpus;
	struct hits *hits;	/* if set, sample_filter_read() fills it too */
};

/* Over a struct sample_filter: --sort --comms --dsos --symbols --percentage, and --time. */
extern const struct option_spec sample_filter_options[];
extern const struct option_spec sample_filter_time_options[];

/* An option setter for a double. */

/* Takes over -C, -p and -t if the view reads a recording. The view must outlast the filter. */
void sample_filter_adopt(struct sample_filter *filters, struct view *view);

static inline bool sample_filter_passes(const struct sample_filter *filters,
					const struct event *event)
{
	return time_range_holds(&filters->range, event->time_ns) &&
	       (!filters->cpus || filters->cpus >> event->cpu & 1);
}

/* Reads all the events into a finished profile, for the caller to free. */
void sample_filter_read(const struct sample_filter *filters, struct reader *reader,
			struct profile *profile);

#endif
