/* SPDX-License-Identifier: GPL-2.0 */
/* A timeline as Chromium's trace JSON: a process for each CPU, and a thread for each context. */
#ifndef RENDER_EXPORT_CHROME_H
#define RENDER_EXPORT_CHROME_H

#include "analysis/latency/findings.h"
#include "analysis/stats/timeline_marks.h"
#include "render/format/json.h"

struct chrome {
	struct json json;
	const struct model *model;
	uint8_t named[APMU_MAX_CPUS];	/* a bit for each track that has its name */
	uint64_t nr_flows, nr_incidents;
};

void chrome_begin(struct chrome *chrome, FILE *out, const struct model *model);

/* For a timeline's @take. */
void chrome_mark(void *chrome, const struct mark *mark);

void chrome_incident(struct chrome *chrome, const struct incident *incident);
void chrome_end(struct chrome *chrome);

#endif
