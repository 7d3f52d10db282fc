// SPDX-License-Identifier: GPL-2.0
#include "model/chain.h"

#include "model/debuginfo.h"

/* A compiler's "f.cold" is a piece of f, and shares its frame. */
static size_t symbol_stem(const char *symbol)
{
	const char *cold = strstr(symbol, ".cold");

	return cold ? (size_t)(cold - symbol) : strlen(symbol);
}

static bool location_is_elsewhere(const struct location *a, const struct location *b)
{
	size_t stem;

	if (a->dso != b->dso)
		return true;
	if (a->symbol == b->symbol || (!a->bounded && !b->bounded))
		return false;
	stem = symbol_stem(a->symbol);
	return stem != symbol_stem(b->symbol) || memcmp(a->symbol, b->symbol, stem) != 0;
}

/*
 * Once a function has made a frame, the link register repeats that frame's return
 * address, or points into the function itself after a call, or is scratch. So it
 * is the missing caller only if it is none of those, for sure.
 */
static void chain_add_link(struct chain *chain, struct model *model,
			   const struct event_stack *stack, uint32_t space)
{
	const struct location *leaf = &chain->frames[chain->nr_frames - 1];
	struct location link;

	if (!stack->link || (stack->nr_frames > 1 && stack->link == stack->frames[1]))
		return;
	link = resolve_return(model, space, stack->link);
	if (link.dso->kind == DSO_UNKNOWN || (link.kernel && !link.bounded))
		return;
	if (location_is_elsewhere(leaf, &link))
		chain->frames[chain->nr_frames++] = link;
}

/* Returns whether the stack is cut. */
static bool chain_add_stack(struct chain *chain, struct model *model,
			    const struct event_stack *stack, bool user)
{
	size_t limit = chain->nr_frames + CHAIN_MAX_FRAMES / 2;
	uint32_t space = resolve_space(user, stack->space), i;

	if (!stack->nr_frames)
		return false;
	chain->frames[chain->nr_frames++] = *resolve_address(model, space, stack->frames[0]);
	chain_add_link(chain, model, stack, space);
	for (i = 1; i < stack->nr_frames && chain->nr_frames < limit; i++)
		chain->frames[chain->nr_frames++] = resolve_return(model, space, stack->frames[i]);
	return stack->cut || i < stack->nr_frames;
}

/* A function of a file that has neither symbols nor frame information may be frameless too. */
static bool chain_may_skip(const struct chain *chain)
{
	for (size_t i = chain->nr_kernel; i + 1 < chain->nr_frames; i++) {
		const struct location *at = &chain->frames[i];

		if (at->frameless ||
		    (i > chain->nr_kernel && !at->bounded && at->dso->flags & APMU_MAP_FILE))
			return true;
	}
	return false;
}

/* The frame pointers stand where they led further, as they do through the vDSO. */
static bool chain_add_user(struct chain *chain, struct model *model, const struct event *event)
{
	struct event_stack stack = event->user_stack;
	uint64_t frames[CHAIN_MAX_FRAMES / 2];
	size_t count = 0;
	bool cut = false;

	if (event->user_regs.count && stack.nr_frames)
		count = debuginfo_unwind(model->debuginfo, event, frames, ARRAY_SIZE(frames), &cut);
	if (count >= 2 && (!cut || count > stack.nr_frames))
		stack = (struct event_stack){ (const __u64 *)frames, count, stack.space, .cut = cut, .unwound = true };
	return chain_add_stack(chain, model, &stack, true) || (!stack.unwound && chain_may_skip(chain));
}

void chain_build_past(struct chain *chain, struct model *model, const struct event_stack *user, uint64_t time_ns)
{
	const struct space *space = code_space(&model->code, user->space);
	uint64_t now_ns = model->now_ns;

	/* What has been resolved since may be of other code at the same addresses. */
	model->code.version += space && space->past.count;
	model->now_ns = time_ns;
	chain->nr_frames = 0;
	chain->nr_kernel = 0;
	chain->kernel_cut = false;
	chain->user_cut = chain_add_stack(chain, model, user, true);
	model->now_ns = now_ns;
}

void chain_build_kernel(struct chain *chain, struct model *model, const struct event *event)
{
	chain->nr_frames = 0;
	chain->kernel_cut = chain_add_stack(chain, model, &event->kernel_stack, false);
	if (event->type == EVENT_SAMPLE && !(event->sample.flags & APMU_SAMPLE_USER) && !chain->nr_frames)
		chain->frames[chain->nr_frames++] = *resolve_sample(model, event);
	chain->nr_kernel = chain->nr_frames;
	chain->user_cut = false;
}

void chain_build(struct chain *chain, struct model *model, const struct event *event)
{
	bool user = event->type == EVENT_SAMPLE && (event->sample.flags & APMU_SAMPLE_USER);

	chain_build_kernel(chain, model, event);
	chain->user_cut = chain_add_user(chain, model, event);
	if (user && chain->nr_frames == chain->nr_kernel)
		chain->frames[chain->nr_frames++] = *resolve_sample(model, event);
}
