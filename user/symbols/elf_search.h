/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which symbol, if any, owns a link-time address. Private to symbols/. */
#ifndef SYMBOLS_ELF_SEARCH_H
#define SYMBOLS_ELF_SEARCH_H

#include "symbols/elf_index.h"

/*
 * Uses @index unless it is NULL. @range is in link-time addresses, and its name
 * is for the caller to free.
 */
void elf_search(const struct elf_file *file, const struct elf_index *index, uint64_t address,
		struct elf_range *range);

#endif
