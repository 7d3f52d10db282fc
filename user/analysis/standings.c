// SPDX-License-Identifier: GPL-2.0
#include "analysis/standings.h"

/* Shares of the total. */
#define STANDING_LEAST		0.00005
#define STANDING_LEAST_CALLERS	0.002

void standings_init(struct standings *standings)
{
	*standings = (struct standings){ .all = DICT(struct standing, key) };
}

void standings_free(struct standings *standings)
{
	dict_free(&standings->all);
	standings->weight = 0;
}

static bool standing_stays(void *item, void *context)
{
	const struct standings *standings = context;

	return ((struct standing *)item)->children_weight > standings->weight * STANDING_LEAST;
}

static int standing_compare(const void *left, const void *right)
{
	const struct standing *a = left, *b = right;

	return (a->children_weight < b->children_weight) - (a->children_weight > b->children_weight) ?:
	       (a->weight > b->weight) - (a->weight < b->weight) ?:
	       strcmp(a->key.site.symbol ?: "", b->key.site.symbol ?: "");
}

static void standing_set_callers(struct standing *standing, const struct branch *branch)
{
	for (size_t i = 0; i < STANDING_CALLERS; i++) {
		branch = branch && branch->forks.count ? branch->forks.items[0] : NULL;
		standing->callers[i] = branch ? branch->key.site->key.symbol : NULL;
	}
}

void standings_add(struct standings *standings, const struct profile *profile, uint32_t counter,
		   double fade)
{
	const struct profile_row *row;
	struct standing *standing;
	struct calltree tree;

	standings->weight = standings->weight * fade + profile->totals[counter].weight;
	dict_for_each(standing, &standings->all) {
		standing->weight *= fade;
		standing->children_weight *= fade;
	}
	calltree_build(&tree, profile, TREE_CALLEE, 100 * STANDING_LEAST_CALLERS);
	dict_for_each(row, &profile->rows) {
		if (row->key.origin->counter != counter)
			continue;
		standing = dict_get(&standings->all,
				    &(struct standing_key){ *row->key.origin, row->key.site });
		standing->kernel = row->kernel;
		standing->weight += row->weight;
		standing->children_weight += row->children_weight;
		if (calltree_root(&tree, row))
			standing_set_callers(standing, calltree_root(&tree, row));
	}
	calltree_free(&tree);
	dict_filter(&standings->all, standing_stays, standings);
	dict_sort(&standings->all, standing_compare);
}
