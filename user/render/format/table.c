// SPDX-License-Identifier: GPL-2.0
#include "render/format/table.h"

#include <inttypes.h>
#include <string.h>

#include "base/dict.h"
#include "base/mem.h"
#include "base/names.h"
#include "base/order.h"
#include "render/format/text.h"
#include "render/format/unit.h"

#define TABLE_GAP	2
#define TABLE_MIN_TEXT	6

static void table_add(struct table *table, struct cell cell)
{
	*array_push(&table->cells) = cell;
}

void table_text(struct table *table, const char *text)
{
	table_add(table, (struct cell){ text, .text = text ? mem_strdup(text) : NULL });
}

void table_uint(struct table *table, uint64_t value)
{
	table_add(table, (struct cell){ true, .uint = value });
}

void table_int(struct table *table, int64_t value)
{
	table_add(table, (struct cell){ true, .sint = value });
}

void table_real(struct table *table, double value)
{
	table_add(table, (struct cell){ true, .real = value });
}

void table_blank(struct table *table)
{
	table_add(table, (struct cell){});
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->cells.count; i++)
		if (table->columns[i % table->nr_columns].kind == COLUMN_TEXT)
			free(table->cells.items[i].text);
	array_free(&table->cells);
}

static const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
	return &table->cells.items[row * table->nr_columns + column];
}

static const char *cell_format(const struct cell *cell, enum column_kind kind,
			       struct unit_text *unit)
{
	if (!cell->present)
		return "-";
	if (kind == COLUMN_TEXT)
		return cell->text;
	if (kind == COLUMN_COUNT)
		*unit = unit_count(cell->uint);
	else if (kind == COLUMN_DURATION)
		*unit = unit_duration(cell->uint);
	else if (kind == COLUMN_ID)
		snprintf(unit->text, sizeof(unit->text), "%" PRId64, cell->sint);
	else
		snprintf(unit->text, sizeof(unit->text), "%.2f%s", cell->real,
			 kind == COLUMN_PERCENT ? "%" : "");
	return unit->text;
}

static size_t column_width(const struct table *table, size_t i)
{
	const struct column *column = &table->columns[i];
	size_t width = strlen(column->title);
	struct unit_text unit;

	for (size_t row = 0; row < table_rows(table); row++)
		width = max_u64(width, text_width(cell_format(table_cell(table, row, i),
							      column->kind, &unit)));
	return width;
}

/* The text column that can best spare a character. The last one is allowed twice the room. */
static size_t *table_widest(const struct table *table, size_t *widths, size_t last)
{
	size_t *widest = NULL, most = 0;

	for (size_t i = 0; i <= last; i++) {
		size_t claim = i == last ? widths[i] / 2 : widths[i];

		if (table->columns[i].kind == COLUMN_TEXT && widths[i] > TABLE_MIN_TEXT &&
		    claim > most) {
			widest = &widths[i];
			most = claim;
		}
	}
	return widest;
}

/* Returns the last column shown. */
static size_t table_lay_out(const struct table *table, size_t *widths)
{
	size_t limit = table->width ?: TEXT_COLUMNS, total = 0, last = 0, *widest;

	for (size_t i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].title)
			continue;
		widths[i] = min_u64(column_width(table, i), limit);
		total += widths[i] + TABLE_GAP;
		last = i;
	}
	for (; total > limit + TABLE_GAP && (widest = table_widest(table, widths, last)); total--)
		--*widest;
	return last;
}

static void cell_print(FILE *out, const char *text, enum column_kind kind, size_t width, bool last)
{
	/* The commonest long name has a short form, which perf top uses too. */
	if (!strcmp(text, "[kernel.kallsyms]") && width < strlen(text))
		text = "[kernel]";
	if (kind != COLUMN_TEXT)
		text_put_right(out, text, width);
	else if (last)
		text_put_cut(out, text, width);
	else
		text_put_left(out, text, width);
	fputs(last ? "\n" : "  ", out);
}

/* What the texts of a column are cut to. */
struct cuts {
	struct names names;
	struct dict all;
};

struct cut {
	const char *shown, *whole;
	bool ambiguous;
};

