/* SPDX-License-Identifier: GPL-2.0 */
/* A recording as a whole: where it was made, from which sources, and what it holds. */
#ifndef RENDER_TEXT_SUMMARY_H
#define RENDER_TEXT_SUMMARY_H

#include "recorder/reader.h"
#include "render/format/table.h"

/* Why the samples do not come from the PMU directly, as a sentence; NULL if they do. */
const char *summary_fallback(const struct apmu_config *config);

/* Once all the events are read. */
void summary_print(const struct reader *reader, FILE *out);
void summary_json(const struct reader *reader, FILE *out);

#endif
