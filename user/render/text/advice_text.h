/* SPDX-License-Identifier: GPL-2.0 */
/* Advice in words: what to change, whom that costs what, and how to make it last. */
#ifndef RENDER_TEXT_ADVICE_TEXT_H
#define RENDER_TEXT_ADVICE_TEXT_H

#include "analysis/latency/advice.h"

/* For the caller to free, and to escape. */
char *advice_text(const struct incident *incident, enum remedy remedy);

/* NULL if the remedy is no setting. */
const char *advice_text_lasting(enum remedy remedy);

#endif
