/* SPDX-License-Identifier: GPL-2.0 */
/* A file's symbols in order, so that a search sees only a few. Private to symbols/. */
#ifndef SYMBOLS_ELF_INDEX_H
#define SYMBOLS_ELF_INDEX_H

#include "symbols/elf_symbol.h"

struct elf_index;

struct elf_index *elf_index_new(const struct elf_file *file);
void elf_index_free(struct elf_index *index);

/* Sets @range between the nearest starts or ends of sized symbols around @address. */
void elf_index_narrow(const struct elf_index *index, uint64_t address, struct elf_range *range);

/* Visits the innermost sized symbol that covers @address, and its aliases. */
void elf_index_visit_sized(const struct elf_index *index, uint64_t address,
			   elf_symbol_visitor *visit, void *context);

/* Visits the last label at or before @address, its aliases, and the next label. */
void elf_index_visit_labels(const struct elf_index *index, uint64_t address,
			    elf_symbol_visitor *visit, void *context);

#endif
