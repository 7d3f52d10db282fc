// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_index.h"

#include "base/mem.h"

/* Positions count from 1, so that 0 is "none". */
struct entry {
	struct elf_symbol symbol;
	uint32_t outer;		/* the position of the last entry before that ends later */
};

struct elf_index {
	const struct elf_file *file;
	ARRAY(struct entry) sized, labels;
	ARRAY(uint64_t) edges;
};

static void elf_index_add(const struct elf_symbol *symbol, void *context)
{
	struct elf_index *index = context;
	struct entry entry = { .symbol = *symbol };

	if (!symbol->is_label) {
		*array_push(&index->sized) = entry;
		*array_push(&index->edges) = symbol->start;
		*array_push(&index->edges) = symbol->end;
	} else if (!elf_symbol_is_marker(index->file, symbol)) {
		*array_push(&index->labels) = entry;
	}
}

/* Each item begins with its own address. */
static uint64_t item_address(const void *items, size_t index, size_t size)
{
	return *(const uint64_t *)((const char *)items + index * size);
}

/* Copies the items to @to in the order of one byte of their addresses, and else as they were. */
static void items_spread(const char *from, char *to, size_t count, size_t size, unsigned int shift)
{
	size_t places[UINT8_MAX + 2] = {};

	for (size_t i = 0; i < count; i++)
		places[(uint8_t)(item_address(from, i, size) >> shift) + 1]++;
	for (size_t i = 1; i <= UINT8_MAX; i++)
		places[i] += places[i - 1];
	for (size_t i = 0; i < count; i++)
		memcpy(to + size * places[(uint8_t)(item_address(from, i, size) >> shift)]++,
		       from + size * i, size);
}

/*
 * Aliases keep the order of the file, which settles ties between them. The rings fill
 * meanwhile, and musl's qsort() would take half a second over a library like Node's.
 */
static void items_sort(char *items, size_t count, size_t size)
{
	char *other = mem_resize(NULL, count + 1, size);
	uint64_t differing = 0;

	for (size_t i = 1; i < count; i++)
		differing |= item_address(items, i, size) ^ item_address(items, 0, size);
	for (unsigned int shift = 0; shift < 64 && differing >> shift; shift += 16) {
		items_spread(items, other, count, size, shift);
		items_spread(other, items, count, size, shift + 8);
	}
	free(other);
}

#define sort_by_address(array) \
	items_sort((char *)(array)->items, (array)->count, sizeof(*(array)->items))

/* The position of the last entry, up to @position, that ends past @address. */
static size_t entries_find_outer(const struct entry *entries, size_t position, uint64_t address)
{
	while (position && entries[position - 1].symbol.end <= address)
		position = entries[position - 1].outer;
	return position;
}

struct elf_index *elf_index_new(const struct elf_file *file)
{
	struct elf_index *index = mem_zalloc(sizeof(*index));
	struct entry *sized;

	index->file = file;
	elf_symbol_for_each(file, elf_index_add, index);
	sort_by_address(&index->sized);
	sort_by_address(&index->labels);
	sort_by_address(&index->edges);
	sized = index->sized.items;
	for (size_t i = 0; i < index->sized.count; i++)
		sized[i].outer = entries_find_outer(sized, i, sized[i].symbol.end);
	return index;
}

void elf_index_free(struct elf_index *index)
{
	if (!index)
		return;
	array_free(&index->sized);
	array_free(&index->labels);
	array_free(&index->edges);
	free(index);
}

/* Counts the items at or before @address. */
static size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (item_address(items, middle, size) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#define position_of(array, address) \
	count_up_to((array)->items, (array)->count, sizeof(*(array)->items), address)

void elf_index_narrow(const struct elf_index *index, uint64_t address, struct elf_range *range)
{
	size_t position = position_of(&index->edges, address);

	range->start = position ? index->edges.items[position - 1] : 0;
	range->end = position < index->edges.count ? index->edges.items[position] : UINT64_MAX;
}

/* Visits the entries, up to @position, that start where that one does. */
static void entries_visit_aliases(const struct entry *entries, size_t position,
				  elf_symbol_visitor *visit, void *context)
{
	size_t first = position;

	while (first && entries[first - 1].symbol.start == entries[position - 1].symbol.start)
		first--;
	for (size_t i = first; i < position; i++)
		visit(&entries[i].symbol, context);
}

void elf_index_visit_sized(const struct elf_index *index, uint64_t address,
			   elf_symbol_visitor *visit, void *context)
{
	size_t position = position_of(&index->sized, address);

	position = entries_find_outer(index->sized.items, position, address);
	entries_visit_aliases(index->sized.items, position, visit, context);
}

void elf_index_visit_labels(const struct elf_index *index, uint64_t address,
			    elf_symbol_visitor *visit, void *context)
{
	size_t position = position_of(&index->labels, address);

	entries_visit_aliases(index->labels.items, position, visit, context);
	if (position < index->labels.count)
		visit(&index->labels.items[position].symbol, context);
}
