/* SPDX-License-Identifier: GPL-2.0 */
/* A function's instructions, from whichever objdump on this machine knows its processor. */
#ifndef SYMBOLS_OBJDUMP_H
#define SYMBOLS_OBJDUMP_H

#include "base/array.h"
#include "symbols/elf_file.h"

struct disassembly {
	ARRAY(struct instruction { uint64_t address; char *text; }) instructions;
};

/*
 * @start and @end are link-time addresses. @program, if not NULL, is the only
 * objdump tried. No shell is involved.
 */
struct error *objdump_read(const char *program, const struct elf_file *file, uint64_t start,
			   uint64_t end, struct disassembly *disassembly);

void disassembly_free(struct disassembly *disassembly);

#endif
