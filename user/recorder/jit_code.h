/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for the code that processes make as they run, from their /tmp/perf-PID.map. Such
 * code counts as mapped from that file, at offsets that are its addresses.
 */
#ifndef RECORDER_JIT_CODE_H
#define RECORDER_JIT_CODE_H

#include "model/code.h"
#include "recorder/mapped_files.h"

/* Starts as zeroes, but for @files. */
struct jit_code {
	struct mapped_files *files;
	ARRAY(struct jit_process *) processes;
	uint32_t lacking;	/* a space that had no such file in this round */
};

/* The ID of the file that names a process's anonymous code, or 0 if it has none yet. */
uint64_t jit_code_file(struct jit_code *jit, uint32_t space, int32_t pid);

/* Whether the file of that ID lists a function at @address. */
bool jit_code_lists(const struct jit_code *jit, uint64_t file, uint64_t address);

/* Notes the function at @address. Returns false if @dso is no JIT's. */
bool jit_code_name(struct jit_code *jit, struct dso *dso, uint64_t address);

/* Before each round: notes what has replaced code that was hit, and lets go of the dead. */
void jit_code_refresh(struct jit_code *jit, struct code *code);

void jit_code_free(struct jit_code *jit);

#endif
