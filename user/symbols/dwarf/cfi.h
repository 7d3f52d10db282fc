/* SPDX-License-Identifier: GPL-2.0 */
/* One ARM or arm64 file's call frame information, as plain rules. Private to symbols/. */
#ifndef SYMBOLS_DWARF_CFI_H
#define SYMBOLS_DWARF_CFI_H

#include "symbols/dwarf/unwind.h"

/* Where the caller's value of a register is. */
enum cfi_place {
	CFI_SAME,
	CFI_UNKNOWN,
	CFI_ON_STACK,		/* at the CFA plus the operand */
	CFI_IN_REGISTER,	/* the one that the operand numbers */
};

enum cfi_kind {
	CFI_NONE,		/* no rule, or one that needs more than a sample holds */
	CFI_CALL,
	CFI_OUTERMOST,
};

/* The canonical frame address (CFA) is the caller's sp. */
struct cfi_rule {
	enum cfi_kind kind;
	uint8_t return_register;
	uint8_t cfa_register;
	int64_t cfa_offset;
	uint8_t place[UNWIND_SP];	/* enum cfi_place */
	int32_t operand[UNWIND_SP];
};

struct cfi;

struct cfi *cfi_new(struct elf_file *file);
void cfi_free(struct cfi *cfi);

/* The rule for the instruction at @offset. It lasts as long as @cfi. */
const struct cfi_rule *cfi_find(struct cfi *cfi, uint64_t offset);

/* Whether @offset is the start of the code that returns from a signal handler. */
bool cfi_is_sigreturn(struct cfi *cfi, uint64_t offset);

#endif
