/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a copied stack of 32-bit ARM and Thumb code. All but debug frames works without libdw. */
#ifndef SYMBOLS_DWARF_UNWIND_ARM_H
#define SYMBOLS_DWARF_UNWIND_ARM_H

#include "symbols/dwarf/unwind.h"

#define UNWIND_ARM_NR_REGS 16

/* Keeps what it learns of each file, so the files must outlive it. */
struct unwind_arm;

struct unwind_arm *unwind_arm_new(void);

/* Accepts NULL. */
void unwind_arm_free(struct unwind_arm *unwind);

/*
 * As unwind_stack(). The registers are r0 to r15, the last odd in Thumb code, and
 * the copy begins at the multiple of 8 that is at or below the stack pointer.
 */
size_t unwind_arm_stack(struct unwind_arm *unwind, const struct unwind_sample *sample,
			uint64_t *frames, size_t max, bool *is_cut);

#endif
