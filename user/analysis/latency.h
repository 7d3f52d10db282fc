/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows each interrupt to the end of its thread and on to the task that it
 * wakes, and each real-time task from its wake-up until it runs.
 *
 *	struct latency *latency = latency_new(model, &options);
 *
 *	while ((event = reader_next(reader)))
 *		latency_add(latency, event);
 *	findings = latency_finish(latency);
 *
 * Names in the findings belong to the model.
 */
#ifndef ANALYSIS_LATENCY_H
#define ANALYSIS_LATENCY_H

#include "analysis/findings.h"

#define LATENCY_DEFAULT_THRESHOLD_NS	500000
#define LATENCY_DEFAULT_KEEP		100

/* The probe's period is this share of the threshold. */
#define LATENCY_PROBES_PER_THRESHOLD	5

/* All zeroes picks the victims itself. */
struct latency_options {
	const char *irq;	/* a name or a number */
	const char *task;	/* a name, a PID or a TID */
	uint64_t threshold_ns;	/* 0: the one that the recording was made for */
	uint32_t keep;		/* incidents to list */

	/* Called as each incident ends; it lasts only for the call. May be NULL. */
	void (*on_incident)(void *context, const struct incident *incident);
	void *context;
};

struct latency *latency_new(struct model *model, const struct latency_options *options);
void latency_add(struct latency *latency, const struct event *event);

/* So far, and unsorted. */
const struct findings *latency_findings(const struct latency *latency);

/* Ends what is still open, and sorts. */
const struct findings *latency_finish(struct latency *latency);

/* Whether the IRQ and the task asked for have turned up at all. */
bool latency_found_irq(const struct latency *latency);
bool latency_found_task(const struct latency *latency);

void latency_free(struct latency *latency);

#endif
