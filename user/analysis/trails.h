/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, summed by call stack. Memory follows the distinct stacks, not the samples. */
#ifndef ANALYSIS_TRAILS_H
#define ANALYSIS_TRAILS_H

#include "model/chain.h"

/* A function, or a line of one. With no @dso it marks where a stack was cut. */
struct site {
	struct site_key {
		const struct dso *dso;
		const char *symbol, *line;
	} key;
};

/* Whose samples they are. What the caller does not tell apart, it leaves zero. */
struct origin {
	const char *comm, *context;
	int32_t pid, tid;
	uint32_t cpu, counter;
};

/* A stack: a site, and the stack that called it. The outermost has no site. */
struct trail {
	struct trail_key {
		const struct trail *caller;
		const struct site *site;
	} key;
	const struct origin *origin;
	uint64_t samples, weight;	/* of those that end here */
};

struct trails {
	bool stacks, lines;
	struct dict all, sites, places, roots;
	struct trail_memo *memos;
};

void trails_init(struct trails *trails, bool stacks, bool lines);
void trails_free(struct trails *trails);

void trails_add(struct trails *trails, struct model *model, const struct origin *origin,
		const struct event *event);

#define TRAIL_MAX_SITES (CHAIN_MAX_FRAMES + 2)

/* Lists the sites, innermost first, and returns how many. */
size_t trail_sites(const struct trail *trail, const struct site *sites[TRAIL_MAX_SITES]);

static inline bool site_is_kernel(const struct site_key *key)
{
	return key->dso && (key->dso->kind == DSO_KERNEL || key->dso->kind == DSO_MODULE);
}

#endif
