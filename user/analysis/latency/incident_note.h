/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An incident as notes. An excerpt may lack the beginning of a long one, and all
 * that came before, so it carries the explanation as it was first given.
 */
#ifndef ANALYSIS_LATENCY_INCIDENT_NOTE_H
#define ANALYSIS_LATENCY_INCIDENT_NOTE_H

#include "analysis/timeline/incident.h"

/* @shift_ns is added to its times. */
void incident_encode(const struct incident *incident, uint64_t shift_ns, struct buffer *notes);

/* It is then ready for findings_add(). */
struct incident *incident_decode(struct incident_room *room, const struct buffer *notes,
				 struct names *names);

#endif
