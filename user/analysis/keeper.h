/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flight recorder: the latest events in a fixed buffer, and the worst
 * incidents so far, each with its lead-up, ready to be written as a recording.
 *
 *	options.on_incident = keeper_on_incident;
 *	options.context = keeper;
 *	keeper_follow(keeper, model);
 *	for each event:
 *		keeper_add(keeper, event);
 *		latency_add(latency, event);
 *	latency_finish(latency);
 *	keeper_write(keeper, ...);
 */
#ifndef ANALYSIS_KEEPER_H
#define ANALYSIS_KEEPER_H

#include "analysis/latency.h"
#include "model/reader.h"

#define KEEPER_DEFAULT_LEAD_NS	2000000
#define KEEPER_DEFAULT_BYTES	(512U << 10)

struct keeper_counts {
	size_t kept;
	size_t earlier;		/* of those, from the runs before this one */
	size_t cut;		/* of this run's, with events older than the history */
};

struct keeper *keeper_new(size_t count, uint64_t lead_ns, size_t history_bytes);
void keeper_free(struct keeper *keeper);

/* Begins a run, whose incidents join those of the runs before. */
void keeper_follow(struct keeper *keeper, struct model *model);

/* Ends it, if another is to follow; its model may then be freed. */
void keeper_leave(struct keeper *keeper, uint64_t threshold_ns);

void keeper_add(struct keeper *keeper, const struct event *event);

/* All of the above for a recording. The caller frees the finished analysis. */
struct latency *keeper_read(struct keeper *keeper, struct reader *reader,
			    struct latency_options options);

/* One that is unfinished gives way to the next word on it. */
void keeper_on_incident(void *context, const struct incident *incident);

struct keeper_counts keeper_counts(const struct keeper *keeper);

/* Whether this run has anything that the last keeper_write() did not have. */
bool keeper_changed(const struct keeper *keeper);

/* @options are this run's. See outfile_commit() for @keep_old. */
struct error *keeper_write(struct keeper *keeper, const struct latency_options *options,
			   const char *path, bool keep_old);

#endif
