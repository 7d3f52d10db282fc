/* SPDX-License-Identifier: GPL-2.0 */
/* An incident in words. The caller frees each text, and escapes it for where it goes. */
#ifndef RENDER_TEXT_INCIDENT_TEXT_H
#define RENDER_TEXT_INCIDENT_TEXT_H

#include "analysis/latency/findings.h"

/* "logsync (pid 61, RT 60)". */
char *incident_text_actor(const struct actor *actor);

/* "radio (IRQ 49)". */
char *incident_text_victim(const struct incident *incident);

/* The culprit of @part, or that it is unknown. Not for the caller to free. */
const char *incident_text_function(const struct part *part);

/* The cause, in a sentence. */
char *incident_text_cause(const struct incident *incident);

/* One part, in a few words. */
char *incident_text_step(const struct part *part);

/* Who waited for whom, down to the main part; NULL if the victim waited for no other. */
char *incident_text_chain(const struct incident *incident);

/* Where @task was taken to rest; NULL if nowhere. */
char *incident_text_rest(const char *task, const char *rest, bool mixed);

/* "a < b < c", from the culprit outward; NULL if there is no stack. */
char *incident_text_stack(const struct part *part);

/* What is measured and what is a bound; NULL if all is exact. */
char *incident_text_bounds(const struct incident *incident);

/* The spike's work beside the usual; NULL if it was not counted. */
char *incident_text_work(const struct incident *incident, const struct victim *victim);

/* Wake-ups from idle, and console printing; NULL if neither matters. */
char *incident_text_flags(const struct incident *incident, const struct model *model);

/* NULL unless the clock was low. */
char *incident_text_clock(const struct incident *incident, const struct model *model);

#endif
