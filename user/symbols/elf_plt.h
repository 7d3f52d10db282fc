/* SPDX-License-Identifier: GPL-2.0 */
/*
 * PLT stubs have no symbols, and their size depends on the linker and on branch
 * protection. Each is found by its instructions, which also give the GOT slot
 * that it jumps through; the slot's relocation gives the name. Private to symbols/.
 */
#ifndef SYMBOLS_ELF_PLT_H
#define SYMBOLS_ELF_PLT_H

#include "symbols/elf_symbol.h"

void elf_plt_for_each(const struct elf_file *file, elf_symbol_visitor *visit, void *context);

/* Reads the name of the function that @stub leads to; empty if it is unknown. */
void elf_plt_read_target(const struct elf_file *file, const struct elf_symbol *stub,
			 char *name, size_t size);

#endif
