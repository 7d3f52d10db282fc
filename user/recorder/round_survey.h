/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One quick pass over a live round, with no merging or decoding: it counts the
 * events, and shows the embedder what they refer to. Recording needs no more.
 */
#ifndef RECORDER_ROUND_SURVEY_H
#define RECORDER_ROUND_SURVEY_H

#include "recorder/embed_names.h"
#include "stream/writer.h"

#define SURVEY_NAME_SLOTS 256

struct survey {
	struct embedder *embedder;
	struct writer *writer;			/* may be NULL */
	struct counts counts;
	uint32_t running[APMU_MAX_CPUS];	/* a TID plus one, or 0 */
	uint64_t names[SURVEY_NAME_SLOTS];	/* by TID: a hash of the name last noted */
};

void survey_round(struct survey *survey, const struct round *round);

/* Has each task's name noted again. */
void survey_refresh(struct survey *survey);

#endif
