/* SPDX-License-Identifier: GPL-2.0 */
/* An object that holds code: a file, the vDSO, the kernel or one of its modules. */
#ifndef MODEL_DSO_H
#define MODEL_DSO_H

#include "symbols/elf_file.h"
#include "symbols/symtab.h"

enum dso_kind {
	DSO_UNKNOWN,
	DSO_USER,
	DSO_KERNEL,
	DSO_MODULE,
};

/* It lasts as long as the model. Its text is interned, and "" when absent. */
struct dso {
	uint64_t id;		/* of a user file, within the recording */
	enum dso_kind kind;
	const char *name;	/* "libc.so.6", "[vdso]", "[kernel.kallsyms]", "[ext4]" */
	const char *path;	/* for a module, its bare name */
	const char *build_id;	/* in hex */
	const char *debug_link;
	uint32_t debug_crc;
	uint32_t flags;		/* APMU_MAP_* */
	uint64_t size, mtime_ns;
	ARRAY(struct elf_segment) segments;
	struct symtab symtab;	/* by file offset; the kernel's by address */
};

#endif
