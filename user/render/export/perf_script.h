/* SPDX-License-Identifier: GPL-2.0 */
/* Samples as 'perf script --header' prints them. */
#ifndef RENDER_EXPORT_PERF_SCRIPT_H
#define RENDER_EXPORT_PERF_SCRIPT_H

#include <stdio.h>

#include "model/chain.h"

void perf_script_header(FILE *out, const struct model *model);

/* Prints nothing but for a sample of the profile. */
void perf_script_sample(FILE *out, struct model *model, const struct event *event);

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
