// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers lay frames out in many ways here, and only debug frames are right at every
 * instruction. So each place has a few rules, the best first, and a caller is believed
 * only if it returns to just after a call.
 */
#include "symbols/dwarf/unwind_arm.h"

#include "base/dict.h"
#include "base/mem.h"
#include "symbols/dwarf/cfi.h"
#include "symbols/frames/arm_rule.h"
#include "symbols/go_table.h"

#define MAX_RULES	4
#define MAX_SITES	2048	/* that are remembered, in under 1 MiB */
#define ENTRY_BYTES	64	/* within which a program's entry point makes its call */
#define LEAF_BYTES	128	/* the largest frame that is looked past in code without a name */
#define THUMB		1U

struct unwind_arm {
	struct dict sites, files;
};

struct known_file {
	struct elf_file *file;
	struct cfi *cfi;
};

/* All that is known of one PC. Addresses are link-time ones. */
struct site {
	struct site_key {
		uint64_t file, offset;
		uint32_t thumb, interrupted;
	} key;
	bool is_read, follows_call, is_signal, is_outermost;
	uint32_t function, target;	/* its own start, and that of what it has called; or 0 */
	size_t nr_rules;
	struct arm_rule rules[MAX_RULES];
};

struct frame {
	uint32_t regs[ARM_NR_REGS];
	bool interrupted;	/* its PC is not a return address, and its link register is its own */
};

struct unwind_arm *unwind_arm_new(void)
{
	struct unwind_arm *unwind = mem_zalloc(sizeof(*unwind));

	*unwind = (struct unwind_arm){ DICT(struct site, key), DICT(struct known_file, file) };
	return unwind;
}

void unwind_arm_free(struct unwind_arm *unwind)
{
	struct known_file *known;

	if (!unwind)
		return;
	dict_for_each(known, &unwind->files)
		cfi_free(known->cfi);
	dict_free(&unwind->files);
	dict_free(&unwind->sites);
	free(unwind);
}

static void site_add_debug_frame(struct site *site, struct unwind_arm *unwind,
				 struct elf_file *file, uint64_t offset)
{
	struct known_file *known = dict_get(&unwind->files, &file);
	const struct cfi_rule *found;
	struct arm_rule rule;

	known->cfi = known->cfi ?: cfi_new(file);
	found = cfi_find(known->cfi, offset);
	if (found->kind != CFI_CALL || found->cfa_register >= ARM_NR_REGS)
		return;
	rule = (struct arm_rule){ .base = found->cfa_register, .caller_sp = found->cfa_offset };
	for (unsigned int i = 0; i < ARM_PC; i++) {
		rule.saved |= (i != ARM_SP && found->place[i] == CFI_ON_STACK) << i;
		rule.at[i] = rule.caller_sp + found->operand[i];
	}
	site->rules[site->nr_rules++] = rule;
}

static bool rule_leaves_signal(const struct arm_rule *rule)
{
	return rule->saved & 1 << ARM_PC && rule->saved & 1 << ARM_SP;
}

static void site_add_exidx(struct site *site, const struct elf_image *image, uint64_t address)
{
	struct arm_rule *rule = &site->rules[site->nr_rules];

	if (!arm_exidx_rule(image, address, rule))
		return;
	site->is_signal = rule_leaves_signal(rule);
	site->nr_rules++;
}

