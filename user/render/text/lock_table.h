/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for locks: a table of the locks, then the stacks of the first few. */
#ifndef RENDER_TEXT_LOCK_TABLE_H
#define RENDER_TEXT_LOCK_TABLE_H

#include "analysis/stats/lock_waits.h"
#include "render/format/table.h"

struct contention_style {
	enum format format;
	bool conditions;	/* show those waits too */
	uint32_t top;		/* in text, the locks whose stacks are shown */
};

void contention_print(FILE *out, const struct lock_waits *waits, const struct model *model,
		      const struct contention_style *style);

#endif
