/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libdw takes memory for the highest register that call frame information names,
 * and again for each state that it remembers, so a few damaged bytes can cost
 * gigabytes. These say whether a file's tables are safe to give it.
 * Private to symbols/.
 */
#ifndef SYMBOLS_DWARF_CFI_VET_H
#define SYMBOLS_DWARF_CFI_VET_H

#include <libelf.h>
#include <stdbool.h>

bool cfi_vet_eh_frame(Elf *elf);

/* Call it after dwarf_begin_elf(), which unpacks compressed sections. */
bool cfi_vet_debug_frame(Elf *elf);

#endif
