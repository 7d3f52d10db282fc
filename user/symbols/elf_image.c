// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_image.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

static struct error *elf_image_measure(struct elf_image *image)
{
	struct stat status;

	if (fstat(image->fd, &status))
		return error_errno(errno, "cannot read %s", image->name);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", image->name);
	image->info.file_size = status.st_size;
	return NULL;
}

struct error *elf_image_open(int fd, void *memory, size_t size, const char *name,
			     struct elf_image **image)
{
	struct elf_image *opened = mem_zalloc(sizeof(*opened));
	struct error *err;

	opened->name = mem_strdup(name);
	opened->fd = fd;
	opened->memory = memory;
	opened->info.file_size = size;
	err = memory ? NULL : elf_image_measure(opened);
	if (!err)
		err = elf_headers_read(opened);
	if (err)
		elf_image_close(opened);
	*image = err ? NULL : opened;
	return err;
}

void elf_image_close(struct elf_image *image)
{
	if (image->fd >= 0)
		close(image->fd);
	array_free(&image->loads);
	array_free(&image->code);
	free((char *)image->info.debug_link);
	free(image->memory);
	free(image->name);
	free(image);
}

Elf *elf_image_begin(const struct elf_image *image)
{
	elf_version(EV_CURRENT);
	if (image->memory)
		return elf_memory(image->memory, image->info.file_size);
	return elf_begin(image->fd, ELF_C_READ, NULL);
}

size_t elf_image_read(const struct elf_image *image, uint64_t offset, void *to, size_t size)
{
	ssize_t got;

	if (offset >= image->info.file_size)
		return 0;
	size = min_u64(size, image->info.file_size - offset);
	if (image->memory) {
		memcpy(to, image->memory + offset, size);
		return size;
	}
	do {
		got = pread(image->fd, to, size, (off_t)offset);
	} while (got < 0 && errno == EINTR);
	return got < 0 ? 0 : got;
}

uint64_t elf_image_read_number(const struct elf_image *image, uint64_t offset, size_t size)
{
	uint8_t bytes[sizeof(uint64_t)];

	if (elf_image_read(image, offset, bytes, size) != size)
		return 0;
	return elf_image_number(image, bytes, size);
}

void elf_image_read_string(const struct elf_image *image, struct elf_extent table,
			   uint64_t index, char *to, size_t size)
{
	size_t got = 0;

	if (index < table.size)
		got = elf_image_read(image, elf_end_of(table.offset, index), to,
				     min_u64(size - 1, table.size - index));
	/* The start of a name whose end is lost may be the name of something else. */
	if (got < size - 1 && !memchr(to, '\0', got))
		got = 0;
	to[got] = '\0';
}

struct elf_extent elf_image_extent_at(const struct elf_image *image, uint64_t vaddr)
{
	for (size_t i = 0; i < image->loads.count; i++) {
		const struct elf_segment *load = &image->loads.items[i];
		uint64_t into = vaddr - load->vaddr;

		if (into < load->size)
			return (struct elf_extent){ load->offset + into, load->size - into };
	}
	return (struct elf_extent){ 0 };
}

void elf_cursor_start(struct elf_cursor *cursor, const struct elf_image *image,
		      struct elf_extent table, size_t entry_size)
{
	cursor->image = image;
	cursor->rest.offset = table.offset;
	cursor->rest.size = min_u64(table.size, (uint64_t)ELF_MAX_ENTRIES * entry_size);
	cursor->entry_size = entry_size;
	cursor->used = 0;
	cursor->filled = 0;
}

bool elf_cursor_fill(struct elf_cursor *cursor)
{
	size_t got = elf_image_read(cursor->image, cursor->rest.offset, cursor->buffer,
				    min_u64(cursor->rest.size, sizeof(cursor->buffer)));

	cursor->used = 0;
	cursor->filled = got - got % cursor->entry_size;
	cursor->rest.offset += cursor->filled;
	cursor->rest.size -= cursor->filled;
	return cursor->filled;
}

const uint8_t *elf_cursor_next(struct elf_cursor *cursor)
{
	if (cursor->used == cursor->filled && !elf_cursor_fill(cursor))
		return NULL;
	cursor->used += cursor->entry_size;
	return cursor->buffer + cursor->used - cursor->entry_size;
}
