/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined calls, from DWARF. Needs a build with libdw. */
#ifndef SYMBOLS_DWARF_LINES_H
#define SYMBOLS_DWARF_LINES_H

#include "symbols/elf_file.h"

#define LINES_MAX_FRAMES	64

struct lines;

/* The strings last as long as the struct lines. */
struct lines_frame {
	const char *function;	/* mangled; NULL if unknown */
	const char *file;	/* NULL if unknown */
	const char *directory;	/* what @file is relative to, or NULL */
	unsigned int line;	/* 0 if unknown */
};

/* Fails if @file has no DWARF, or this build no libdw. @file must outlive @lines. */
struct error *lines_open(const struct elf_file *file, struct lines **lines);

/* Accepts NULL. */
void lines_close(struct lines *lines);

/*
 * Fills in up to @max frames, and returns how many: the line at @offset, then
 * each call that was inlined to put it there, out to the real function. For a
 * return address, pass one less.
 */
size_t lines_lookup(struct lines *lines, uint64_t offset, struct lines_frame *frames, size_t max);

/* For module_file.c: the lines of DWARF that the caller has opened and keeps, by its addresses. */
struct Dwarf;
struct lines *lines_of_dwarf(struct Dwarf *dwarf);
size_t lines_at(struct lines *lines, uint64_t address, struct lines_frame *frames, size_t max);

#endif
