/* SPDX-License-Identifier: GPL-2.0 */
/* All that a file tells of one place in ARM or Thumb code, for unwinding. Private to symbols/. */
#ifndef SYMBOLS_DWARF_ARM_SITE_H
#define SYMBOLS_DWARF_ARM_SITE_H

#include "symbols/dwarf/cfi.h"
#include "symbols/frames/arm_rule.h"

#define ARM_SITE_RULES	4
#define ARM_THUMB	1U	/* in an address */

/* Addresses are link-time ones. */
struct arm_site {
	struct arm_site_key {
		uint64_t file, offset;
		uint32_t thumb, interrupted;
	} key;
	const struct elf_image *image;	/* NULL until it has been read */
	bool follows_call, is_signal, is_outermost;
	bool is_guessed;		/* it has no name and no table: @function is the nearest prologue */
	uint32_t address;
	uint32_t function, target;	/* its own start, and that of what it has called; or 0 */
	size_t nr_rules;
	struct arm_rule rules[ARM_SITE_RULES];	/* the best first */
};

/* Fills in all but the key. @cfi is that of @file. */
void arm_site_read(struct arm_site *site, struct elf_file *file, struct cfi *cfi);

/* Corrects a guess: the function begins at @start. */
void arm_site_set_function(struct arm_site *site, uint32_t start);

static inline bool arm_rule_leaves_signal(const struct arm_rule *rule)
{
	return rule->saved & 1 << ARM_PC && rule->saved & 1 << ARM_SP;
}

#endif
