/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of stacks as a flame graph, as a table, or as folded lines. */
#ifndef RENDER_WEB_FLAME_H
#define RENDER_WEB_FLAME_H

#include "analysis/profile/fold.h"
#include "render/format/table.h"

#define FLAME_DEFAULT_WIDTH	1200
#define FLAME_DEFAULT_HEIGHT	16

struct flame_style {
	const char *title;		/* NULL: by the kind of graph */
	uint32_t width, frame_height;	/* in pixels */
	bool differential;
};

/* One <svg> element with its script: a file by itself, or a part of a page. */
void flame_svg(FILE *out, const struct fold *fold, const struct flame_style *style);

/* A row for each frame, parents first. */
void flame_rows(FILE *out, const struct fold *fold, enum format format, bool differential);

/* A line for each stack, "task;caller;callee WEIGHT", as flamegraph.pl reads them. */
void flame_folded(FILE *out, const struct fold *fold);

#endif
