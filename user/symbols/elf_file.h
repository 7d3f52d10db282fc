/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the code in one program or library.
 *
 * Positions are offsets in the mapped file: address - map start + map offset.
 * Until it is indexed, an open file holds a descriptor and about a kilobyte,
 * and each lookup reads through its symbol tables. Nothing is mapped, so a file
 * that is damaged, or cut while open, only loses names.
 */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define ELF_MAX_BUILD_ID	64
#define ELF_MAX_SEGMENTS	16
#define ELF_MAX_NAME		4096	/* with its NUL; a longer name is cut */

struct elf_file;

struct elf_build_id {
	uint8_t size;			/* 0: there is none */
	uint8_t bytes[ELF_MAX_BUILD_ID];
};

/* An executable PT_LOAD. */
struct elf_segment {
	uint64_t offset;
	uint64_t vaddr;
	uint64_t size;
};

/* What a recording keeps of a file, to find it or its debug file again. */
struct elf_info {
	struct elf_build_id build_id;
	const char *debug_link;		/* a file name, or NULL */
	uint32_t debug_link_crc;
	uint64_t file_size;
	uint16_t machine;		/* EM_* */
	bool is_64bit;
	size_t nr_segments;
	struct elf_segment segments[ELF_MAX_SEGMENTS];
};

/* The ranges of a file never overlap, and @end is not part of one. */
struct elf_range {
	uint64_t start, end;
	const char *name;		/* mangled, without a version; or NULL */
	bool is_function;		/* else a gap, which may hold several */
};

/* Takes over @fd, even on failure. @name is for error messages. */
struct error *elf_file_open_fd(int fd, const char *name, struct elf_file **file);

/* Opens regular files only. The error's code is ENOENT if nothing is there. */
struct error *elf_file_open_path(const char *path, struct elf_file **file);

/* Copies @data. */
struct error *elf_file_open_memory(const void *data, size_t size, const char *name,
				   struct elf_file **file);

/* Accepts NULL. */
void elf_file_close(struct elf_file *file);

/* Both last as long as @file. */
const char *elf_file_name(const struct elf_file *file);
const struct elf_info *elf_file_info(const struct elf_file *file);

/*
 * Gives the range that holds @offset, which is below UINT64_MAX. It has a name
 * only if a symbol covers it. The name lasts until the next lookup in @file or,
 * once @file is indexed, until it is closed.
 */
void elf_file_lookup(struct elf_file *file, uint64_t offset, struct elf_range *range);

/*
 * Trades memory, some 60 bytes a symbol, for fast lookups with the same
 * results. Call it after the two functions below.
 */
void elf_file_index(struct elf_file *file);

/*
 * A step towards that, at little more than the price of a lookup: holds in memory the
 * functions near @offset. Returns the bytes that this adds, some 40 KiB at most.
 */
size_t elf_file_list(struct elf_file *file, uint64_t offset);

/* Adds the symbols and DWARF of a separate debug file, and takes it over. */
void elf_file_attach_debug(struct elf_file *file, struct elf_file *debug);

/* Lets a debug file stand in for the mapped file, which had these segments. */
void elf_file_set_segments(struct elf_file *file, const struct elf_segment *segments,
			   size_t count);

/* Gives the link-time address, as objdump shows it; false outside the code. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *vaddr);

#define ELF_BUILD_ID_TEXT	(2 * ELF_MAX_BUILD_ID + 1)

/* Writes @id in hex, or "none", and returns @text. */
char *elf_build_id_format(const struct elf_build_id *id, char text[ELF_BUILD_ID_TEXT]);
bool elf_build_id_equal(const struct elf_build_id *a, const struct elf_build_id *b);

#endif
