// SPDX-License-Identifier: GPL-2.0
#include "render/text/stat_table.h"

#include <inttypes.h>
#include <math.h>

#include "model/facts.h"
#include "render/format/text.h"
#include "render/format/unit.h"

#define NAME_COLUMNS	22
#define METRIC_COLUMNS	25

#define totals_for_each(total, totals) \
	for (const struct total *total = (totals)->items; \
	     total < (totals)->items + (totals)->count; total++)

static bool total_is_estimate(const struct total *total)
{
	return total->value.count && (total->inferred || total_is_scaled(total));
}

static double total_running_percent(const struct total *total)
{
	return total_is_scaled(total) ? 100.0 * total->running_ns / total->enabled_ns : 100;
}

static struct unit_text total_text(const struct total *total, bool plain)
{
	struct unit_text unit;

	if (!total->supported)
		return (struct unit_text){ "<not supported>" };
	if (!total->value.count)
		return (struct unit_text){ "<not counted>" };
	if (total_is_time(total))
		snprintf(unit.text, sizeof(unit.text), "%.2f", total->value.mean / 1e6);
	else if (plain)
		snprintf(unit.text, sizeof(unit.text), "%.0f", total->value.mean);
	else
		unit = unit_count(llround(total->value.mean));
	return unit;
}

static void total_print(FILE *out, const struct totals *totals, const struct total *total,
			int column)
{
	struct metric metric = totals_metric(totals, total);
	char value[40], note[64] = "", tail[40] = "";
	int length = 0;

	snprintf(value, sizeof(value), "%s%s%s", total_is_estimate(total) ? "~" : "",
		 total_text(total, false).text, total_is_time(total) ? " msec" : "");
	if (metric.unit)
		snprintf(note, sizeof(note), *metric.unit == '%' ? "# %6.2f%s" : "# %7.3f %s",
			 metric.value, metric.unit);
	if (total->value.count > 1)
		length = sprintf(tail, " +-%.2f%%", average_spread_percent(&total->value));
	if (total->value.count && total_is_scaled(total))
		sprintf(tail + length, " (%.0f%%)", total_running_percent(total));
	fprintf(out, "%*s  ", column ? 15 : 16, value);
	if (*note || *tail)
		fprintf(out, "%-*s %-*s%s\n", NAME_COLUMNS - column / 2, total->name,
			*tail ? METRIC_COLUMNS - column / 2 : 0, note, tail);
	else
		fprintf(out, "%s\n", total->name);
}

void stat_table_print_notes(FILE *out, const struct totals *totals)
{
	bool scaled = false, inferred = false;

	totals_for_each(total, totals) {
		scaled |= total_is_scaled(total);
		inferred |= total->inferred && total->value.count;
	}
	if (scaled)
		fputs("\n~ Multiplexed: there are more events than counters. Each was counted for the\n"
		      "  share of the time in brackets, and scaled up.\n", out);
	if (inferred)
		fputs("\n~ Estimated: switches are inferred on this kernel. The counters were read at\n"
		      "  short intervals, and each gain given to the task found running.\n", out);
}

void stat_table_print(FILE *out, const struct totals *totals, const char *subject)
{
	const struct average *elapsed = &totals->elapsed_ns;

	fputs("Performance counter stats for '", out);
	text_put_cut(out, subject, 34);
	if (elapsed->count > 1)
		fprintf(out, "' (%u runs):\n\n", elapsed->count);
	else
		fputs("':\n\n", out);
	totals_for_each(total, totals)
		total_print(out, totals, total, 0);
	fprintf(out, "\n%16.6f  seconds time elapsed", elapsed->mean / 1e9);
	if (elapsed->count > 1)
		fprintf(out, " +-%.2f%%", average_spread_percent(elapsed));
	fputc('\n', out);
	stat_table_print_notes(out, totals);
}

void stat_table_print_interval(FILE *out, const struct totals *totals, uint64_t at_ns)
{
	totals_for_each(total, totals)
		total_print(out, totals, total, fprintf(out, "%9.3f ", at_ns / 1e9));
}

void stat_table_separated(FILE *out, const struct totals *totals, uint64_t at_ns,
			  const char *separator)
{
	totals_for_each(total, totals) {
		struct metric metric = totals_metric(totals, total);

		if (at_ns)
			fprintf(out, "%.9f%s", at_ns / 1e9, separator);
		fprintf(out, "%s%s%s%s%s%s", total_text(total, true).text, separator,
			total_is_time(total) ? "msec" : "", separator, total->name, separator);
		if (totals->elapsed_ns.count > 1)
			fprintf(out, "%.2f%%%s", average_spread_percent(&total->value), separator);
		fprintf(out, "%" PRIu64 "%s%.2f%s", total->running_ns / totals->elapsed_ns.count,
			separator, total_running_percent(total), separator);
		if (metric.unit)
			fprintf(out, "%.3f", metric.value);
		fprintf(out, "%s%s\n", separator, metric.unit ?: "");
	}
}

static void total_json(struct json *json, const struct totals *totals, const struct total *total)
{
	struct metric metric = totals_metric(totals, total);

	json_open_line(json, NULL);
	json_string(json, "event", total->name);
	json_bool(json, "supported", total->supported);
	if (total->value.count)
		json_uint(json, "count", llround(total->value.mean));
	else
		json_null(json, "count");
	json_string(json, "unit", total_is_time(total) ? "ns" : "events");
	json_bool(json, "estimated", total_is_estimate(total));
	json_real(json, "running_percent", total_running_percent(total));
	json_real(json, "spread_percent", average_spread_percent(&total->value));
	if (metric.unit)
		json_real(json, "metric", metric.value);
	else
		json_null(json, "metric");
	json_string(json, "metric_unit", metric.unit);
	json_close(json);
}

void stat_table_json(struct json *json, const struct totals *totals)
{
	json_string(json, "source", setup_source_name(totals->source));
	json_string(json, "switch_source", setup_source_name(totals->switch_source));
	json_uint(json, "runs", totals->elapsed_ns.count);
	json_us(json, "elapsed_us", totals->elapsed_ns.mean);
	json_open_array(json, "rows");
	totals_for_each(total, totals)
		total_json(json, totals, total);
	json_close(json);
}
