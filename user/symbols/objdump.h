/* SPDX-License-Identifier: GPL-2.0 */
/* A function's instructions, from whichever objdump on this machine knows its processor. */
#ifndef SYMBOLS_OBJDUMP_H
#define SYMBOLS_OBJDUMP_H

#include "base/array.h"
#include "symbols/elf_file.h"

struct disassembly {
	ARRAY(struct instruction { uint64_t address; char *text; }) instructions;
};

struct objdump_code {
	const char *path;
	const char *section;	/* of a file that is not linked; else NULL */
	uint16_t machine;	/* EM_* */
	uint64_t start, end;	/* link-time addresses, or offsets in @section */
};

/* @program, if not NULL, is the only objdump tried. No shell is involved. */
struct error *objdump_read(const char *program, const struct objdump_code *code,
			   struct disassembly *disassembly);

void disassembly_free(struct disassembly *disassembly);

#endif
