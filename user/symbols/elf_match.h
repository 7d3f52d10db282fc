/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a file comes from the build that was recorded. Private to symbols/. */
#ifndef SYMBOLS_ELF_MATCH_H
#define SYMBOLS_ELF_MATCH_H

#include "symbols/elf_file.h"

/* Each returns NULL for a match, or an error that names @file and both values. */
struct error *elf_match_build_id(const struct elf_file *file, const struct elf_build_id *recorded);
struct error *elf_match_ids(const char *name, const struct elf_build_id *id,
			    const struct elf_build_id *recorded);
struct error *elf_match_crc(const struct elf_file *file, uint32_t recorded);
struct error *elf_match_size(const struct elf_file *file, uint64_t recorded);

#endif
