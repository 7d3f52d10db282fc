// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/unwind.h"

#ifdef HAVE_LIBDW

#include <endian.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "symbols/dwarf/cfi.h"

/* A signed return address carries its code above these bits. */
#define ADDRESS_MASK		((1ULL << 48) - 1)

/* In the kernel's signal frame: past siginfo, the head of ucontext and the fault address. */
#define SIGNAL_REGS_AT		(128 + 176 + 8)

#define ALL_KNOWN		((1ULL << UNWIND_NR_REGS) - 1)

struct unwind {
	void *files;		/* a tree of struct known_file */
};

struct known_file {
	struct elf_file *file;
	struct cfi *cfi;
};

struct frame {
	uint64_t regs[UNWIND_NR_REGS];
	uint64_t known;		/* a bit a register */
	bool is_interrupted;	/* its PC is not a return address */
};

enum step {
	STEP_MADE,
	STEP_OUTERMOST,
	STEP_STUCK,
};

struct error *unwind_new(struct unwind **unwind)
{
	*unwind = mem_zalloc(sizeof(**unwind));
	return NULL;
}

static void known_file_free(void *known)
{
	cfi_free(((struct known_file *)known)->cfi);
	free(known);
}

void unwind_free(struct unwind *unwind)
{
	if (unwind)
		tdestroy(unwind->files, known_file_free);
	free(unwind);
}

static int known_file_compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct known_file *)left)->file;
	uintptr_t b = (uintptr_t)((const struct known_file *)right)->file;

	return (a > b) - (a < b);
}

static struct cfi *unwind_cfi(struct unwind *unwind, struct elf_file *file)
{
	struct known_file key = { .file = file };
	struct known_file **known = file ? tsearch(&key, &unwind->files, known_file_compare) : NULL;

	if (!known)
		return NULL;
	if (*known == &key) {
		key.cfi = cfi_new(file);
		*known = mem_dup(&key, sizeof(key));
	}
	return (*known)->cfi;
}

static bool stack_read(const struct unwind_sample *sample, uint64_t address, uint64_t *value)
{
	uint64_t at = address - sample->regs[UNWIND_SP];

	if (at >= sample->stack_size || sample->stack_size - at < sizeof(*value))
		return false;
	memcpy(value, (const char *)sample->stack + at, sizeof(*value));
	*value = le64toh(*value);
	return true;
}

static bool frame_read(const struct frame *frame, unsigned int number, uint64_t *value)
{
	*value = frame->regs[number];
	return frame->known >> number & 1;
}

static bool frame_recover(const struct frame *frame, const struct unwind_sample *sample,
			  const struct cfi_rule *rule, unsigned int number, struct frame *caller)
{
	uint64_t *value = &caller->regs[number];

	switch (rule->place[number]) {
	case CFI_SAME:
		return frame_read(frame, number, value);
	case CFI_IN_REGISTER:
		return frame_read(frame, rule->operand[number], value);
	case CFI_ON_STACK:
		return stack_read(sample, caller->regs[UNWIND_SP] + rule->operand[number], value);
	default:
		return false;
	}
}

static enum step frame_leave_call(struct frame *frame, const struct unwind_sample *sample,
				  const struct cfi_rule *rule)
{
	struct frame caller = { .known = 1ULL << UNWIND_SP | 1ULL << UNWIND_PC };
	uint64_t *sp = &caller.regs[UNWIND_SP], *pc = &caller.regs[UNWIND_PC];

	if (rule->kind == CFI_OUTERMOST)
		return STEP_OUTERMOST;
	if (rule->kind == CFI_NONE || !frame_read(frame, rule->cfa_register, sp))
		return STEP_STUCK;
	*sp += rule->cfa_offset;
	for (unsigned int i = 0; i < UNWIND_SP; i++)
		caller.known |= (uint64_t)frame_recover(frame, sample, rule, i, &caller) << i;
	if (!frame_read(&caller, rule->return_register, pc) || *sp < frame->regs[UNWIND_SP])
		return STEP_STUCK;

	/* The call has overwritten the caller's own link register. */
	caller.known &= ~(1ULL << UNWIND_LR);
	*pc &= ADDRESS_MASK;
	*frame = caller;
	return *pc ? STEP_MADE : STEP_OUTERMOST;
}

static enum step frame_leave_signal(struct frame *frame, const struct unwind_sample *sample)
{
	uint64_t saved = frame->regs[UNWIND_SP] + SIGNAL_REGS_AT;

	for (size_t i = 0; i < UNWIND_NR_REGS; i++) {
		if (!stack_read(sample, saved + i * sizeof(uint64_t), &frame->regs[i]))
			return STEP_STUCK;
	}
	frame->known = ALL_KNOWN;
	frame->is_interrupted = true;
	return STEP_MADE;
}

static enum step unwind_step(struct unwind *unwind, const struct unwind_sample *sample,
			     struct frame *frame)
{
	/* A call may end its function, so the return address may lie in the next. */
	uint64_t back = frame->is_interrupted ? 0 : 1, offset = 0;
	struct elf_file *file;
	struct cfi *cfi;

	file = sample->find_file(sample->context, frame->regs[UNWIND_PC] - back, &offset);
	cfi = file && elf_file_info(file)->is_64bit ? unwind_cfi(unwind, file) : NULL;
	if (!cfi)
		return STEP_STUCK;
	if (cfi_is_sigreturn(cfi, offset + back))
		return frame_leave_signal(frame, sample);
	return frame_leave_call(frame, sample, cfi_find(cfi, offset));
}

size_t unwind_stack(struct unwind *unwind, const struct unwind_sample *sample, uint64_t *frames,
		    size_t max, bool *is_cut)
{
	struct frame frame = { .known = ALL_KNOWN, .is_interrupted = true };
	enum step step = STEP_MADE;
	size_t count = 0;

	memcpy(frame.regs, sample->regs, sizeof(frame.regs));
	while (step == STEP_MADE && count < max) {
		frames[count++] = frame.regs[UNWIND_PC];
		step = unwind_step(unwind, sample, &frame);
	}
	*is_cut = step != STEP_OUTERMOST;
	return count;
}

#else

struct error *unwind_new(struct unwind **unwind)
{
	*unwind = NULL;
	return error_fix(error_new("this build cannot unwind copied stacks"),
			 "copy the recording to a PC, and use a pmuread built with libdw");
}

void unwind_free(struct unwind *unwind)
{
	(void)unwind;
}

size_t unwind_stack(struct unwind *unwind, const struct unwind_sample *sample, uint64_t *frames,
		    size_t max, bool *is_cut)
{
	(void)unwind, (void)sample, (void)frames, (void)max;
	*is_cut = true;
	return 0;
}

#endif
