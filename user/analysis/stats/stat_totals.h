/* SPDX-License-Identifier: GPL-2.0 */
/* What 'stat' has counted, over one run or several, and what follows from it. */
#ifndef ANALYSIS_STATS_STAT_TOTALS_H
#define ANALYSIS_STATS_STAT_TOTALS_H

#include "capture/stat_backend.h"

/* A mean and its spread. Starts as zeroes. */
struct average {
	uint32_t count;
	double mean, squares;
};

void average_add(struct average *average, double value);

/* The standard error of the mean, as a share of it. */
double average_spread_percent(const struct average *average);

struct total {
	char *name;
	struct apmu_counter counter;
	bool is_trace;		/* counted from the session's events; @counter is unused */
	bool supported;
	bool inferred;		/* its share among tasks rests on inferred switches */
	struct average value;	/* scaled up for the time that it had no counter */
	uint64_t enabled_ns, running_ns;
};

struct totals {
	size_t count;
	struct total items[STAT_BACKEND_MAX_EVENTS];
	struct average elapsed_ns;
	enum apmu_source source, switch_source;
};

void total_add(struct total *total, const struct reading *reading);
void totals_restart(struct totals *totals);

bool total_is_time(const struct total *total);

static inline bool total_is_scaled(const struct total *total)
{
	return total->running_ns < total->enabled_ns - total->enabled_ns / 10000;
}

struct metric {
	double value;
	const char *unit;	/* NULL if there is none; one that starts with % is a share */
};

struct metric totals_metric(const struct totals *totals, const struct total *total);

#endif
