// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/stat_totals.h"

#include <math.h>

#include "base/array.h"

/* One event as a share of another. */
static const struct ratio {
	uint32_t part, whole;
	double scale;
	const char *unit;
} ratios[] = {
	{ APMU_EVENT_INSTRUCTIONS, APMU_EVENT_CYCLES, 1, "insn per cycle" },
	{ 0x10, 0x0c, 100, "% of taken branches" },
	{ 0x10, 0x21, 100, "% of all branches" },
	{ 0x10, 0x12, 100, "% of all branches" },
	{ 0x03, 0x04, 100, "% of all cache refs" },
	{ 0x01, 0x14, 100, "% of L1-icache refs" },
	{ 0x17, 0x16, 100, "% of L2 refs" },
	{ 0x37, 0x36, 100, "% of LL-cache refs" },
	{ 0x05, 0x25, 100, "% of dTLB refs" },
	{ 0x02, 0x26, 100, "% of iTLB refs" },
	{ 0x23, APMU_EVENT_CYCLES, 100, "% of all cycles" },
	{ 0x24, APMU_EVENT_CYCLES, 100, "% of all cycles" },
};

void average_add(struct average *average, double value)
{
	double step = value - average->mean;

	average->mean += step / ++average->count;
	average->squares += step * (value - average->mean);
}

double average_spread_percent(const struct average *average)
{
	if (average->count < 2 || !average->mean)
		return 0;
	return 100 * sqrt(average->squares / (average->count - 1) / average->count) / average->mean;
}

void total_add(struct total *total, const struct reading *reading)
{
	total->enabled_ns += reading->enabled_ns;
	total->running_ns += reading->running_ns;
	if (reading->running_ns >= reading->enabled_ns)
		average_add(&total->value, reading->value);
	else if (reading->running_ns)
		average_add(&total->value,
			    (double)reading->value * reading->enabled_ns / reading->running_ns);
}

void totals_restart(struct totals *totals)
{
	totals->elapsed_ns = (struct average){};
	for (struct total *total = totals->items; total < totals->items + totals->count; total++) {
		total->value = (struct average){};
		total->enabled_ns = 0;
		total->running_ns = 0;
	}
}

bool total_is_time(const struct total *total)
{
	return !total->is_trace && (total->counter.event == APMU_EVENT_CPU_CLOCK ||
				    total->counter.event == APMU_EVENT_TASK_CLOCK);
}

/* 0 if it was not counted. */
static double totals_mean(const struct totals *totals, uint32_t event, uint32_t flags)
{
	for (const struct total *at = totals->items; at < totals->items + totals->count; at++)
		if (!at->is_trace && at->counter.event == event && at->counter.flags == flags)
			return at->value.mean;
	return 0;
}

static struct metric metric_rate(double per_second)
{
	if (per_second >= 1e9)
		return (struct metric){ per_second / 1e9, "G/sec" };
	if (per_second >= 1e6)
		return (struct metric){ per_second / 1e6, "M/sec" };
	if (per_second >= 1e3)
		return (struct metric){ per_second / 1e3, "K/sec" };
	return (struct metric){ per_second, "/sec" };
}

struct metric totals_metric(const struct totals *totals, const struct total *total)
{
	double clock_ns = totals_mean(totals, APMU_EVENT_TASK_CLOCK, 0) ?:
			  totals_mean(totals, APMU_EVENT_CPU_CLOCK, 0);
	double value = total->value.mean, whole;

	if (!total->value.count)
		return (struct metric){};
	if (total_is_time(total))
		return (struct metric){ value / (totals->elapsed_ns.mean ?: 1), "CPUs utilized" };
	for (size_t i = 0; !total->is_trace && i < ARRAY_SIZE(ratios); i++) {
		whole = totals_mean(totals, ratios[i].whole, total->counter.flags);
		if (ratios[i].part == total->counter.event && whole)
			return (struct metric){ ratios[i].scale * value / whole, ratios[i].unit };
	}
	if (!clock_ns)
		return (struct metric){};
	if (!total->is_trace && total->counter.event == APMU_EVENT_CYCLES)
		return (struct metric){ value / clock_ns, "GHz" };
	return metric_rate(value / clock_ns * 1e9);
}
