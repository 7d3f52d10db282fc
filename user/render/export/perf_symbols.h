/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf takes names only from ELF files. So each object that samples hit gets a
 * stand-in: a file of the same name that holds those symbols, and no code.
 */
#ifndef RENDER_EXPORT_PERF_SYMBOLS_H
#define RENDER_EXPORT_PERF_SYMBOLS_H

#include "base/error.h"
#include "model/resolve.h"

struct stand_in {
	const struct dso *dso;
	char *path;
	struct dict symbols;
	uint64_t start, end;	/* of the positions hit */
	uint64_t base;		/* in the kernel: the address at which perf is told it starts */
};

struct stand_ins {
	char *folder;
	struct dict all;	/* of struct stand_in */
};

/* Makes the folder "@path.symbols". Free them even after a failure. */
struct error *stand_ins_init(struct stand_ins *stand_ins, const char *path);
void stand_ins_free(struct stand_ins *stand_ins);

/* Notes the symbol, and returns its object. */
struct stand_in *stand_ins_add(struct stand_ins *stand_ins, const struct location *location);

/* Sets each @base. A module moves if its addresses were also those of other code. */
void stand_ins_place(struct stand_ins *stand_ins);

struct error *stand_ins_write(const struct stand_ins *stand_ins);

#endif
