/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flight recorder: the latest events in a fixed buffer, and the worst
 * incidents so far, each with its lead-up, ready to be written as a recording.
 *
 *	options.on_incident = keeper_on_incident;
 *	options.context = keeper;
 *	for each event:
 *		keeper_add(keeper, event);
 *		latency_add(latency, event);
 *	latency_finish(latency);
 *	keeper_write(keeper, path);
 */
#ifndef ANALYSIS_KEEPER_H
#define ANALYSIS_KEEPER_H

#include "analysis/incident.h"
#include "base/error.h"

#define KEEPER_DEFAULT_LEAD_NS	2000000
#define KEEPER_DEFAULT_BYTES	(512U << 10)

/* An incident whose events overflow @history_bytes is kept without its beginning. */
struct keeper *keeper_new(struct model *model, size_t count, uint64_t lead_ns,
			  size_t history_bytes);
void keeper_free(struct keeper *keeper);

void keeper_add(struct keeper *keeper, const struct event *event);
void keeper_on_incident(void *context, const struct incident *incident);

size_t keeper_count(const struct keeper *keeper);

/* How many of those kept lack their beginning. */
size_t keeper_cut(const struct keeper *keeper);

/* Whether there is anything that the last keeper_write() did not have. */
bool keeper_changed(const struct keeper *keeper);

struct error *keeper_write(struct keeper *keeper, const char *path);

#endif
