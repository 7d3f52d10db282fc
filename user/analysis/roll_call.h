/* SPDX-License-Identifier: GPL-2.0 */
/* Whether each victim that the user named has turned up, has responded, and still does. */
#ifndef ANALYSIS_ROLL_CALL_H
#define ANALYSIS_ROLL_CALL_H

#include "analysis/choice.h"
#include "analysis/judgement.h"

/* For one list of choices. Starts as zeroes. */
struct roll_call {
	uint32_t found;		/* a mask of the choices */
	struct {
		uint64_t responses, last_ns, longest_gap_ns;
	} answers[CHOICES_MAX];
};

/* The victims in @mask have responded at @now_ns. */
void roll_call_answer(struct roll_call *roll, uint32_t mask, uint64_t now_ns);

/* Doubts each that never responded and, with @to_the_end, each that stopped early. */
void roll_call_judge(const struct roll_call *roll, const struct choices *choices,
		     const struct model *model, bool to_the_end, struct judgement *judgement);

#endif
