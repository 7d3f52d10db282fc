/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of 'stat', laid out as perf does. @at_ns is an interval's end, or 0. */
#ifndef RENDER_TEXT_STAT_TABLE_H
#define RENDER_TEXT_STAT_TABLE_H

#include "analysis/stats/stat_totals.h"
#include "render/format/json.h"

/* With its title, the time elapsed, and how any estimate was made. */
void stat_table_print(FILE *out, const struct totals *totals, const char *subject);

void stat_table_print_interval(FILE *out, const struct totals *totals, uint64_t at_ns);
void stat_table_print_notes(FILE *out, const struct totals *totals);

/* The fields of 'perf stat -x'. */
void stat_table_separated(FILE *out, const struct totals *totals, uint64_t at_ns,
			  const char *separator);

/* Adds to the object that is open. */
void stat_table_json(struct json *json, const struct totals *totals);

#endif
