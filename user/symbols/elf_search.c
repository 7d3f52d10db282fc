// SPDX-License-Identifier: GPL-2.0
/*
 * The innermost symbol with a size wins, then Go's table. Failing that, the nearest label
 * does, unless a sized symbol or a function of .eh_frame begins or ends in between.
 * Each of those edges also ends the range, so that ranges never overlap.
 */
#include "symbols/elf_search.h"

#include "base/mem.h"
#include "symbols/eh_frame.h"
#include "symbols/elf_plt.h"
#include "symbols/go_table.h"

#define PLT_SUFFIX		"@plt"
#define INSTRUCTION_BYTES	4

struct search {
	const struct elf_file *file;
	uint64_t address;
	struct elf_range range;
	struct elf_aliases nearest;
};

static void search_cut(struct search *search, uint64_t edge)
{
	if (edge > search->address)
		search->range.end = min_u64(search->range.end, edge);
	else
		search->range.start = max_u64(search->range.start, edge);
}

static void search_visit_sized(const struct elf_symbol *symbol, void *context)
{
	struct search *search = context;

	if (symbol->is_label)
		return;
	search_cut(search, symbol->start);
	search_cut(search, symbol->end);
	if (symbol->start <= search->address && search->address < symbol->end)
		elf_aliases_add(&search->nearest, symbol);
}

static void search_visit_label(const struct elf_symbol *symbol, void *context)
{
	struct search *search = context;

	if (!symbol->is_label || symbol->start < search->range.start ||
	    symbol->start >= search->range.end || elf_symbol_is_marker(search->file, symbol))
		return;
	search_cut(search, symbol->start);
	if (symbol->start <= search->address)
		elf_aliases_add(&search->nearest, symbol);
}

const struct elf_block *elf_aids_block(const struct elf_aids *aids, uint64_t address)
{
	array_for_each(block, &aids->blocks)
		if (block->range.start <= address && address < block->range.end)
			return block;
	return NULL;
}

/* Returns false, and leaves @search as it was, if symbols outside @block may have a say. */
static bool search_block(struct search *search, const struct elf_block *block)
{
	struct elf_range whole = search->range, near = whole;

	if (!block)
		return false;
	array_for_each(symbol, &block->sized) {
		if (symbol->start >= near.end || symbol->end <= near.start)
			continue;
		search_visit_sized(symbol, search);
		near = search->range;
	}
	if (near.start >= block->range.start && near.end <= block->range.end)
		return true;
	search->range = whole;
	search->nearest.count = 0;
	return false;
}

static const struct elf_symbol *search_sized(struct search *search, const struct elf_aids *aids)
{
	if (aids->index) {
		elf_index_narrow(aids->index, search->address, &search->range);
		elf_index_visit_sized(aids->index, search->address, search_visit_sized, search);
	} else if (!search_block(search, elf_aids_block(aids, search->address))) {
		elf_symbol_visit_near(search->file, &search->range, search_visit_sized, search);
	}
	return elf_aliases_choose(&search->nearest, search->file);
}

/* Static functions may follow a label of .dynsym unseen, so it is trusted less far. */
static uint64_t label_end(const struct elf_symbol *label, const struct elf_range *range)
{
	if (label->origin == ELF_FROM_DYNSYM && !range->is_function)
		return elf_end_of(label->start, INSTRUCTION_BYTES);
	return label->end;
}

static const struct elf_symbol *search_labels(struct search *search, const struct elf_index *index)
{
	const struct elf_symbol *label;
	uint64_t end;

	eh_frame_narrow(elf_file_image(search->file, 0), search->address, &search->range);
	if (index)
		elf_index_visit_labels(index, search->address, search_visit_label, search);
	else
		elf_symbol_visit_near(search->file, &search->range, search_visit_label, search);
	label = elf_aliases_choose(&search->nearest, search->file);
	if (!label)
		return NULL;
	end = label_end(label, &search->range);
	search_cut(search, end);
	return search->address < end ? label : NULL;
}

static char *name_read(const struct elf_file *file, const struct elf_symbol *symbol)
{
	bool is_stub = symbol->origin == ELF_FROM_PLT;
	char name[ELF_MAX_NAME];

	if (is_stub)
		elf_plt_read_target(file, symbol, name, sizeof(name) - strlen(PLT_SUFFIX));
	else
		elf_symbol_read_name(file, symbol, name, sizeof(name));
	name[strcspn(name, "@")] = '\0';
	if (!name[0])
		return NULL;
	return is_stub ? mem_printf("%s" PLT_SUFFIX, name) : mem_strdup(name);
}

void elf_search(const struct elf_file *file, const struct elf_aids *aids, uint64_t address,
		struct elf_range *range)
{
	struct search search = { .file = file, .address = address, .range.end = UINT64_MAX };
	const struct elf_symbol *symbol = search_sized(&search, aids);

	if (!symbol && !go_table_narrow(elf_file_image(file, 0), address, &search.range))
		symbol = search_labels(&search, aids->index);
	*range = search.range;
	if (symbol) {
		range->name = name_read(file, symbol);
		range->is_function = true;
	}
}
