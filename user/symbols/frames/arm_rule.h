/* SPDX-License-Identifier: GPL-2.0 */
/* How a function of 32-bit ARM or Thumb code gets back to its caller. Private to symbols/. */
#ifndef SYMBOLS_FRAMES_ARM_RULE_H
#define SYMBOLS_FRAMES_ARM_RULE_H

#include "symbols/elf_image.h"

enum arm_register {
	ARM_THUMB_FP = 7,
	ARM_FP = 11,
	ARM_SP = 13,
	ARM_LR,
	ARM_PC,
	ARM_NR_REGS
};

/* Offsets count from the value of the register @base. */
struct arm_rule {
	uint8_t base;
	uint16_t saved;			/* a bit for each register that is on the stack */
	uint32_t caller_sp;
	uint32_t at[ARM_NR_REGS];
};

/* Addresses are link-time ones. */

/* arm_exidx.c: the rule of .ARM.exidx, which holds from the end of the prologue on. */
bool arm_exidx_rule(const struct elf_image *image, uint64_t address, struct arm_rule *rule);

/* arm_code.c: what the instructions say. */
struct arm_prologue {
	struct arm_rule by_sp, by_fp;
	bool has_fp;
	bool reached;		/* it was read right up to the address */
};

/* Reads the function at @start, as far as @address or its first call. */
void arm_code_prologue(const struct elf_image *image, uint64_t start, uint64_t address, bool thumb,
		       struct arm_prologue *prologue);

/* Where the nearest prologue before @address begins, among those from @floor on that save the link register; or 0. */
uint64_t arm_code_find_prologue(const struct elf_image *image, uint64_t floor, uint64_t address, bool thumb);

/* Whether the instruction at @address is `bx lr`, by which time the frame is gone. */
bool arm_code_returns(const struct elf_image *image, uint64_t address, bool thumb);

/* Whether a call returns to @address. Sets @target to what it calls, or 0 if that is in a register. */
bool arm_code_follows_call(const struct elf_image *image, uint64_t address, bool thumb,
			   uint32_t *target);

#endif
