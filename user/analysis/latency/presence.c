// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/presence.h"

#include "base/order.h"

/* A victim with so many responses has fallen silent after so many of its longest pauses. */
#define RHYTHM_RESPONSES	10
#define SILENT_PAUSES		10

void presence_answer(struct presence *presence, uint32_t mask, uint64_t now_ns, uint32_t count)
{
	presence->found |= mask;
	for (; mask; mask &= mask - 1) {
		__auto_type answer = &presence->answers[__builtin_ctz(mask)];

		if (answer->responses && now_ns > answer->last_ns)
			answer->longest_gap_ns = max_u64(answer->longest_gap_ns,
							 (now_ns - answer->last_ns) / count);
		answer->responses += count;
		answer->last_ns = max_u64(answer->last_ns, now_ns);
	}
}

void presence_judge(const struct presence *presence, const struct choices *choices,
		    const struct model *model, bool to_the_end, struct judgement *judgement)
{
	for (size_t i = 0; i < choices->count; i++) {
		__auto_type answer = &presence->answers[i];
		uint64_t silent_ns = model->end_ns - min_u64(answer->last_ns, model->end_ns);

		if (!answer->responses)
			judgement_doubt(judgement, DOUBT_MUTE, choices->items[i], 0);
		else if (to_the_end && answer->responses >= RHYTHM_RESPONSES &&
			 silent_ns / SILENT_PAUSES > answer->longest_gap_ns &&
			 silent_ns > model_duration_ns(model) / 2)
			judgement_doubt(judgement, DOUBT_FELL_SILENT, choices->items[i], silent_ns);
	}
}
