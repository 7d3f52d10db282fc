/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, summed by call stack. Memory follows the distinct stacks, not the samples. */
#ifndef ANALYSIS_PROFILE_STACK_COUNTS_H
#define ANALYSIS_PROFILE_STACK_COUNTS_H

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
struct stack_count {
	struct stack_count_key {
		const struct stack_count *caller;
		const struct site *site;
	} key;
	const struct origin *origin;
	uint64_t samples, weight;	/* of those that end here */
};

struct stack_counts {
	bool stacks, lines;
	struct dict all, sites, places, roots;
	struct stack_count_memo *memos;
};

void stack_counts_init(struct stack_counts *stack_counts, bool stacks, bool lines);
void stack_counts_free(struct stack_counts *stack_counts);

void stack_counts_add(struct stack_counts *stack_counts, struct model *model,
		      const struct origin *origin, const struct event *event, uint32_t weight);

/* Adds weight, and no sample, to a function whose callers and lines are not known. */
void stack_counts_charge(struct stack_counts *stack_counts, const struct origin *origin,
			 const struct location *location, uint32_t weight);

#define STACK_COUNT_MAX_SITES (CHAIN_MAX_FRAMES + 2)

/* Lists the sites, innermost first, and returns how many. */
size_t stack_count_sites(const struct stack_count *stack,
			 const struct site *sites[STACK_COUNT_MAX_SITES]);

static inline bool site_is_kernel(const struct site_key *key)
{
	return key->dso && (key->dso->kind == DSO_KERNEL || key->dso->kind == DSO_MODULE);
}

#endif
