// SPDX-License-Identifier: GPL-2.0
#include "analysis/trails.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/order.h"

#define MEMO_BITS 13

/* What a stack of addresses came to, for as long as they mean the same. */
struct trail_memo {
	uint64_t hash, version, until_ns;
	struct trail *trail;
};

struct root {
	struct origin origin;
	struct trail trail;
};

/* Finding a source line is slow, so each position does it once. */
struct place {
	struct place_key {
		uint64_t dso, position;
	} key;
	const struct site *site;
};

void trails_init(struct trails *trails, bool stacks, bool lines)
{
	*trails = (struct trails){
		.stacks = stacks,
		.lines = lines,
		.all = DICT(struct trail, key),
		.sites = DICT(struct site, key),
		.places = DICT(struct place, key),
		.roots = DICT(struct root, origin),
		.memos = stacks ? mem_zalloc(sizeof(struct trail_memo) << MEMO_BITS) : NULL,
	};
}

void trails_free(struct trails *trails)
{
	dict_free(&trails->all);
	dict_free(&trails->sites);
	dict_free(&trails->places);
	dict_free(&trails->roots);
	free(trails->memos);
}

static const struct site *trails_site(struct trails *trails, struct model *model,
				      const struct location *location)
{
	struct site_key key = { location->dso, location->symbol, NULL };
	struct place *place;

	if (!trails->lines)
		return dict_get(&trails->sites, &key);
	place = dict_get(&trails->places,
			 &(struct place_key){ (uintptr_t)location->dso, location->position });
	if (!place->site || place->site->key.symbol != key.symbol) {
		key.line = resolve_line(model, location);
		place->site = dict_get(&trails->sites, &key);
	}
	return place->site;
}

static struct trail *trails_step(struct trails *trails, const struct trail *caller,
				 const struct site *site)
{
	struct trail *trail = dict_get(&trails->all, &(struct trail_key){ caller, site });

	trail->origin = caller->origin;
	return trail;
}

static struct trail *trails_root(struct trails *trails, const struct origin *origin)
{
	struct root *root = dict_get(&trails->roots, origin);

	root->trail.origin = &root->origin;
	return &root->trail;
}

static struct trail *trails_walk(struct trails *trails, struct model *model, struct trail *trail,
				 const struct event *event, uint64_t *until_ns)
{
	const struct site *cut = dict_get(&trails->sites, &(struct site_key){ .symbol = "(cut)" });
	struct chain chain;

	chain_build(&chain, model, event);
	*until_ns = UINT64_MAX;
	if (chain.user_cut)
		trail = trails_step(trails, trail, cut);
	for (size_t i = chain.nr_frames; i--;) {
		if (i + 1 == chain.nr_kernel && chain.kernel_cut)
			trail = trails_step(trails, trail, cut);
		trail = trails_step(trails, trail, trails_site(trails, model, &chain.frames[i]));
		*until_ns = min_u64(*until_ns, chain.frames[i].until_ns);
	}
	return trail;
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
static struct trail *trails_recall(struct trails *trails, struct model *model,
				   const struct origin *origin, const struct site *leaf,
				   const struct event *event)
{
	uint64_t hash = hash_mix(hash_bytes(origin, sizeof(*origin)), (uintptr_t)leaf);
	struct trail_memo *memo;

	hash = stack_hash(hash, &event->kernel_stack, 1);
	hash = stack_hash(hash, &event->user_stack, !site_is_kernel(&leaf->key));
	memo = &trails->memos[hash_slot(hash, MEMO_BITS)];
	if (memo->hash == hash && memo->version == model->code.version &&
	    model->now_ns < memo->until_ns && !event->user_regs.count)
		return memo->trail;
	memo->hash = hash;
	memo->version = model->code.version;
	memo->trail = trails_walk(trails, model, trails_root(trails, origin), event,
				  &memo->until_ns);
	return memo->trail;
}

void trails_add(struct trails *trails, struct model *model, const struct origin *origin,
		const struct event *event)
{
	const struct site *leaf = trails_site(trails, model, resolve_sample(model, event));
	struct trail *trail = trails->stacks ?
				      trails_recall(trails, model, origin, leaf, event) :
				      trails_step(trails, trails_root(trails, origin), leaf);

	trail->samples++;
	trail->weight += event->sample.weight;
}

size_t trail_sites(const struct trail *trail, const struct site *sites[TRAIL_MAX_SITES])
{
	size_t count = 0;

	for (; trail->key.site; trail = trail->key.caller)
		sites[count++] = trail->key.site;
	return count;
}