/* Until the first call, the frame may be only partly built, which .ARM.exidx does not know. */
static void site_add_inexact(struct site *site, const struct elf_image *image, uint64_t address)
{
	struct arm_prologue prologue = {};
	uint64_t inside = address - !site->key.interrupted;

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
static bool site_add_go(struct site *site, const struct elf_image *image, uint64_t address,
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

static void site_read(struct site *site, struct unwind_arm *unwind, struct elf_file *file)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint64_t offset = site->key.offset, inside = offset - !site->key.interrupted, address;
	struct elf_range range;

	site->is_read = true;
	if (image->info.machine != EM_ARM || !elf_file_address(file, inside, &address))
		return;
	address += offset - inside;
	elf_file_lookup(file, inside, &range);
	site->function = range.is_function ? address - (offset - range.start) : 0;
	site->follows_call = arm_code_follows_call(image, address, site->key.thumb, &site->target);
	if (site_add_go(site, image, address - !site->key.interrupted, range.name))
		return;
	site->is_outermost = !site->key.interrupted &&
			     (address - (image->entry & ~THUMB) < ENTRY_BYTES ||
			      range_starts_threads(file, range));
	site_add_debug_frame(site, unwind, file, inside);
	site_add_inexact(site, image, address);
}

/* NULL if the code is not at hand. */
static const struct site *unwind_site(struct unwind_arm *unwind, const struct unwind_sample *sample,
				      uint32_t pc, bool interrupted)
{
	uint64_t offset = 0;
	struct elf_file *file = sample->find_file(sample->context, pc & ~THUMB, &offset);
	struct site *site;

	if (!file || !offset)
		return NULL;
	site = dict_get(&unwind->sites,
			&(struct site_key){ (uintptr_t)file, offset, pc & THUMB, interrupted });
	if (!site->is_read)
		site_read(site, unwind, file);
	return site;
}

static bool stack_read(const struct unwind_sample *sample, uint32_t address, uint32_t *value)
{
	uint32_t at = address - (sample->regs[ARM_SP] & ~7U);

	if (at >= sample->stack_size || sample->stack_size - at < sizeof(*value))
		return false;
	memcpy(value, (const char *)sample->stack + at, sizeof(*value));
	*value = le32toh(*value);
	return true;
}

static bool frame_leave(const struct frame *frame, const struct unwind_sample *sample,
			const struct arm_rule *rule, struct frame *caller)
{
	uint32_t base = frame->regs[rule->base];

	*caller = *frame;
	caller->regs[ARM_SP] = base + rule->caller_sp;
	for (unsigned int i = 0; i < ARM_NR_REGS; i++)
		if (rule->saved >> i & 1 && !stack_read(sample, base + rule->at[i], &caller->regs[i]))
			return false;
	caller->interrupted = rule_leaves_signal(rule);
	if (caller->interrupted) {
		uint32_t status;

		/* In a signal's frame the status register follows, with the Thumb bit as its sixth. */
		if (!stack_read(sample, base + rule->at[ARM_PC] + 4, &status))
			return false;
		caller->regs[ARM_PC] |= status >> 5 & THUMB;
		return true;
	}
	if (!(rule->saved >> ARM_PC & 1))
		caller->regs[ARM_PC] = caller->regs[ARM_LR];
	return caller->regs[ARM_SP] >= frame->regs[ARM_SP] &&
	       (frame->interrupted || rule->saved >> ARM_LR);
}

/* The link register shows that another function has just called this one, and so is its caller. */
static bool link_contradicts(struct unwind_arm *unwind, const struct unwind_sample *sample,
			     const struct site *site, const struct frame *frame, uint32_t pc)
{
	const struct site *link;

	if (!frame->interrupted || frame->regs[ARM_LR] == pc || !site->function)
		return false;
	link = unwind_site(unwind, sample, frame->regs[ARM_LR], false);
	return link && link->key.file == site->key.file && link->target == site->function &&
	       link->function != site->function;
}

/* Moves @frame to its caller, and returns that one's site; NULL if no rule leads to one. */
static const struct site *unwind_step(struct unwind_arm *unwind, const struct unwind_sample *sample,
				      const struct site *site, struct frame *frame)
{
	for (const struct arm_rule *rule = site->rules; rule < site->rules + site->nr_rules; rule++) {
		const struct site *next;
		struct frame caller;

		if (!frame_leave(frame, sample, rule, &caller))
			continue;
		next = unwind_site(unwind, sample, caller.regs[ARM_PC], caller.interrupted);
		if (!next || !(next->follows_call || next->is_signal || caller.interrupted) ||
		    link_contradicts(unwind, sample, site, frame, caller.regs[ARM_PC]))
			continue;
		*frame = caller;
		return next;
	}
	return NULL;
}

/*
 * Stripping leaves memcpy() and its like with no name and no table. The link register holds
 * the caller of such a leaf if a call to that caller in turn is found where its frame would end.
 */
static const struct site *unwind_leaf(struct unwind_arm *unwind, const struct unwind_sample *sample,
				      struct frame *frame)
{
	const struct site *link = unwind_site(unwind, sample, frame->regs[ARM_LR], false), *next;
	struct frame caller = *frame, outer;

	if (!link || !link->follows_call || !link->function)
		return NULL;
	caller.interrupted = false;
	caller.regs[ARM_PC] = frame->regs[ARM_LR];
	for (; caller.regs[ARM_SP] - frame->regs[ARM_SP] <= LEAF_BYTES; caller.regs[ARM_SP] += 4) {
		outer = caller;
		next = unwind_step(unwind, sample, link, &outer);
		if (next && next->key.file == link->key.file && next->target == link->function) {
			*frame = caller;
			return link;
		}
	}
	return NULL;
}

size_t unwind_arm_stack(struct unwind_arm *unwind, const struct unwind_sample *sample,
			uint64_t *frames, size_t max, bool *is_cut)
{
	struct frame frame = { .interrupted = true };
	const struct site *site;
	size_t count = 0;

	if (dict_count(&unwind->sites) > MAX_SITES)
		dict_free(&unwind->sites);
	for (size_t i = 0; i < ARM_NR_REGS; i++)
		frame.regs[i] = sample->regs[i];
	site = unwind_site(unwind, sample, frame.regs[ARM_PC], true);
	*is_cut = true;
	while (site && count < max && *is_cut) {
		bool may_be_leaf = frame.interrupted && !site->function;

		frames[count++] = frame.regs[ARM_PC] & ~THUMB;
		*is_cut = !site->is_outermost;
		site = unwind_step(unwind, sample, site, &frame) ?:
		       may_be_leaf ? unwind_leaf(unwind, sample, &frame) : NULL;
	}
	return count;
}
