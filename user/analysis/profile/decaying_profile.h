/* SPDX-License-Identifier: GPL-2.0 */
/* A running profile of one event, in which older intervals fade. */
#ifndef ANALYSIS_PROFILE_DECAYING_PROFILE_H
#define ANALYSIS_PROFILE_DECAYING_PROFILE_H

#include "analysis/profile/calltree.h"

#define DECAYING_ROW_CALLERS 6

struct decaying_row {
	struct decaying_row_key {
		struct origin origin;
		struct site_key site;
	} key;
	bool kernel;
	double weight, children_weight;
	const char *callers[DECAYING_ROW_CALLERS];	/* the heaviest line, innermost first */
};

struct decaying_profile {
	struct dict all;	/* heaviest first */
	double weight;
};

void decaying_profile_init(struct decaying_profile *decaying);
void decaying_profile_free(struct decaying_profile *decaying);

/* Multiplies all that went before by @fade, and adds a finished profile. */
void decaying_profile_add(struct decaying_profile *decaying, const struct profile *profile,
			  uint32_t counter, double fade);

#endif
