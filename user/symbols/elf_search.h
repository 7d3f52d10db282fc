/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which symbol, if any, owns a link-time address. Private to symbols/. */
#ifndef SYMBOLS_ELF_SEARCH_H
#define SYMBOLS_ELF_SEARCH_H

#include "symbols/elf_index.h"

#define ELF_BLOCK_BYTES UINT64_C(32768)

struct elf_block {
	struct elf_range range;
	ARRAY(struct elf_symbol) sized;	/* all that touch it, as they are visited; or none, if too many */
};

/* What spares a search the reading of the file's tables. */
struct elf_aids {
	struct elf_index *index;		/* or NULL */
	ARRAY(struct elf_block) blocks;
};

/* The one that holds @address, or NULL. */
const struct elf_block *elf_aids_block(const struct elf_aids *aids, uint64_t address);

/* @range is in link-time addresses, and its name is for the caller to free. */
void elf_search(const struct elf_file *file, const struct elf_aids *aids, uint64_t address,
		struct elf_range *range);

#endif
