/* SPDX-License-Identifier: GPL-2.0 */
/* Whether each victim that the user named has turned up, has responded, and still does. */
#ifndef ANALYSIS_LATENCY_PRESENCE_H
#define ANALYSIS_LATENCY_PRESENCE_H

#include "analysis/common/choice.h"
#include "analysis/latency/judgement.h"

/* For one list of choices. Starts as zeroes. */
struct presence {
	uint32_t found;		/* a mask of the choices */
	struct {
		uint64_t responses, last_ns, longest_gap_ns;
	} answers[CHOICES_MAX];
};

/* The victims in @mask have responded @count times, the last at @now_ns. */
void presence_answer(struct presence *presence, uint32_t mask, uint64_t now_ns, uint32_t count);

/* Doubts each that never responded and, with @to_the_end, each that stopped early. */
void presence_judge(const struct presence *presence, const struct choices *choices,
		    const struct model *model, bool to_the_end, struct judgement *judgement);

#endif
