/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel names and source lines from a vmlinux. */
#ifndef SYMBOLS_VMLINUX_H
#define SYMBOLS_VMLINUX_H

#include "symbols/elf_file.h"

/*
 * Gives an indexed file whose offsets are run-time addresses, for
 * elf_file_lookup(), elf_file_address() and lines_open(). @build_id is the
 * recorded kernel's, and is checked unless it is NULL or empty. @anchor is the
 * recorded address of schedule(), or 0 if the kernel is where it was linked.
 */
struct error *vmlinux_open(const char *path, const struct elf_build_id *build_id, uint64_t anchor,
			   struct elf_file **file);

#endif
