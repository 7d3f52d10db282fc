/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the full copy, or the debug file, of a file that a recording names. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include "symbols/elf_file.h"

/* All zeroes looks only in this machine's own folders. */
struct locate_options {
	const char *symfs;		/* a copy of the board's root, or NULL */
	const char *const *debug_dirs;
	size_t nr_debug_dirs;
};

/*
 * Sets @file to all that matches of the file that was mapped from @path, or to
 * NULL, which is no error. It takes the mapped file's offsets, and is not yet
 * indexed. A debug file alone cannot name PLT stubs, so where it gives no name
 * the recorded one should stand.
 *
 * An error names the first file that was refused, unless another supplied a
 * .symtab. It is only a warning: @file is valid, and may be set, all the same.
 */
struct error *locate_file(const struct locate_options *options, const char *path,
			  const struct elf_info *recorded, struct elf_file **file);

#endif
