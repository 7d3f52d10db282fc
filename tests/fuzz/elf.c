// SPDX-License-Identifier: GPL-2.0
/* An ELF file is refused, or names the same ranges with an index and without, and unwinds. */
#include <stdlib.h>
#include <string.h>

#include "support/fuzz.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/unwind_arm.h"
#include "symbols/go_table.h"

#define MAX_RANGES	64
#define MAX_FRAMES	8
#define STACK_WORDS	32

static struct elf_file *file_find(void *file, uint64_t address, uint64_t *offset)
{
	*offset = address;
	return address < UINT64_MAX ? file : NULL;
}

static void file_unwind(struct elf_file *file, struct unwind *unwind, uint64_t offset)
{
	uint64_t regs[UNWIND_NR_REGS], stack[STACK_WORDS], frames[MAX_FRAMES];
	struct unwind_sample sample = { regs, stack, sizeof(stack), file_find, file };
	bool is_cut;

	for (size_t i = 0; i < STACK_WORDS; i++)
		stack[i] = offset + 4 * i;
	for (size_t i = 0; i < UNWIND_NR_REGS; i++)
		regs[i] = offset + 8;
	regs[UNWIND_PC] = offset;
	assert(unwind_stack(unwind, &sample, frames, MAX_FRAMES, &is_cut) <= MAX_FRAMES);
}

static void file_unwind_arm(struct elf_file *file, struct unwind_arm *unwind, uint32_t pc)
{
	uint64_t regs[UNWIND_ARM_NR_REGS], frames[MAX_FRAMES];
	uint32_t stack[STACK_WORDS];
	struct unwind_sample sample = { regs, stack, sizeof(stack), file_find, file };
	bool is_cut;

	for (size_t i = 0; i < STACK_WORDS; i++)
		stack[i] = pc + 2 * i;
	for (size_t i = 0; i < UNWIND_ARM_NR_REGS; i++)
		regs[i] = pc + 8;
	regs[UNWIND_ARM_NR_REGS - 1] = pc;
	assert(unwind_arm_stack(unwind, &sample, frames, MAX_FRAMES, &is_cut) <= MAX_FRAMES);
}

static void file_walk(struct elf_file *plain, struct elf_file *indexed)
{
	struct lines_frame frames[MAX_FRAMES];
	struct unwind_arm *unwind_arm = unwind_arm_new();
	struct unwind *unwind = NULL;
	struct lines *lines = NULL;
	struct elf_range a = {}, b;
	char path[ELF_MAX_NAME];

	error_free(unwind_new(&unwind));
	error_free(lines_open(indexed, &lines));
	for (size_t i = 0; i < MAX_RANGES && a.end < UINT64_MAX; i++) {
		uint64_t offset = a.end;

		elf_file_lookup(plain, offset, &a);
		assert(a.start == offset && a.end > offset);
		elf_file_lookup(indexed, a.end - 1, &b);
		assert(b.start == a.start && b.end == a.end && !strcmp(b.name ?: "", a.name ?: ""));
		free(demangle_name(a.name ?: "", DEMANGLE_PARAMETERS));
		if (unwind)
			file_unwind(indexed, unwind, offset + (a.end - offset) / 8 * 4);
		file_unwind_arm(indexed, unwind_arm, offset + (a.end - offset) / 8 * 4 + i % 2);
		go_table_line(plain, offset, path);
		if (lines)
			lines_lookup(lines, offset, frames, MAX_FRAMES);
	}
	lines_close(lines);
	unwind_free(unwind);
	unwind_arm_free(unwind_arm);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *plain = NULL, *indexed = NULL;
	struct error *err = elf_file_open_memory(data, size, "input", &plain) ?:
			    elf_file_open_memory(data, size, "input", &indexed);

	if (!err) {
		elf_file_index(indexed);
		file_walk(plain, indexed);
	}
	elf_file_close(plain);
	elf_file_close(indexed);
	error_free(err);
	return 0;
}
