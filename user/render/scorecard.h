/* SPDX-License-Identifier: GPL-2.0 */
/* The totals of 'stat', laid out as perf does. @at_ns is an interval's end, or 0. */
#ifndef RENDER_SCORECARD_H
#define RENDER_SCORECARD_H

#include "analysis/totals.h"
#include "render/json.h"

/* With its title, the time elapsed, and how any estimate was made. */
void scorecard_print(FILE *out, const struct totals *totals, const char *subject);

void scorecard_print_interval(FILE *out, const struct totals *totals, uint64_t at_ns);
void scorecard_print_notes(FILE *out, const struct totals *totals);

/* The fields of 'perf stat -x'. */
void scorecard_separated(FILE *out, const struct totals *totals, uint64_t at_ns,
			 const char *separator);

/* Adds to the object that is open. */
void scorecard_json(struct json *json, const struct totals *totals);

#endif
