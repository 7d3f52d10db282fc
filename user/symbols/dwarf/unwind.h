/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a copied arm64 user stack without frame pointers. Needs a build with libdw. */
#ifndef SYMBOLS_DWARF_UNWIND_H
#define SYMBOLS_DWARF_UNWIND_H

#include "symbols/elf_file.h"

/* As a sample has them: x0 to x30, sp, pc. */
enum unwind_register {
	UNWIND_LR = 30,
	UNWIND_SP,
	UNWIND_PC,
	UNWIND_NR_REGS
};

/* Keeps what it learns of each file, so the files must outlive it. */
struct unwind;

struct unwind_sample {
	const uint64_t *regs;		/* UNWIND_NR_REGS of them */
	const void *stack;		/* from sp up */
	size_t stack_size;

	/* The file mapped at @address, or NULL, and the offset in it. */
	struct elf_file *(*find_file)(void *context, uint64_t address, uint64_t *offset);
	void *context;
};

/* Fails only in a build without libdw. */
struct error *unwind_new(struct unwind **unwind);

/* Accepts NULL. */
void unwind_free(struct unwind *unwind);

/*
 * Fills in up to @max frames, and returns how many: the PC, then return
 * addresses. @is_cut is set unless the last one is the thread's entry point: the
 * copy or @max ran out, or some code had no file or no usable frame information.
 * It may call elf_file_lookup() on the files.
 */
size_t unwind_stack(struct unwind *unwind, const struct unwind_sample *sample, uint64_t *frames,
		    size_t max, bool *is_cut);

#endif
