/* SPDX-License-Identifier: GPL-2.0 */
/* What the latency analysis is asked. A recording holds what it was made for. */
#ifndef ANALYSIS_LATENCY_LATENCY_OPTIONS_H
#define ANALYSIS_LATENCY_LATENCY_OPTIONS_H

#include "analysis/common/choice.h"
#include "analysis/timeline/incident.h"

#define LATENCY_DEFAULT_THRESHOLD_NS	500000
#define LATENCY_DEFAULT_KEEP		100

/* The probe's period is this share of the threshold. */
#define LATENCY_PROBES_PER_THRESHOLD	5

/* All zeroes takes the victims and the threshold of the recording. */
struct latency_options {
	struct choices irqs, tasks, marks;	/* none at all: it picks the victims itself */
	uint64_t threshold_ns;
	uint64_t limit_ns;	/* that the answer goes by; 0: the threshold */
	uint32_t keep;		/* incidents to list */
	bool dated;		/* give incidents the time of day */
	bool prompt;		/* their events are soon gone: do not wait to rule out firmware */

	/* Called as each incident ends; it lasts only for the call. May be NULL. */
	void (*on_incident)(void *context, const struct incident *incident);
	void *context;
};

static inline bool latency_options_choose(const struct latency_options *options)
{
	return options->irqs.count || options->tasks.count || options->marks.count;
}

/* Takes the victims from a recording, unless some are named. They last as long as @model. */
void latency_options_adopt_victims(struct latency_options *options, struct model *model);

/* The same for the threshold too. @model is NULL for a recording yet to be made. */
void latency_options_complete(struct latency_options *options, struct model *model);

/* Gives the victims and the threshold as facts. */
void latency_options_send(const struct latency_options *options, const struct note_sink *notes);

#endif
