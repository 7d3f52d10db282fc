/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each later file of a rotation must be told, so that it opens by itself:
 * facts, IRQs and recent tasks at its start; maps and symbols as they are hit.
 */
#ifndef MODEL_RECAP_H
#define MODEL_RECAP_H

#include "model/mention.h"
#include "stream/writer.h"

struct recap {
	struct model *model;
	struct mentions mentions;
	struct dict tasks;	/* that the module may mention without naming them again */
	uint32_t part;		/* the present file, from 1 */
};

struct recap *recap_new(struct model *model, struct writer *writer);

/* Accepts NULL. */
void recap_free(struct recap *recap);

/* Starts the next file, whose events come after @time_ns. */
void recap_begin(struct recap *recap, uint64_t time_ns);

/* Remembers the names in a round that has been written. */
void recap_round(struct recap *recap, const struct round *round);

void recap_file(struct recap *recap, const struct dso *dso);

/* @space is 0 for the kernel. */
void recap_address(struct recap *recap, uint32_t space, uint64_t address, uint64_t time_ns);

/* The module is about to name its tasks afresh. */
void recap_refresh(struct recap *recap);

#endif
