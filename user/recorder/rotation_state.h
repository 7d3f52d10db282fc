/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each later file of a rotation must be told, so that it opens by itself:
 * facts, IRQs and recent tasks at its start; maps and symbols as they are hit.
 */
#ifndef RECORDER_ROTATION_STATE_H
#define RECORDER_ROTATION_STATE_H

#include "model/note_replay.h"
#include "stream/writer.h"

struct rotation_state {
	struct model *model;
	struct note_replay replay;
	struct dict tasks;	/* that the module may mention without naming them again */
	uint32_t part;		/* the present file, from 1 */
};

struct rotation_state *rotation_state_new(struct model *model, struct writer *writer);

/* Accepts NULL. */
void rotation_state_free(struct rotation_state *rotation);

/* Starts the next file, whose events come after @time_ns. */
void rotation_state_begin(struct rotation_state *rotation, uint64_t time_ns);

/* Remembers the names in a round that has been written. */
void rotation_state_round(struct rotation_state *rotation, const struct round *round);

void rotation_state_file(struct rotation_state *rotation, const struct dso *dso);

/* @space is 0 for the kernel. */
void rotation_state_address(struct rotation_state *rotation, uint32_t space, uint64_t address,
			    uint64_t time_ns);

/* The module is about to name its tasks afresh. */
void rotation_state_refresh(struct rotation_state *rotation);

#endif
