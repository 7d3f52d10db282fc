/* SPDX-License-Identifier: GPL-2.0 */
/* For each of a recording's tracepoints and probes: who hit it, from where, and for how long. */
#ifndef RENDER_TEXT_POINT_TABLE_H
#define RENDER_TEXT_POINT_TABLE_H

#include "analysis/stats/point_hits.h"
#include "render/format/json.h"

void hit_list_print(FILE *out, const struct hits *hits, const struct model *model);
void hit_list_csv(FILE *out, const struct hits *hits);

/* An array with an object for each point. */
void hit_list_json(struct json *json, const char *key, const struct hits *hits);

#endif
