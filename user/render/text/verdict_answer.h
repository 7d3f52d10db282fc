/* SPDX-License-Identifier: GPL-2.0 */
/* A judgement in words. The caller frees each text, and escapes it for where it goes. */
#ifndef RENDER_TEXT_VERDICT_ANSWER_H
#define RENDER_TEXT_VERDICT_ANSWER_H

#include "analysis/latency/findings.h"

/* "radio reached 2.66 ms, over the limit of 1.00 ms"; what it covered; or its first doubt. */
char *answer_reason(const struct findings *findings, const struct model *model);

char *answer_doubt(const struct doubt *doubt, const struct judgement *judgement,
		   const struct model *model);

/* A doubt's word for programs, and what to do about it. Neither is to be freed. */
const char *answer_doubt_key(enum doubt_kind kind);
const char *answer_doubt_cure(enum doubt_kind kind);

#endif
