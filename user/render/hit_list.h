/* SPDX-License-Identifier: GPL-2.0 */
/* For each of a recording's tracepoints and probes: who hit it, from where, and for how long. */
#ifndef RENDER_HIT_LIST_H
#define RENDER_HIT_LIST_H

#include "analysis/hits.h"
#include "render/json.h"

void hit_list_print(FILE *out, const struct hits *hits, const struct model *model);
void hit_list_csv(FILE *out, const struct hits *hits, const struct model *model);

/* An array with an object for each point. */
void hit_list_json(struct json *json, const char *key, const struct hits *hits,
		   const struct model *model);

#endif
