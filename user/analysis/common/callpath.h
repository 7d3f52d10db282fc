/* SPDX-License-Identifier: GPL-2.0 */
/* The innermost functions of a call chain, small enough to be a dictionary's key. */
#ifndef ANALYSIS_COMMON_CALLPATH_H
#define ANALYSIS_COMMON_CALLPATH_H

#include "model/chain.h"

#define CALLPATH_DEPTH 16

struct callpath {
	const char *symbols[CALLPATH_DEPTH];	/* interned; NULL past the last */
};

/* Takes the chain's frames from the @first on. */
static inline struct callpath callpath_of(const struct chain *chain, size_t first)
{
	struct callpath path = {};

	for (size_t i = 0; i < CALLPATH_DEPTH && first + i < chain->nr_frames; i++)
		path.symbols[i] = chain->frames[first + i].symbol;
	return path;
}

static inline size_t callpath_depth(const struct callpath *path)
{
	size_t depth = 0;

	while (depth < CALLPATH_DEPTH && path->symbols[depth])
		depth++;
	return depth;
}

#endif
