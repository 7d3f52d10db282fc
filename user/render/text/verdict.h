/* SPDX-License-Identifier: GPL-2.0 */
/* The findings of the latency analysis, for people and for programs. */
#ifndef RENDER_TEXT_VERDICT_H
#define RENDER_TEXT_VERDICT_H

#include "analysis/latency/findings.h"
#include "render/format/table.h"

/* Leaves a line of an 80x24 terminal for the prompt. */
#define VERDICT_LINES 23

/*
 * Plain text with every name escaped, in VERDICT_LINES lines of 80 columns at most.
 * It tells the incident at @rank among the worst, from 0.
 */
void verdict_print(FILE *out, const struct findings *findings, const struct model *model,
		   size_t rank);

/* Tails and causes, side by side. @model is that of @after. */
void verdict_print_change(FILE *out, const struct findings *before, const struct findings *after,
			  const struct model *model);

/* Adds "incidents", "victims", "groups" and more to the object that is open. */
void verdict_json(struct json *json, const struct findings *findings, const struct model *model);

/* The incidents, a row each. */
void verdict_csv(FILE *out, const struct findings *findings);

#endif
