/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as a table, with a call tree under each row. */
#ifndef RENDER_TEXT_PROFILE_TABLE_H
#define RENDER_TEXT_PROFILE_TABLE_H

#include "analysis/profile/calltree.h"
#include "analysis/stats/point_hits.h"
#include "render/format/table.h"

struct profile_table {
	struct model *model;
	const struct profile *profile;
	const struct calltree *tree;	/* may be NULL */
	double min_percent;		/* of a row */
	const struct hits *hits;	/* may be NULL */
};

void profile_table_print(const struct profile_table *shares, enum format format, FILE *out);

/* The columns for the keys of @order, and their cells. A symbol takes three. */
#define PROFILE_TABLE_MAX_KEY_COLUMNS (NR_SORT_KEYS + 2)
size_t profile_table_key_columns(const struct sort_order *order, struct column *columns);
void profile_table_add_keys(struct table *table, const struct sort_order *order,
			    const struct profile_row *row);

#endif
