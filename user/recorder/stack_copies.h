/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 32-bit code has no frame layout that the module could walk, so it copies the top of such a
 * stack even when only -g was asked for. This unwinds each copy while its files are at hand,
 * and leaves an ordinary stack in its place.
 */
#ifndef RECORDER_STACK_COPIES_H
#define RECORDER_STACK_COPIES_H

#include "base/buffer.h"
#include "model/model.h"
#include "recorder/mapped_files.h"
#include "stream/round.h"

struct stack_copies {
	struct model *model;
	struct mapped_files *files;
	struct buffer records;	/* of the sections that had copies */
};

/* If there were any, the round is good until the next call. */
void stack_copies_unwind(struct stack_copies *copies, struct round *round);

void stack_copies_free(struct stack_copies *copies);

#endif
