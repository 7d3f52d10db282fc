// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/calltree.h"

#include "base/order.h"

struct grower {
	struct calltree *tree;
	const struct profile *profile;
	enum tree_order order;
	double min_percent;
	const struct site *sites[STACK_COUNT_MAX_SITES];
	const struct profile_row *rows[STACK_COUNT_MAX_SITES];
	int count;
};

static struct branch *branch_step(struct calltree *tree, struct branch *parent,
				  const struct site *site, uint64_t weight)
{
	struct branch *branch = dict_get(&tree->branches, &(struct branch_key){ parent, site });

	if (!branch->weight)
		*array_push(&parent->forks) = branch;
	branch->weight += weight;
	return branch;
}

/* A row that stands for no one function has the whole stack under it. */
static void grower_add(struct grower *grower, int index, uint64_t weight)
{
	const struct profile_row *row = grower->rows[index];
	struct branch *branch = dict_get(&grower->tree->branches,
					 &(struct branch_key){ row, NULL });
	bool whole = !row->key.site.symbol && !row->key.site.line;
	int step = grower->order == TREE_CALLEE ? 1 : -1, at = whole ? index : index + step;

	if (grower->order == TREE_CALLER && !grower->profile->options.children)
		at = grower->count - 1;
	for (branch->weight += weight; at >= 0 && at < grower->count; at += step)
		branch = branch_step(grower->tree, branch, grower->sites[at], weight);
}

/* Where a row recurs in a stack, the tree starts at the end that shows the most. */
static bool grower_starts_at(const struct grower *grower, int index, int nr_rows)
{
	int step = grower->order == TREE_CALLEE ? -1 : 1;
	const struct profile_row *row = grower->rows[index];

	if (!row ||
	    profile_percent(grower->profile, row, row->children_weight) < grower->min_percent)
		return false;
	for (int at = index + step; at >= 0 && at < nr_rows; at += step)
		if (grower->rows[at] == row)
			return false;
	return true;
}

static void grower_add_stack(struct grower *grower, const struct stack_count *stack)
{
	int nr_rows;

	grower->count = stack_count_sites(stack, grower->sites);
	nr_rows = grower->profile->options.children ? grower->count : !!grower->count;
	for (int i = 0; i < nr_rows; i++)
		grower->rows[i] = profile_row_of(grower->profile, stack, grower->sites[i]);
	for (int i = 0; i < nr_rows; i++)
		if (grower_starts_at(grower, i, nr_rows))
			grower_add(grower, i, stack->weight);
}

static int branch_compare(const void *left, const void *right)
{
	const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
	const struct site_key *x = &a->key.site->key, *y = &b->key.site->key;

	return order_u64(b->weight, a->weight) ?: strcmp(x->symbol, y->symbol) ?:
	       strcmp(x->line ?: "", y->line ?: "");
}

static void branch_trim(struct branch *branch, double min_weight)
{
	array_sort(&branch->forks, branch_compare);
	while (branch->forks.count &&
	       branch->forks.items[branch->forks.count - 1]->weight < min_weight)
		branch->forks.count--;
	array_for_each(fork, &branch->forks)
		branch_trim(*fork, min_weight);
}

void calltree_build(struct calltree *tree, const struct profile *profile, enum tree_order order,
		    double min_percent)
{
	struct grower grower = { tree, profile, order, .min_percent = min_percent };
	const struct profile_row *row;
	const struct stack_count *stack;

	tree->branches = DICT(struct branch, key);
	dict_for_each(stack, &profile->stack_counts.all)
		if (stack->weight)
			grower_add_stack(&grower, stack);
	dict_for_each(row, &profile->rows) {
		struct branch *root = dict_find(&tree->branches, &(struct branch_key){ row, NULL });

		if (root)
			branch_trim(root, profile->totals[row->key.origin->counter].weight *
				    min_percent / 100);
	}
}

void calltree_free(struct calltree *tree)
{
	struct branch *branch;

	dict_for_each(branch, &tree->branches)
		array_free(&branch->forks);
	dict_free(&tree->branches);
}

const struct branch *calltree_root(const struct calltree *tree, const struct profile_row *row)
{
	return dict_find(&tree->branches, &(struct branch_key){ row, NULL });
}
