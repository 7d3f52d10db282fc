/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel module's .ko file. The kernel lays its sections out as it likes, so its code is
 * found by the function's name. Needs a build with libdw.
 */
#ifndef SYMBOLS_DWARF_MODULE_FILE_H
#define SYMBOLS_DWARF_MODULE_FILE_H

#include "symbols/dwarf/lines.h"
#include "symbols/objdump.h"
#include "symbols/symtab.h"

struct module_file;

/*
 * Searches all below @folders, which end with NULL, for the module @name with @build_id. Sets
 * @file, or leaves it NULL; an error then says why a file of that name was refused.
 */
struct error *module_file_find(const char *const *folders, const char *name,
			       const struct elf_build_id *build_id, struct module_file **file);

/* Accepts NULL. */
void module_file_close(struct module_file *file);

/* Where @function, as the kernel listed it, is in the file. False if that cannot be told. */
bool module_file_code(struct module_file *file, const struct symbol *function,
		      struct objdump_code *code);

/* Fails if the file has no DWARF. */
struct error *module_file_check_lines(const struct module_file *file);

/* As lines_lookup(), for the kernel's @address in @function. */
size_t module_file_lines(struct module_file *file, const struct symbol *function, uint64_t address,
			 struct lines_frame *frames, size_t max);

#endif
