/* SPDX-License-Identifier: GPL-2.0 */
/* An incident in words. The caller frees each text, and escapes it for where it goes. */
#ifndef RENDER_STORY_H
#define RENDER_STORY_H

#include "analysis/advice.h"
#include "analysis/findings.h"

/* "logsync (pid 61, RT 60)". */
char *story_actor(const struct actor *actor);

/* "radio (IRQ 49)". */
char *story_victim(const struct incident *incident);

/* The cause, in a sentence. */
char *story_cause(const struct incident *incident);

/* One part, in a few words. */
char *story_step(const struct incident *incident, const struct part *part);

/* "a < b < c", from the culprit outward; NULL if there is no stack. */
char *story_stack(const struct part *part);

/* What is measured and what is a bound; NULL if all is exact. */
char *story_bounds(const struct incident *incident);

/* The spike's work beside the usual; NULL if it was not counted. */
char *story_work(const struct incident *incident, const struct victim *victim);

/* Wake-ups from idle, and console printing; NULL if neither matters. */
char *story_flags(const struct incident *incident, const struct model *model);

char *story_remedy(const struct incident *incident, enum remedy remedy);

#endif
