// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/stack_counts.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"

#define MEMO_BITS 13

/* What a stack of addresses came to, for as long as they mean the same. */
struct stack_count_memo {
	uint64_t hash, version, until_ns;
	struct stack_count *stack;
};

struct root {
	struct origin origin;
	struct stack_count stack;
};

/* Finding a source line is slow, so each position does it once. */
struct place {
	struct place_key {
		uint64_t dso, position;
	} key;
	const struct site *site;
};

void stack_counts_init(struct stack_counts *stack_counts, bool stacks, bool lines)
{
	*stack_counts = (struct stack_counts){
		.stacks = stacks,
		.lines = lines,
		.all = DICT(struct stack_count, key),
		.sites = DICT(struct site, key),
		.places = DICT(struct place, key),
		.roots = DICT(struct root, origin),
		.memos = stacks ? mem_zalloc(sizeof(struct stack_count_memo) << MEMO_BITS) : NULL,
	};
}

void stack_counts_free(struct stack_counts *stack_counts)
{
	dict_free(&stack_counts->all);
	dict_free(&stack_counts->sites);
	dict_free(&stack_counts->places);
	dict_free(&stack_counts->roots);
	free(stack_counts->memos);
}

static const struct site *stack_counts_site(struct stack_counts *stack_counts, struct model *model,
					    const struct location *location)
{
	struct site_key key = { location->dso, location->symbol, NULL };
	struct place *place;

	if (!stack_counts->lines)
		return dict_get(&stack_counts->sites, &key);
	place = dict_get(&stack_counts->places,
			 &(struct place_key){ (uintptr_t)location->dso, location->position });
	if (!place->site || place->site->key.symbol != key.symbol) {
		key.line = resolve_line(model, location);
		place->site = dict_get(&stack_counts->sites, &key);
	}
	return place->site;
}

static struct stack_count *stack_counts_step(struct stack_counts *stack_counts,
					     const struct stack_count *caller,
					     const struct site *site)
{
	struct stack_count *stack = dict_get(&stack_counts->all,
					     &(struct stack_count_key){ caller, site });

	stack->origin = caller->origin;
	return stack;
}

static struct stack_count *stack_counts_root(struct stack_counts *stack_counts,
					     const struct origin *origin)
{
	struct root *root = dict_get(&stack_counts->roots, origin);

	root->stack.origin = &root->origin;
	return &root->stack;
}

static struct stack_count *stack_counts_walk(struct stack_counts *stack_counts, struct model *model,
					     struct stack_count *stack,
					     const struct event *event, uint64_t *until_ns)
{
	const struct site *cut = dict_get(&stack_counts->sites,
					  &(struct site_key){ .symbol = "(cut)" });
	struct chain chain;

	chain_build(&chain, model, event);
	*until_ns = UINT64_MAX;
	if (chain.user_cut)
		stack = stack_counts_step(stack_counts, stack, cut);
	for (size_t i = chain.nr_frames; i--;) {
		if (i + 1 == chain.nr_kernel && chain.kernel_cut)
			stack = stack_counts_step(stack_counts, stack, cut);
		stack = stack_counts_step(stack_counts, stack,
					  stack_counts_site(stack_counts, model, &chain.frames[i]));
		*until_ns = min_u64(*until_ns, chain.frames[i].until_ns);
	}
	return stack;
}

static uint64_t stack_hash(uint64_t hash, const struct event_stack *stack, uint32_t first)
{
	hash = hash_mix(hash_mix(hash, stack->link), (uint64_t)stack->space << 32 |
			stack->nr_frames << 1 | stack->cut);
	for (uint32_t i = first; i < stack->nr_frames; i++)
		hash = hash_mix(hash, stack->frames[i]);
	return hash;
}

/* The leaf goes by its site and not its address, so that a loop is one stack. */
static struct stack_count *stack_counts_recall(struct stack_counts *stack_counts,
					       struct model *model,
					       const struct origin *origin, const struct site *leaf,
					       const struct event *event)
{
	uint64_t hash = hash_mix(hash_bytes(origin, sizeof(*origin)), (uintptr_t)leaf);
	struct stack_count_memo *memo;

	hash = stack_hash(hash, &event->kernel_stack, 1);
	hash = stack_hash(hash, &event->user_stack, !site_is_kernel(&leaf->key));
	memo = &stack_counts->memos[hash_slot(hash, MEMO_BITS)];
	if (memo->hash == hash && memo->version == model->code.version &&
	    model->now_ns < memo->until_ns && !event->user_regs.count)
		return memo->stack;
	memo->hash = hash;
	memo->version = model->code.version;
	memo->stack = stack_counts_walk(stack_counts, model,
					stack_counts_root(stack_counts, origin), event,
					&memo->until_ns);
	return memo->stack;
}

void stack_counts_add(struct stack_counts *stack_counts, struct model *model,
		      const struct origin *origin, const struct event *event, uint32_t weight)
{
	const struct site *leaf = stack_counts_site(stack_counts, model,
						    resolve_sample(model, event));
	struct stack_count *stack = stack_counts->stacks ?
				      stack_counts_recall(stack_counts, model, origin, leaf,
							  event) :
				      stack_counts_step(stack_counts,
							stack_counts_root(stack_counts, origin),
							leaf);

	stack->samples++;
	stack->weight += weight;
}

void stack_counts_charge(struct stack_counts *stack_counts, const struct origin *origin,
			 const struct location *location, uint32_t weight)
{
	const struct site *site = dict_get(&stack_counts->sites,
					   &(struct site_key){ location->dso, location->symbol, NULL });

	stack_counts_step(stack_counts, stack_counts_root(stack_counts, origin), site)->weight += weight;
}

size_t stack_count_sites(const struct stack_count *stack,
			 const struct site *sites[STACK_COUNT_MAX_SITES])
{
	size_t count = 0;

	for (; stack->key.site; stack = stack->key.caller)
		sites[count++] = stack->key.site;
	return count;
}
