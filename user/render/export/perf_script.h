/* SPDX-License-Identifier: GPL-2.0 */
/* Samples as 'perf script' prints them. */
#ifndef RENDER_EXPORT_PERF_SCRIPT_H
#define RENDER_EXPORT_PERF_SCRIPT_H

#include <stdio.h>

#include "model/chain.h"

void perf_script_header(FILE *out, const struct model *model);

enum perf_field {
	PERF_FIELD_COMM = 1 << 0,
	PERF_FIELD_PID = 1 << 1,
	PERF_FIELD_TID = 1 << 2,
	PERF_FIELD_CPU = 1 << 3,
	PERF_FIELD_TIME = 1 << 4,
	PERF_FIELD_PERIOD = 1 << 5,
	PERF_FIELD_EVENT = 1 << 6,
	PERF_FIELD_IP = 1 << 7,
	PERF_FIELD_SYM = 1 << 8,
	PERF_FIELD_SYMOFF = 1 << 9,
	PERF_FIELD_DSO = 1 << 10,
	PERF_FIELD_SRCLINE = 1 << 11,
	PERF_FIELD_TRACE = 1 << 12,	/* a tracepoint's own fields, which are not recorded */
	PERF_FIELDS_USUAL = (PERF_FIELD_SRCLINE - 1) & ~PERF_FIELD_PID,
};

/* The field of that name in 'perf script -F', or 0. */
unsigned int perf_script_field(const char *name);

/* Prints nothing but for a sample of the profile, or a hit of a tracepoint or a probe. */
void perf_script_event(FILE *out, struct model *model, const struct event *event,
		       unsigned int fields);

/* The address space of a sample's user frames. */
uint32_t perf_user_space(const struct event *event);

/*
 * A sample's frames, for a reader that looks each address up just as it is. A
 * return address that lies past the end of its function is moved back inside.
 */
void perf_chain_build(struct chain *chain, struct model *model, const struct event *event);

/* A task's name, kept from reading as a comment or as a frame. The caller frees it. */
char *perf_comm(const char *comm);

#endif
