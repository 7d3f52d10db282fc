/* SPDX-License-Identifier: GPL-2.0 */
/* One HTML file: the verdict, the timeline, histograms and the flame graph. For a PC only. */
#ifndef RENDER_WEB_PAGE_H
#define RENDER_WEB_PAGE_H

#include <stdio.h>

#include "analysis/latency/findings.h"
#include "analysis/profile/fold.h"
#include "analysis/stats/timeline_marks.h"
#include "render/web/page_contents.h"

/* A browser needs some 40 bytes for each. A task's waits come on top, two to a stay at most. */
#define PAGE_MAX_MARKS 10000000

struct page {
	struct dict lanes, labels;
	uint64_t nr_marks;
	struct page_contents contents;

	/* The caller sets these before writing. */
	uint64_t from_ns, to_ns;	/* the stretch shown */
	uint64_t nr_incidents;		/* in it */
};

void page_init(struct page *page);
void page_free(struct page *page);

/* For a timeline's @take. */
void page_mark(void *context, const struct mark *mark);

/* @findings and @fold are NULL where the recording cannot give them. */
void page_write(struct page *page, FILE *out, const struct model *model,
		const struct findings *findings, const struct fold *fold);

#endif
