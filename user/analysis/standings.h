/* SPDX-License-Identifier: GPL-2.0 */
/* A running profile of one event, in which older intervals fade. */
#ifndef ANALYSIS_STANDINGS_H
#define ANALYSIS_STANDINGS_H

#include "analysis/calltree.h"

#define STANDING_CALLERS 6

struct standing {
	struct standing_key {
		struct origin origin;
		struct site_key site;
	} key;
	bool kernel;
	double weight, children_weight;
	const char *callers[STANDING_CALLERS];	/* the heaviest line of them, innermost first */
};

struct standings {
	struct dict all;	/* heaviest first */
	double weight;
};

void standings_init(struct standings *standings);
void standings_free(struct standings *standings);

/* Multiplies all that went before by @fade, and adds a finished profile. */
void standings_add(struct standings *standings, const struct profile *profile, uint32_t counter,
		   double fade);

#endif
