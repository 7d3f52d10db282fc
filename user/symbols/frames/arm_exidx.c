// SPDX-License-Identifier: GPL-2.0
/* The unwinding tables of the ARM exception-handling ABI. Stripping leaves them. */
#include "base/cursor.h"
#include "symbols/frames/arm_rule.h"

#define PAIR_BYTES	8
#define CANNOT_UNWIND	1
#define IS_COMPACT	0x80000000
#define MAX_WORDS	8
#define OP_FINISH	0xb0

static uint32_t word_at(const struct elf_image *image, uint32_t address)
{
	struct elf_extent extent = elf_image_extent_at(image, address);

	return extent.size < 4 ? 0 : elf_image_read_number(image, extent.offset, 4);
}

/* The word at @address is an offset of 31 bits from there. */
static uint32_t offset_follow(const struct elf_image *image, uint32_t address)
{
	uint32_t word = word_at(image, address);

	return address + ((word & ~IS_COMPACT) | (word << 1 & IS_COMPACT));
}

/* The address of the second word of the pair for @address, or 0. */
static uint32_t table_find(const struct elf_image *image, uint64_t address)
{
	uint32_t table = image->exidx.vaddr, low = 0, high = image->exidx.size / PAIR_BYTES;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if ((offset_follow(image, table + middle * PAIR_BYTES) & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? table + low * PAIR_BYTES - 4 : 0;
}

/* Returns how many bytes of operations there are; 0 if the entry cannot be used. */
static size_t entry_read(const struct elf_image *image, uint32_t at, uint8_t ops[4 * MAX_WORDS])
{
	uint32_t word = word_at(image, at), more = 0, first = 3;
	size_t count = 0;

	if (!at || !word || word == CANNOT_UNWIND)
		return 0;
	if (!(word & IS_COMPACT)) {
		at = offset_follow(image, at);
		word = word_at(image, at);
	}
	if (!(word & IS_COMPACT)) {
		/* A personality routine comes first, and then a count. */
		at += 4;
		word = word_at(image, at);
		more = word >> 24;
	} else if (word >> 24 != IS_COMPACT >> 24) {
		more = word >> 16 & 0xff;
		first = 2;
	}
	if (more >= MAX_WORDS)
		return 0;
	for (uint32_t i = 0; i <= more; i++, first = 4, word = word_at(image, at + 4 * i))
		while (first--)
			ops[count++] = word >> 8 * first;
	return count;
}

static bool rule_pop(struct arm_rule *rule, uint32_t registers)
{
	for (unsigned int i = 0; i < ARM_NR_REGS; i++) {
		if (registers >> i & 1) {
			rule->at[i] = rule->caller_sp;
			rule->caller_sp += 4;
		}
	}
	rule->saved |= registers;
	return registers;
}

/* Floating-point registers are only stepped over. */
static bool rule_apply_skip(struct arm_rule *rule, uint8_t op, struct cursor *ops)
{
	if (op == 0xb2)
		rule->caller_sp += 0x204 + 4 * (uint32_t)cursor_varint(ops);
	else if (op == 0xb3 || op == 0xc8 || op == 0xc9)
		rule->caller_sp += 8 * (cursor_byte(ops) & 0xf) + 8 + 4 * (op == 0xb3);
	else if ((op & 0xf8) == 0xb8 || (op & 0xf8) == 0xd0)
		rule->caller_sp += 8 * (op & 7) + 8 + 4 * (op < 0xd0);
	else
		return false;
	return true;
}

static bool rule_apply(struct arm_rule *rule, uint8_t op, struct cursor *ops)
{
	if (op < 0x80) {
		rule->caller_sp += (op & 0x40 ? -4U : 4U) * ((op & 0x3f) + 1);
		return true;
	}
	if (op < 0x90)
		return rule_pop(rule, (op & 0xf) << 12 | cursor_byte(ops) << 4);
	if (op < 0xa0) {
		rule->base = op & 0xf;
		rule->caller_sp = 0;
		return !rule->saved;
	}
	if (op < OP_FINISH)
		return rule_pop(rule, ((2 << (op & 7)) - 1) << 4 | !!(op & 8) << ARM_LR);
	if (op == 0xb1)
		return rule_pop(rule, cursor_byte(ops) & 0xf);
	return rule_apply_skip(rule, op, ops);
}

bool arm_exidx_rule(const struct elf_image *image, uint64_t address, struct arm_rule *rule)
{
	uint8_t bytes[4 * MAX_WORDS];
	struct cursor ops = cursor_over(bytes, entry_read(image, table_find(image, address), bytes));
	bool good = ops.left;

	*rule = (struct arm_rule){ .base = ARM_SP };
	while (good && ops.left && *ops.at != OP_FINISH)
		good = rule_apply(rule, cursor_byte(&ops), &ops);
	return good && !ops.failed;
}
