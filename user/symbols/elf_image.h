/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of one ELF file, and where its tables lie. Private to symbols/.
 *
 * libelf reads the headers. The big tables go through a cursor instead, since
 * libelf would load each of them whole and keep it.
 */
#ifndef SYMBOLS_ELF_IMAGE_H
#define SYMBOLS_ELF_IMAGE_H

#include <endian.h>
#include <gelf.h>
#include <string.h>

#include "base/array.h"
#include "base/order.h"
#include "symbols/elf_file.h"

/* Entries of a table past this many are ignored. */
#define ELF_MAX_ENTRIES		(1U << 21)

/* A run of bytes in the file. */
struct elf_extent {
	uint64_t offset, size;
};

struct elf_symtab {
	struct elf_extent symbols, strings;
};

struct elf_code_section {
	size_t index;
	uint64_t end;
};

struct elf_image {
	char *name;
	int fd;				/* -1 if the bytes are in @memory */
	char *memory;
	struct elf_info info;
	bool is_big_endian;
	bool is_debug_only;		/* its segments describe another file */
	bool has_dwarf;
	ARRAY(struct elf_segment) loads;
	ARRAY(struct elf_code_section) code;	/* by index; none without headers */
	struct elf_symtab symtab, dynsym;
	struct elf_segment text, plt, iplt, eh_frame_hdr, exidx;
	uint64_t entry;
	struct elf_extent plt_relocs, other_relocs, minidebug, go_table;
	bool has_addends;		/* of the relocations */
};

/* Takes over @fd, or else the @size bytes of @memory, even on failure. */
struct error *elf_image_open(int fd, void *memory, size_t size, const char *name,
			     struct elf_image **image);
void elf_image_close(struct elf_image *image);

/* A new libelf handle, for the caller to end; or NULL. */
Elf *elf_image_begin(const struct elf_image *image);

/* Returns how many bytes there were. */
size_t elf_image_read(const struct elf_image *image, uint64_t offset, void *to, size_t size);

/* Reads a number of @size bytes, at most 8; 0 if it is not in the file. */
uint64_t elf_image_read_number(const struct elf_image *image, uint64_t offset, size_t size);

/* Reads string @index of @table, cut to fit; it is empty if it is not there. */
void elf_image_read_string(const struct elf_image *image, struct elf_extent table,
			   uint64_t index, char *to, size_t size);

/* The bytes from @vaddr to the end of its segment; none if it is not loaded. */
struct elf_extent elf_image_extent_at(const struct elf_image *image, uint64_t vaddr);

static inline uint64_t elf_image_number(const struct elf_image *image, const uint8_t *bytes,
					size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	return image->is_big_endian ? be64toh(value) >> (64 - 8 * size) : le64toh(value);
}

/* The size of an Elf32_@type or Elf64_@type, and one field of it at @bytes. */
#define ELF_SIZE(image, type) ((image)->info.is_64bit ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

#define ELF_FIELD_OF(image, bytes, type, field) \
	elf_image_number(image, (bytes) + offsetof(type, field), sizeof(((type *)0)->field))

#define ELF_FIELD(image, bytes, type, field)						\
	((image)->info.is_64bit ? ELF_FIELD_OF(image, bytes, Elf64_##type, field) :	\
				  ELF_FIELD_OF(image, bytes, Elf32_##type, field))

/* Steps through a table, a bufferful at a time. */
struct elf_cursor {
	const struct elf_image *image;
	struct elf_extent rest;
	size_t entry_size, used, filled;
	uint8_t buffer[12288];		/* a multiple of every entry size */
};

void elf_cursor_start(struct elf_cursor *cursor, const struct elf_image *image,
		      struct elf_extent table, size_t entry_size);

/* Puts the next entries in the buffer; false if there are none. */
bool elf_cursor_fill(struct elf_cursor *cursor);

/* The next entry's bytes; NULL at the end of the table or of the file. */
const uint8_t *elf_cursor_next(struct elf_cursor *cursor);

/* @start + @size, without wrapping. */
static inline uint64_t elf_end_of(uint64_t start, uint64_t size)
{
	return start + min_u64(size, UINT64_MAX - start);
}

/* elf_headers.c: fills in @image. */
struct error *elf_headers_read(struct elf_image *image);

/* elf_dynamic.c: finds the tables that no section header has named. */
void elf_dynamic_read(struct elf_image *image, struct elf_extent dynamic);

/* minidebug.c: the ELF file packed in .gnu_debugdata, or NULL. */
struct elf_image *minidebug_open(const struct elf_image *image);

/* elf_file.c: the mapped file first, then its debug files; NULL past the last. */
const struct elf_image *elf_file_image(const struct elf_file *file, size_t index);

#endif
