// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/decaying_profile.h"

/* Shares of the total. */
#define DECAYING_ROW_LEAST		0.00005
#define DECAYING_ROW_LEAST_CALLERS	0.002

void decaying_profile_init(struct decaying_profile *decaying)
{
	*decaying = (struct decaying_profile){ .all = DICT(struct decaying_row, key) };
}

void decaying_profile_free(struct decaying_profile *decaying)
{
	dict_free(&decaying->all);
	decaying->weight = 0;
}

static bool decaying_row_stays(void *item, void *context)
{
	const struct decaying_profile *decaying = context;

	return ((struct decaying_row *)item)->children_weight >
	       decaying->weight * DECAYING_ROW_LEAST;
}

static int decaying_row_compare(const void *left, const void *right)
{
	const struct decaying_row *a = left, *b = right;

	return (a->children_weight < b->children_weight) - (a->children_weight > b->children_weight) ?:
	       (a->weight > b->weight) - (a->weight < b->weight) ?:
	       strcmp(a->key.site.symbol ?: "", b->key.site.symbol ?: "");
}

static void decaying_row_set_callers(struct decaying_row *entry, const struct branch *branch)
{
	for (size_t i = 0; i < DECAYING_ROW_CALLERS; i++) {
		branch = branch && branch->forks.count ? branch->forks.items[0] : NULL;
		entry->callers[i] = branch ? branch->key.site->key.symbol : NULL;
	}
}

void decaying_profile_add(struct decaying_profile *decaying, const struct profile *profile,
			  uint32_t counter, double fade)
{
	const struct profile_row *row;
	struct decaying_row *entry;
	struct calltree tree;

	decaying->weight = decaying->weight * fade + profile->totals[counter].weight;
	dict_for_each(entry, &decaying->all) {
		entry->weight *= fade;
		entry->children_weight *= fade;
	}
	calltree_build(&tree, profile, TREE_CALLEE, 100 * DECAYING_ROW_LEAST_CALLERS);
	dict_for_each(row, &profile->rows) {
		if (row->key.origin->counter != counter)
			continue;
		entry = dict_get(&decaying->all,
				 &(struct decaying_row_key){ *row->key.origin, row->key.site });
		entry->kernel = row->kernel;
		entry->weight += row->weight;
		entry->children_weight += row->children_weight;
		if (calltree_root(&tree, row))
			decaying_row_set_callers(entry, calltree_root(&tree, row));
	}
	calltree_free(&tree);
	dict_filter(&decaying->all, decaying_row_stays, decaying);
	dict_sort(&decaying->all, decaying_row_compare);
}
