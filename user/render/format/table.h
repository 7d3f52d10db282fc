/* SPDX-License-Identifier: GPL-2.0 */
/* One table of results, printed as text that fits 80 columns, as JSON or as CSV. */
#ifndef RENDER_FORMAT_TABLE_H
#define RENDER_FORMAT_TABLE_H

#include "base/array.h"
#include "render/format/json.h"

#define TABLE_MAX_COLUMNS 32

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
};

enum column_kind {
	COLUMN_TEXT,		/* table_text() */
	COLUMN_COUNT,		/* table_uint(); with commas in text */
	COLUMN_ID,		/* table_int() */
	COLUMN_DURATION,	/* table_uint() in ns; JSON and CSV get us, so end the key in _us */
	COLUMN_PERCENT,		/* table_real() */
	COLUMN_REAL,		/* table_real() */
};

struct column {
	const char *key;	/* in JSON and CSV; NULL leaves the column out of them */
	const char *title;	/* in text; NULL leaves it out there */
	enum column_kind kind;
};

struct cell {
	bool present;
	union {
		char *text;
		uint64_t uint;
		int64_t sint;
		double real;
	};
};

struct table {
	const struct column *columns;
	size_t nr_columns;
	size_t width;		/* for text; 0 means 80 */
	ARRAY(struct cell) cells;
};

#define TABLE(array) ((struct table){ .columns = (array), .nr_columns = ARRAY_SIZE(array) })

/* Cells are added left to right, row after row. Text is copied. */
void table_text(struct table *table, const char *text);
void table_uint(struct table *table, uint64_t value);
void table_int(struct table *table, int64_t value);
void table_real(struct table *table, double value);

/* No value: "-" in text, null in JSON, empty in CSV. */
void table_blank(struct table *table);

static inline size_t table_rows(const struct table *table)
{
	return table->cells.count / table->nr_columns;
}

/* Prints it as a whole document; in JSON that is {"rows": [...]}. */
void table_print(const struct table *table, enum format format, FILE *out);

/* Writes it as an array of objects, inside a larger document. */
void table_json(const struct table *table, struct json *json, const char *key);

/* Leaves the table empty and usable. */
void table_free(struct table *table);

#endif
