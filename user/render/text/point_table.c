// SPDX-License-Identifier: GPL-2.0
#include "render/text/point_table.h"

#include "render/format/table.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/bars.h"
#include "render/text/frames.h"

#define ROWS_SHOWN	20
#define FRAME_COLUMN	38

static double row_percent(const struct hit_point *point, const struct hit_row *row)
{
	return 100.0 * row->count / point->count;
}

static void row_print(FILE *out, const struct hit_point *point, const struct hit_row *row)
{
	fprintf(out, "%6.2f%% %11s  ", row_percent(point, row), unit_count(row->count).text);
	text_put_left(out, row->key.comm, APMU_COMM_LEN - 1);
	if (!callpath_depth(&row->key.path))
		fputs("  -\n", out);
	for (size_t i = 0; i < callpath_depth(&row->key.path); i++) {
		fprintf(out, "%*s", i ? FRAME_COLUMN : 2, "");
		text_put_cut(out, row->key.path.symbols[i], TEXT_COLUMNS - FRAME_COLUMN);
		fputc('\n', out);
	}
}

static void durations_print(FILE *out, const struct histogram *durations)
{
	fprintf(out, "\nTime in the function, over %s returns: mean %s, worst %s\n",
		unit_count(durations->count).text,
		unit_duration(durations->total_ns / durations->count).text,
		unit_duration(durations->max_ns).text);
	bars_print(out, durations);
}

static void point_print(FILE *out, const struct hit_point *point)
{
	size_t nr_rows = dict_count(&point->rows);

	if (nr_rows)
		fprintf(out, "\n%7s %11s  %-15s  %s\n", "Share", "Hits", "Command", "From");
	for (size_t i = 0; i < nr_rows && i < ROWS_SHOWN; i++)
		row_print(out, point, point->rows.all.items[i]);
	if (nr_rows > ROWS_SHOWN)
		fprintf(out, "and %zu more; --json has them all\n", nr_rows - ROWS_SHOWN);
	if (point->durations.count)
		durations_print(out, &point->durations);
}

void hit_list_print(FILE *out, const struct hits *hits, const struct model *model)
{
	array_for_each(point, &hits->points) {
		fprintf(out, "%s%s hits of ",
			point > hits->points.items || model->setup.config.nr_counters ? "\n" : "",
			unit_count(point->count).text);
		text_put(out, point->name);
		fprintf(out, " in %s%s\n", unit_duration(model_duration_ns(model)).text,
			point->type == EVENT_RUNNING ? ", inferred: short stays go unseen" : "");
		point_print(out, point);
	}
}

void hit_list_csv(FILE *out, const struct hits *hits)
{
	static const struct column columns[] = {
		{ "event", NULL, COLUMN_TEXT }, { "percent", NULL, COLUMN_PERCENT },
		{ "hits", NULL, COLUMN_COUNT }, { "comm", NULL, COLUMN_TEXT },
		{ "symbol", NULL, COLUMN_TEXT },
	};
	struct table table = TABLE(columns);
	const struct hit_row *row;

	array_for_each(point, &hits->points) {
		dict_for_each(row, &point->rows) {
			table_text(&table, point->name);
			table_real(&table, row_percent(point, row));
			table_uint(&table, row->count);
			table_text(&table, row->key.comm);
			table_text(&table, row->key.path.symbols[0]);
		}
	}
	table_print(&table, FORMAT_CSV, out);
	table_free(&table);
}

static void durations_json(struct json *json, const struct histogram *durations)
{
	json_open_object(json, "time");
	json_uint(json, "count", durations->count);
	json_us(json, "total_us", durations->total_ns);
	json_us(json, "mean_us", durations->total_ns / durations->count);
	json_us(json, "min_us", durations->min_ns);
	json_us(json, "max_us", durations->max_ns);
	bars_json(json, "histogram", durations);
	json_close(json);
}

static void point_json(struct json *json, const struct hit_point *point)
{
	const struct hit_row *row;

	json_uint(json, "hits", point->count);
	json_open_array(json, "rows");
	dict_for_each(row, &point->rows) {
		json_open_line(json, NULL);
		json_real(json, "percent", row_percent(point, row));
		json_uint(json, "hits", row->count);
		json_string(json, "comm", row->key.comm);
		frames_json(json, "frames", &row->key.path);
		json_close(json);
	}
	json_close(json);
	if (point->durations.count)
		durations_json(json, &point->durations);
}

void hit_list_json(struct json *json, const char *key, const struct hits *hits)
{
	json_open_array(json, key);
	array_for_each(point, &hits->points) {
		json_open_object(json, NULL);
		json_string(json, "event", point->name);
		if (point->type == EVENT_RUNNING)
			json_bool(json, "inferred", true);
		point_json(json, point);
		json_close(json);
	}
	json_close(json);
}
