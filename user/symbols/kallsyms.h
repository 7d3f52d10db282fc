/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel names from a saved /proc/kallsyms or a System.map. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include <stdio.h>

#include "symbols/elf_file.h"

struct kallsyms;

/*
 * @anchor is the recorded address of schedule(), or 0 to take the file's
 * addresses as they are. If the kernel has moved, the file is from another boot
 * and its modules are left out. Text above and below the list is ignored; text
 * inside it is an error, since a lost line would give its code to a neighbour.
 */
struct error *kallsyms_open(const char *path, uint64_t anchor, struct kallsyms **table);

/* The same from @stream, which stays open. @name is for error messages. */
struct error *kallsyms_read(FILE *stream, const char *name, uint64_t anchor,
			    struct kallsyms **table);

/* Accepts NULL. */
void kallsyms_close(struct kallsyms *table);

/*
 * As elf_file_lookup(), in run-time addresses. @module is NULL for the kernel
 * proper, and where there is no name. The strings last as long as @table.
 */
void kallsyms_lookup(const struct kallsyms *table, uint64_t address, struct elf_range *range,
		     const char **module);

#endif
