/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for locks: a table of the locks, then the stacks of the first few. */
#ifndef RENDER_CONTENTION_H
#define RENDER_CONTENTION_H

#include "analysis/waits.h"
#include "render/table.h"

struct contention_style {
	enum format format;
	bool conditions;	/* show those waits too */
	uint32_t top;		/* in text, the locks whose stacks are shown */
};

void contention_print(FILE *out, const struct waits *waits, const struct model *model,
		      const struct contention_style *style);

#endif
