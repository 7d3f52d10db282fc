/* SPDX-License-Identifier: GPL-2.0 */
/* A Go program's .gopclntab: the names and lines that its runtime needs, so stripping leaves them. */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/elf_file.h"

struct elf_image;

/* Whether the file has a table that can be read. */
bool go_table_is_in(const struct elf_file *file);

/*
 * Narrows @range, in link-time addresses, to the function that holds @address, and gives
 * it a name for the caller to free. If there is none, it narrows it to what is not Go's.
 */
bool go_table_narrow(const struct elf_image *image, uint64_t address, struct elf_range *range);

/* How far a function has moved the stack pointer, at a link-time address; negative if it is not Go's. */
int32_t go_table_frame_bytes(const struct elf_image *image, uint64_t address);

/* The source line at a file offset, and its file in @path; 0 if it is not known. */
unsigned int go_table_line(const struct elf_file *file, uint64_t offset, char path[ELF_MAX_NAME]);

#endif
