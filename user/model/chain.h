/* SPDX-License-Identifier: GPL-2.0 */
/* An event's call chain: its kernel stack, then its user stack, innermost frame first. */
#ifndef MODEL_CHAIN_H
#define MODEL_CHAIN_H

#include "model/resolve.h"

#define CHAIN_MAX_FRAMES 256

struct chain {
	size_t nr_frames;
	size_t nr_kernel;	/* the first so many are the kernel's */
	bool kernel_cut;	/* that part goes on, or its frame chain was broken or may have a hole */
	bool user_cut;
	struct location frames[CHAIN_MAX_FRAMES];
};

/* A sample without a stack gives one frame, its PC; other events then give none. */
void chain_build(struct chain *chain, struct model *model, const struct event *event);
void chain_build_kernel(struct chain *chain, struct model *model, const struct event *event);

/* Of a program's stack, by the maps that it had at @time_ns. They are kept for a minute. */
void chain_build_past(struct chain *chain, struct model *model, const struct event_stack *user, uint64_t time_ns);

static inline bool chain_is_cut(const struct chain *chain)
{
	return chain->kernel_cut || chain->user_cut;
}

#endif
