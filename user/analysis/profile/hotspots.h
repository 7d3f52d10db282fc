/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of each function, instruction by instruction. */
#ifndef ANALYSIS_PROFILE_HOTSPOTS_H
#define ANALYSIS_PROFILE_HOTSPOTS_H

#include "model/resolve.h"

struct spot {
	uint64_t position;
	uint64_t samples, weight;
};

struct hotspot {
	struct hotspot_key {
		struct dso *dso;
		const char *symbol;
	} key;
	uint64_t samples, weight;
	struct dict spots;	/* by position, after hotspots_sort() */
};

struct hotspots {
	struct dict all;	/* heaviest first, after hotspots_sort() */
	uint64_t weight;
};

void hotspots_init(struct hotspots *hotspots);
void hotspots_free(struct hotspots *hotspots);
void hotspots_add(struct hotspots *hotspots, const struct location *location, uint32_t weight);
void hotspots_sort(struct hotspots *hotspots);

#endif