/* Returns whether another text has been cut to the same. */
static bool cuts_add(struct cuts *cuts, const char *text, size_t width)
{
	const char *key;
	struct cut *cut;
	char *shown;
	size_t size;
	FILE *out;

	if (text_width(text) <= width)
		return false;
	out = mem_open_text(&shown, &size);
	text_put_cut(out, text, width);
	fclose(out);
	key = names_intern(&cuts->names, shown);
	free(shown);
	cut = dict_get(&cuts->all, &key);
	cut->ambiguous |= cut->whole && strcmp(cut->whole, text) != 0;
	cut->whole = text;
	return cut->ambiguous;
}

/* Names in the last column that would be cut to one text stay whole, but for on a screen. */
static void table_print_text(const struct table *table, FILE *out)
{
	size_t widths[TABLE_MAX_COLUMNS] = {}, last = table_lay_out(table, widths);
	bool spares = !table->width && table->columns[last].kind == COLUMN_TEXT;
	struct cuts cuts = { .all = DICT(struct cut, shown) };
	struct unit_text unit;

	for (size_t row = 0; spares && row < table_rows(table); row++)
		cuts_add(&cuts, table_cell(table, row, last)->text ?: "", widths[last]);
	for (size_t line = 0; line <= table_rows(table); line++) {
		for (size_t i = 0; i <= last; i++) {
			const struct column *column = &table->columns[i];
			const char *text = column->title;

			if (!text)
				continue;
			if (line)
				text = cell_format(table_cell(table, line - 1, i), column->kind,
						   &unit);
			cell_print(out, text, column->kind,
				   i == last && spares && cuts_add(&cuts, text, widths[i]) ?
				   text_width(text) : widths[i], i == last);
		}
	}
	dict_free(&cuts.all);
	names_free(&cuts.names);
}

static void cell_csv(const struct cell *cell, enum column_kind kind, FILE *out)
{
	if (!cell->present)
		return;
	if (kind == COLUMN_TEXT)
		text_put_csv(out, cell->text);
	else if (kind == COLUMN_COUNT)
		fprintf(out, "%" PRIu64, cell->uint);
	else if (kind == COLUMN_ID)
		fprintf(out, "%" PRId64, cell->sint);
	else
		fprintf(out, "%.3f", kind == COLUMN_DURATION ? cell->uint / 1000.0 : cell->real);
}

static void table_print_csv(const struct table *table, FILE *out)
{
	for (size_t line = 0; line <= table_rows(table); line++) {
		const char *comma = "";

		for (size_t i = 0; i < table->nr_columns; i++) {
			const struct column *column = &table->columns[i];

			if (!column->key)
				continue;
			fputs(comma, out);
			comma = ",";
			if (line)
				cell_csv(table_cell(table, line - 1, i), column->kind, out);
			else
				text_put_csv(out, column->key);
		}
		fputc('\n', out);
	}
}

static void cell_json(const struct cell *cell, const struct column *column, struct json *json)
{
	if (!cell->present)
		json_null(json, column->key);
	else if (column->kind == COLUMN_TEXT)
		json_string(json, column->key, cell->text);
	else if (column->kind == COLUMN_COUNT)
		json_uint(json, column->key, cell->uint);
	else if (column->kind == COLUMN_ID)
		json_int(json, column->key, cell->sint);
	else if (column->kind == COLUMN_DURATION)
		json_us(json, column->key, cell->uint);
	else
		json_real(json, column->key, cell->real);
}

void table_json(const struct table *table, struct json *json, const char *key)
{
	json_open_array(json, key);
	for (size_t row = 0; row < table_rows(table); row++) {
		json_open_line(json, NULL);
		for (size_t i = 0; i < table->nr_columns; i++)
			if (table->columns[i].key)
				cell_json(table_cell(table, row, i), &table->columns[i], json);
		json_close(json);
	}
	json_close(json);
}

void table_print(const struct table *table, enum format format, FILE *out)
{
	struct json json = { .out = out };

	if (format == FORMAT_TEXT) {
		table_print_text(table, out);
	} else if (format == FORMAT_CSV) {
		table_print_csv(table, out);
	} else {
		json_open_object(&json, NULL);
		table_json(table, &json, "rows");
		json_close(&json);
	}
}
