// SPDX-License-Identifier: GPL-2.0
#include "symbols/vmlinux.h"

#include "symbols/elf_match.h"
#include "symbols/elf_symbol.h"
#include "symbols/kaslr.h"

struct anchor_search {
	const struct elf_file *file;
	uint64_t address;
};

static void anchor_visit(const struct elf_symbol *symbol, void *context)
{
	struct anchor_search *search = context;
	char name[sizeof(KASLR_ANCHOR) + 1];

	if (search->address || GELF_ST_BIND(symbol->info) != STB_GLOBAL)
		return;
	elf_symbol_read_name(search->file, symbol, name, sizeof(name));
	if (strcmp(name, KASLR_ANCHOR) == 0)
		search->address = symbol->start;
}

static struct error *vmlinux_place(struct elf_file *file, uint64_t anchor)
{
	struct anchor_search search = { .file = file };
	struct elf_info info = *elf_file_info(file);
	struct error *err;
	uint64_t shift;

	elf_symbol_for_each(file, anchor_visit, &search);
	err = kaslr_find_shift(elf_file_name(file), search.address, anchor, &shift);
	if (err)
		return err;
	for (size_t i = 0; i < info.nr_segments; i++)
		info.segments[i].offset = info.segments[i].vaddr + shift;
	elf_file_set_segments(file, info.segments, info.nr_segments);
	elf_file_index(file);
	return NULL;
}

struct error *vmlinux_open(const char *path, const struct elf_build_id *build_id, uint64_t anchor,
			   struct elf_file **file)
{
	struct error *err = elf_file_open_path(path, file);

	if (err)
		return error_fix(err, "give the vmlinux at the top of the kernel's build folder");
	if (build_id && build_id->size)
		err = elf_match_build_id(*file, build_id);
	if (!err)
		err = vmlinux_place(*file, anchor);
	if (err) {
		elf_file_close(*file);
		*file = NULL;
	}
	return err;
}
