/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A flight recorder: the latest events in a fixed buffer, and the worst
 * incidents so far, each with its lead-up, ready to be written as a recording.
 *
 *	options.on_incident = incident_log_on_incident;
 *	options.context = log;
 *	incident_log_follow(log, model);
 *	for each event:
 *		incident_log_add(log, event);
 *		latency_add(latency, event);
 *	latency_finish(latency);
 *	incident_log_write(log, ...);
 */
#ifndef ANALYSIS_LATENCY_INCIDENT_LOG_H
#define ANALYSIS_LATENCY_INCIDENT_LOG_H

#include "analysis/latency/latency.h"
#include "recorder/reader.h"

#define INCIDENT_LOG_DEFAULT_BYTES	(512U << 10)

struct incident_log_counts {
	size_t kept;
	size_t earlier;		/* of those, from the runs before this one */
	size_t cut;		/* of this run's, with events older than the history */
};

struct incident_log *incident_log_new(size_t count, uint64_t lead_ns, size_t history_bytes);
void incident_log_free(struct incident_log *log);

/* Begins a run, whose incidents join those of the runs before. */
void incident_log_follow(struct incident_log *log, struct model *model);

/* Ends it, if another is to follow; its model may then be freed. */
void incident_log_leave(struct incident_log *log, uint64_t threshold_ns);

void incident_log_add(struct incident_log *log, const struct event *event);

/* All of the above for a recording. The caller frees the finished analysis. */
struct latency *incident_log_read(struct incident_log *log, struct reader *reader,
				  struct latency_options options);

/* One that is unfinished gives way to the next word on it. */
void incident_log_on_incident(void *context, const struct incident *incident);

struct incident_log_counts incident_log_counts(const struct incident_log *log);

/* Whether this run has anything that it did not have at the last call. */
bool incident_log_take_news(struct incident_log *log);

/* @options are this run's. See outfile_commit() for @keep_old. */
struct error *incident_log_write(const struct incident_log *log, const struct latency_options *options,
				 const char *path, bool keep_old);

#endif
