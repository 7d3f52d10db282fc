// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/arm_site.h"

#include "base/array.h"
#include "base/order.h"
#include "symbols/go_table.h"

#define ENTRY_BYTES 64	/* within which a program's entry point makes its call */

static void site_add_debug_frame(struct arm_site *site, const struct cfi_rule *found)
{
	struct arm_rule rule;

	if (found->kind != CFI_CALL || found->cfa_register >= ARM_NR_REGS)
		return;
	rule = (struct arm_rule){ .base = found->cfa_register, .caller_sp = found->cfa_offset };
	for (unsigned int i = 0; i < ARM_PC; i++) {
		rule.saved |= (i != ARM_SP && found->place[i] == CFI_ON_STACK) << i;
		rule.at[i] = rule.caller_sp + found->operand[i];
	}
	site->rules[site->nr_rules++] = rule;
}

static void site_add_exidx(struct arm_site *site, const struct elf_image *image, uint64_t address)
{
	struct arm_rule *rule = &site->rules[site->nr_rules];

	if (!arm_exidx_rule(image, address, rule))
		return;
	site->is_signal = arm_rule_leaves_signal(rule);
	site->nr_rules++;
}

/* Until the first call, the frame may be only partly built, which .ARM.exidx does not know. */
static void site_add_inexact(struct arm_site *site, const struct elf_image *image, uint64_t address)
{
	struct arm_prologue prologue = {};
	uint64_t inside = address - !site->key.interrupted;

	if (site->key.interrupted && arm_code_returns(image, address, site->key.thumb)) {
		site->rules[site->nr_rules++] = (struct arm_rule){ .base = ARM_SP };
		return;
	}
	if (site->function)
		arm_code_prologue(image, site->function, address, site->key.thumb, &prologue);
	if (!prologue.reached || !site->key.interrupted)
		site_add_exidx(site, image, inside);
	if (prologue.has_fp)
		site->rules[site->nr_rules++] = prologue.by_fp;
	if (site->function)
		site->rules[site->nr_rules++] = prologue.by_sp;
	if (prologue.reached && site->key.interrupted)
		site_add_exidx(site, image, inside);
}

/* A new thread makes its first call in clone(), or in a few instructions with no name after it. */
static bool range_starts_threads(struct elf_file *file, struct elf_range range)
{
	const char *name;

	if (!range.name && range.start && range.end - range.start <= ENTRY_BYTES)
		elf_file_lookup(file, range.start - 1, &range);
	name = range.name ? range.name + strspn(range.name, "_") : "";
	return !strcmp(name, "clone") || !strcmp(name, "clone3");
}

/*
 * Go keeps the link register at the bottom of each frame, and has the size of that in its table. Its
 * runtime starts a goroutine as if goexit() had called it, and changes stacks in a few functions.
 */
static bool site_add_go(struct arm_site *site, const struct elf_image *image, uint64_t address,
			const char *name)
{
	static const char *const switchers[] = {
		"runtime.mcall", "runtime.systemstack", "runtime.morestack", "runtime.asmcgocall",
	};
	int32_t bytes = name ? go_table_frame_bytes(image, address) : -1;

	if (bytes < 0)
		return false;
	if (!strcmp(name, "runtime.goexit")) {
		site->is_outermost = true;
		site->follows_call = true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(switchers); i++)
		if (!strcmp(name, switchers[i]))
			return true;
	site->rules[site->nr_rules++] = (struct arm_rule){ ARM_SP, !!bytes << ARM_LR, bytes, {} };
	return true;
}

void arm_site_read(struct arm_site *site, struct elf_file *file, struct cfi *cfi)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint64_t offset = site->key.offset, inside = offset - !site->key.interrupted, address;
	struct elf_range range;

	site->image = image;
	if (image->info.machine != EM_ARM || !elf_file_address(file, inside, &address))
		return;
	address += offset - inside;
	elf_file_lookup(file, inside, &range);
	site->address = address;
	site->function = range.is_function ? address - (offset - range.start) : 0;
	site->follows_call = arm_code_follows_call(image, address, site->key.thumb, &site->target);
	if (site_add_go(site, image, address - !site->key.interrupted, range.name))
		return;
	site->is_outermost = !site->key.interrupted &&
			     (address - (image->entry & ~ARM_THUMB) < ENTRY_BYTES ||
			      range_starts_threads(file, range));
	site_add_debug_frame(site, cfi_find(cfi, inside));
	site_add_inexact(site, image, address);
	if (site->nr_rules || site->is_outermost)
		return;
	site->function = arm_code_find_prologue(image, address - min_u64(offset - range.start, address),
						address, site->key.thumb);
	site->is_guessed = true;
	site_add_inexact(site, image, address);
}

void arm_site_set_function(struct arm_site *site, uint32_t start)
{
	site->function = start;
	site->is_guessed = false;
	site->nr_rules = 0;
	site_add_inexact(site, site->image, site->address);
}
