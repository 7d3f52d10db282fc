// SPDX-License-Identifier: GPL-2.0
#include "symbols/symtab.h"

/* The index of the first symbol that ends after @address. */
static size_t symtab_search(const struct symtab *symtab, uint64_t address)
{
	size_t low = 0, high = symtab->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct symbol *symbol = &symtab->symbols.items[middle];

		if (symbol->start + symbol->size <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void symtab_add(struct symtab *symtab, const struct symbol *symbol)
{
	uint64_t end = symbol->start + symbol->size;
	size_t first = symtab_search(symtab, symbol->start), last = first;

	if (end <= symbol->start)
		return;
	while (last < symtab->symbols.count && symtab->symbols.items[last].start < end)
		last++;
	array_remove(&symtab->symbols, first, last - first);
	*array_insert(&symtab->symbols, first) = *symbol;
}

const struct symbol *symtab_find(const struct symtab *symtab, uint64_t address)
{
	size_t i = symtab_search(symtab, address);

	if (i == symtab->symbols.count || symtab->symbols.items[i].start > address)
		return NULL;
	return &symtab->symbols.items[i];
}

bool symtab_overlaps(const struct symtab *symtab, uint64_t start, uint64_t size)
{
	size_t i = symtab_search(symtab, start);

	return i < symtab->symbols.count && symtab->symbols.items[i].start < start + size;
}

void symtab_free(struct symtab *symtab)
{
	array_free(&symtab->symbols);
}
