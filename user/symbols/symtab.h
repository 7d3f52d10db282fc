/* SPDX-License-Identifier: GPL-2.0 */
/* A table of address ranges that never overlap: the symbols embedded in a recording. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* The text is the caller's, and must outlast the table. */
struct symbol {
	uint64_t start, size;
	const char *name;	/* mangled; NULL for a function that has none */
	const char *module;	/* of a kernel module; else NULL */
	bool is_gap;		/* no function is known here */
	bool is_frameless;	/* it makes calls, and no frame record */
};

/* All zeroes is an empty table. */
struct symtab {
	ARRAY(struct symbol) symbols;
};

/* Replaces whatever @symbol overlaps. An empty or wrapping range is ignored. */
void symtab_add(struct symtab *symtab, const struct symbol *symbol);

/* NULL if nothing covers @address. The result lasts until the next addition. */
const struct symbol *symtab_find(const struct symtab *symtab, uint64_t address);

bool symtab_overlaps(const struct symtab *symtab, uint64_t start, uint64_t size);

void symtab_free(struct symtab *symtab);

#endif
