/* SPDX-License-Identifier: GPL-2.0 */
/* The code symbols and PLT stubs of a file, at link-time addresses. Private to symbols/. */
#ifndef SYMBOLS_ELF_SYMBOL_H
#define SYMBOLS_ELF_SYMBOL_H

#include "symbols/elf_image.h"

enum elf_origin {
	ELF_FROM_SYMTAB,
	ELF_FROM_DYNSYM,
	ELF_FROM_PLT,
};

struct elf_symbol {
	uint64_t start;
	uint64_t end;		/* of a label: the end of its section */
	uint64_t name;		/* in the string table; of a stub: its GOT slot */
	uint8_t image;		/* for elf_file_image() */
	uint8_t origin;		/* enum elf_origin */
	uint8_t info;		/* st_info */
	bool is_label;		/* it states no size */
};

typedef void elf_symbol_visitor(const struct elf_symbol *symbol, void *context);

/* Visits every symbol and stub, always in the same order. */
void elf_symbol_for_each(const struct elf_file *file, elf_symbol_visitor *visit, void *context);

/* The same, but it may leave out those that do not touch @near, which @visit may narrow. */
void elf_symbol_visit_near(const struct elf_file *file, const struct elf_range *near,
			   elf_symbol_visitor *visit, void *context);

/* Reads the name of a symbol other than a stub, with any version. */
void elf_symbol_read_name(const struct elf_file *file, const struct elf_symbol *symbol,
			  char *name, size_t size);

/* Whether a label is a mapping symbol or the like, which names no code. */
bool elf_symbol_is_marker(const struct elf_file *file, const struct elf_symbol *label);

#define ELF_MAX_ALIASES		32

/* Symbols that start at one address. */
struct elf_aliases {
	size_t count;
	struct elf_symbol items[ELF_MAX_ALIASES];
};

/* Keeps @symbol unless those held start later; drops them if they start earlier. */
void elf_aliases_add(struct elf_aliases *aliases, const struct elf_symbol *symbol);

/* The one that perf would print, or NULL if there are none. */
const struct elf_symbol *elf_aliases_choose(const struct elf_aliases *aliases,
					    const struct elf_file *file);

#endif
