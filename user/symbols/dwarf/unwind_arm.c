// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers lay frames out in many ways here, and only debug frames are right at every
 * instruction. So each place has a few rules, the best first, and a caller is believed
 * only if it returns to just after a call.
 */
#include "symbols/dwarf/unwind_arm.h"

#include "base/dict.h"
#include "base/mem.h"
#include "symbols/dwarf/arm_site.h"

#define MAX_SITES	2048	/* that are remembered, in under 1 MiB */
#define EARLY_BYTES	128	/* within which a function begins its prologue */

/* The most that a leaf without a name is taken to have. */
#define LEAF_FRAME_BYTES	128
#define LEAF_CODE_BYTES		1024

struct unwind_arm {
	struct dict sites, files;
};

struct known_file {
	struct elf_file *file;
	struct cfi *cfi;
};

struct frame {
	uint32_t regs[ARM_NR_REGS];
	bool interrupted;	/* its PC is not a return address, and its link register is its own */
};

struct unwind_arm *unwind_arm_new(void)
{
	struct unwind_arm *unwind = mem_zalloc(sizeof(*unwind));

	*unwind = (struct unwind_arm){ DICT(struct arm_site, key), DICT(struct known_file, file) };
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

/* NULL if the code is not at hand. */
static struct arm_site *unwind_site(struct unwind_arm *unwind, const struct unwind_sample *sample,
				      uint32_t pc, bool interrupted)
{
	uint64_t offset = 0;
	struct elf_file *file = sample->find_file(sample->context, pc & ~ARM_THUMB, &offset);
	struct known_file *known;
	struct arm_site *site;

	if (!file || !offset)
		return NULL;
	site = dict_get(&unwind->sites,
			&(struct arm_site_key){ (uintptr_t)file, offset, pc & ARM_THUMB, interrupted });
	if (site->image)
		return site;
	known = dict_get(&unwind->files, &file);
	known->cfi = known->cfi ?: cfi_new(file);
	arm_site_read(site, file, known->cfi);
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
	caller->interrupted = arm_rule_leaves_signal(rule);
	if (caller->interrupted) {
		uint32_t status;

		/* In a signal's frame the status register follows, with the Thumb bit as its sixth. */
		if (!stack_read(sample, base + rule->at[ARM_PC] + 4, &status))
			return false;
		caller->regs[ARM_PC] |= status >> 5 & ARM_THUMB;
		return true;
	}
	if (!(rule->saved >> ARM_PC & 1))
		caller->regs[ARM_PC] = caller->regs[ARM_LR];
	return caller->regs[ARM_SP] >= frame->regs[ARM_SP] &&
	       (frame->interrupted || rule->saved >> ARM_LR);
}

/* Whether the call that returns to @caller was straight to the function of @site. */
static bool site_is_called_from(const struct arm_site *site, const struct arm_site *caller)
{
	return site->function && caller->target && caller->key.file == site->key.file &&
	       site->function - caller->target <= (site->is_guessed ? EARLY_BYTES : 0);
}

/* The link register shows that another function has just called this one, and so is its caller. */
static bool link_contradicts(struct unwind_arm *unwind, const struct unwind_sample *sample,
			     const struct arm_site *site, const struct frame *frame, uint32_t pc)
{
	const struct arm_site *link;

	if (!frame->interrupted || frame->regs[ARM_LR] == pc || !site->function)
		return false;
	link = unwind_site(unwind, sample, frame->regs[ARM_LR], false);
	return link && site_is_called_from(site, link) && link->function != site->function;
}

/*
 * A function that has made a call has saved the link register. But an interrupt may strike
 * in a leaf that saves nothing, and the nearest prologue is then its neighbour's.
 */
static bool guess_holds(struct unwind_arm *unwind, const struct unwind_sample *sample,
			const struct arm_site *site, const struct frame *frame, const struct arm_site *caller)
{
	const struct arm_site *link;

	if (!frame->interrupted || site_is_called_from(site, caller))
		return true;
	link = unwind_site(unwind, sample, frame->regs[ARM_LR], false);
	return link && (link == caller || (link->key.file == site->key.file && link->target &&
					   link->function == site->function));
}

/* A call to code between the nearest prologue and the PC shows where such a leaf begins. */
static void site_learn_leaf(struct arm_site *site, struct unwind_arm *unwind,
			    const struct unwind_sample *sample, const struct frame *frame)
{
	const struct arm_site *link = unwind_site(unwind, sample, frame->regs[ARM_LR], false);

	if (link && link->key.file == site->key.file && link->target > site->function &&
	    site->address - link->target <= LEAF_CODE_BYTES)
		arm_site_set_function(site, link->target);
}

/* Moves @frame to its caller, and returns that one's site; NULL if no rule leads to one. */
static const struct arm_site *unwind_step(struct unwind_arm *unwind, const struct unwind_sample *sample,
					  const struct arm_site *site, struct frame *frame)
{
	for (const struct arm_rule *rule = site->rules; rule < site->rules + site->nr_rules; rule++) {
		const struct arm_site *next;
		struct frame caller;

		if (!frame_leave(frame, sample, rule, &caller))
			continue;
		next = unwind_site(unwind, sample, caller.regs[ARM_PC], caller.interrupted);
		if (!next || !(next->follows_call || next->is_signal || caller.interrupted) ||
		    link_contradicts(unwind, sample, site, frame, caller.regs[ARM_PC]) ||
		    (site->is_guessed && !guess_holds(unwind, sample, site, frame, next)))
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
static const struct arm_site *unwind_leaf(struct unwind_arm *unwind, const struct unwind_sample *sample,
					  struct frame *frame)
{
	const struct arm_site *link = unwind_site(unwind, sample, frame->regs[ARM_LR], false), *next;
	struct frame caller = *frame, outer;

	if (!link || !link->follows_call || !link->function)
		return NULL;
	caller.interrupted = false;
	caller.regs[ARM_PC] = frame->regs[ARM_LR];
	for (; caller.regs[ARM_SP] - frame->regs[ARM_SP] <= LEAF_FRAME_BYTES; caller.regs[ARM_SP] += 4) {
		outer = caller;
		next = unwind_step(unwind, sample, link, &outer);
		if (next && site_is_called_from(link, next)) {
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
	const struct arm_site *site;
	struct arm_site *first;
	size_t count = 0;

	if (dict_count(&unwind->sites) > MAX_SITES)
		dict_free(&unwind->sites);
	for (size_t i = 0; i < ARM_NR_REGS; i++)
		frame.regs[i] = sample->regs[i];
	first = unwind_site(unwind, sample, frame.regs[ARM_PC], true);
	if (first && first->is_guessed)
		site_learn_leaf(first, unwind, sample, &frame);
	site = first;
	*is_cut = true;
	while (site && count < max && *is_cut) {
		bool may_be_leaf = frame.interrupted && (!site->function || site->is_guessed);

		frames[count++] = frame.regs[ARM_PC] & ~ARM_THUMB;
		*is_cut = !site->is_outermost;
		site = unwind_step(unwind, sample, site, &frame) ?:
		       may_be_leaf ? unwind_leaf(unwind, sample, &frame) : NULL;
	}
	return count;
}
