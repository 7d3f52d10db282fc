/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures each response, of an interrupt, a task or a marked request, as it goes
 * from job to job, and has the late ones explained.
 *
 *	struct latency *latency = latency_new(model, &options);
 *
 *	while ((event = reader_next(reader)))
 *		latency_add(latency, event);
 *	findings = latency_finish(latency);
 *
 * Names in the findings belong to the model.
 */
#ifndef ANALYSIS_LATENCY_LATENCY_H
#define ANALYSIS_LATENCY_LATENCY_H

#include "analysis/latency/findings.h"
#include "analysis/latency/latency_options.h"

struct latency *latency_new(struct model *model, const struct latency_options *options);
void latency_add(struct latency *latency, const struct event *event);

/* So far, and unsorted. */
const struct findings *latency_findings(const struct latency *latency);

/* As completed from the recording. */
const struct latency_options *latency_options_of(const struct latency *latency);

/* Passes on_incident() each response that is still open after @age_ns, as it stands. */
void latency_peek(struct latency *latency, uint64_t age_ns);

/* Whether an incident is being held back until later events have shown its cause. */
bool latency_has_undecided(const struct latency *latency);

/* Gets the names that open responses may need, and keeps memory flat; see model_shed_tasks(). */
void latency_end_round(struct latency *latency);

/* Ends what is still open, sorts, and judges. */
struct findings *latency_finish(struct latency *latency);

/* The first IRQ, or task, that was asked for and has not turned up at all; or NULL. */
const char *latency_absent_irq(const struct latency *latency);
const char *latency_absent_task(const struct latency *latency);

void latency_free(struct latency *latency);

#endif
