/* SPDX-License-Identifier: GPL-2.0 */
/* The files on disk that an elf_file was put together from. */
#ifndef SYMBOLS_ELF_SOURCE_H
#define SYMBOLS_ELF_SOURCE_H

#include "symbols/elf_file.h"

/* It lasts as long as the elf_file. */
struct elf_source {
	const char *name;
	int fd;
	const struct elf_info *info;
};

/* The one with the code first, then its debug files. False past the last. */
bool elf_source_get(const struct elf_file *file, size_t index, struct elf_source *source);

#endif
