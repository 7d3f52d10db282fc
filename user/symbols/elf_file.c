// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "symbols/elf_search.h"

#define BLOCK_MAX_SYMBOLS 1024

struct elf_file {
	ARRAY(struct elf_image *) images;
	struct elf_aids aids;
	void *known;		/* once indexed: a tree of the ranges given out */
	char *last_name;	/* until then */
};

static struct error *elf_file_open(int fd, void *memory, size_t size, const char *name,
				   struct elf_file **file)
{
	struct elf_image *image;
	struct error *err = elf_image_open(fd, memory, size, name, &image);

	*file = NULL;
	if (err)
		return err;
	*file = mem_zalloc(sizeof(**file));
	*array_push(&(*file)->images) = image;
	image = minidebug_open(image);
	if (image)
		*array_push(&(*file)->images) = image;
	return NULL;
}

struct error *elf_file_open_fd(int fd, const char *name, struct elf_file **file)
{
	return elf_file_open(fd, NULL, 0, name, file);
}

struct error *elf_file_open_path(const char *path, struct elf_file **file)
{
	struct stat status;
	int fd;

	/* Merely opening a device can act on it, and a FIFO would block. */
	*file = NULL;
	if (stat(path, &status))
		return error_errno(errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return error_errno(errno, "cannot open %s", path);
	return elf_file_open_fd(fd, path, file);
}

struct error *elf_file_open_memory(const void *data, size_t size, const char *name,
				   struct elf_file **file)
{
	return elf_file_open(-1, mem_dup(data, size), size, name, file);
}

static void known_free(void *range)
{
	free((char *)((struct elf_range *)range)->name);
	free(range);
}

static void elf_file_drop_blocks(struct elf_file *file)
{
	array_for_each(block, &file->aids.blocks)
		array_free(&block->sized);
	array_free(&file->aids.blocks);
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	array_for_each(image, &file->images)
		elf_image_close(*image);
	array_free(&file->images);
	elf_index_free(file->aids.index);
	elf_file_drop_blocks(file);
	tdestroy(file->known, known_free);
	free(file->last_name);
	free(file);
}

const struct elf_image *elf_file_image(const struct elf_file *file, size_t index)
{
	return index < file->images.count ? file->images.items[index] : NULL;
}

const char *elf_file_name(const struct elf_file *file)
{
	return file->images.items[0]->name;
}

const struct elf_info *elf_file_info(const struct elf_file *file)
{
	return &file->images.items[0]->info;
}

void elf_file_index(struct elf_file *file)
{
	elf_file_drop_blocks(file);
	if (!file->aids.index)
		file->aids.index = elf_index_new(file);
}

/* An array that grew instead would have musl map and unmap memory at every other step. */
struct listing {
	struct elf_range range;
	size_t count;
	struct elf_symbol sized[BLOCK_MAX_SYMBOLS + 1];
};

static void listing_add(const struct elf_symbol *symbol, void *context)
{
	struct listing *listing = context;

	if (!symbol->is_label && symbol->start < listing->range.end && symbol->end > listing->range.start &&
	    listing->count <= BLOCK_MAX_SYMBOLS)
		listing->sized[listing->count++] = *symbol;
}

size_t elf_file_list(struct elf_file *file, uint64_t offset)
{
	struct elf_block *block;
	struct listing listing;
	uint64_t address;

	if (file->aids.index || !elf_file_address(file, offset, &address) || elf_aids_block(&file->aids, address))
		return 0;
	block = array_push(&file->aids.blocks);
	block->range.start = address & -ELF_BLOCK_BYTES;
	block->range.end = elf_end_of(block->range.start, ELF_BLOCK_BYTES);
	listing.range = block->range;
	listing.count = 0;
	elf_symbol_visit_near(file, &listing.range, listing_add, &listing);
	if (listing.count <= BLOCK_MAX_SYMBOLS) {
		block->sized.items = mem_dup(listing.sized, listing.count * sizeof(*listing.sized));
		block->sized.count = listing.count;
		block->sized.room = listing.count;
	}
	return sizeof(*block) + block->sized.room * sizeof(*block->sized.items);
}

void elf_file_attach_debug(struct elf_file *file, struct elf_file *debug)
{
	array_for_each(image, &debug->images)
		*array_push(&file->images) = *image;
	debug->images.count = 0;
	elf_file_close(debug);
}

void elf_file_set_segments(struct elf_file *file, const struct elf_segment *segments, size_t count)
{
	struct elf_info *info = &file->images.items[0]->info;

	info->nr_segments = min_u64(count, ELF_MAX_SEGMENTS);
	for (size_t i = 0; i < info->nr_segments; i++)
		info->segments[i] = segments[i];
}

/* Also sets @bounds, the offsets around @offset that have the same answer. */
static const struct elf_segment *segment_find(const struct elf_info *info, uint64_t offset,
					      struct elf_range *bounds)
{
	*bounds = (struct elf_range){ .end = UINT64_MAX };
	for (size_t i = 0; i < info->nr_segments; i++) {
		const struct elf_segment *segment = &info->segments[i];
		uint64_t size = min_u64(segment->size, UINT64_MAX - segment->vaddr);
		uint64_t end = elf_end_of(segment->offset, size);

		if (offset < segment->offset) {
			bounds->end = min_u64(bounds->end, segment->offset);
		} else if (offset >= end) {
			bounds->start = max_u64(bounds->start, end);
		} else {
			bounds->start = max_u64(bounds->start, segment->offset);
			bounds->end = min_u64(bounds->end, end);
			return segment;
		}
	}
	return NULL;
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *vaddr)
{
	struct elf_range bounds;
	const struct elf_segment *segment = segment_find(elf_file_info(file), offset, &bounds);

	if (segment)
		*vaddr = offset - segment->offset + segment->vaddr;
	return segment;
}

/* The name is the caller's to free. */
static void elf_file_search(const struct elf_file *file, uint64_t offset, struct elf_range *range)
{
	const struct elf_segment *segment = segment_find(elf_file_info(file), offset, range);
	struct elf_range found;
	uint64_t shift;

	if (!segment)
		return;
	shift = segment->vaddr - segment->offset;
	elf_search(file, &file->aids, offset + shift, &found);
	found.start = max_u64(found.start, range->start + shift) - shift;
	found.end = min_u64(found.end, range->end + shift) - shift;
	*range = found;
}

/* Ranges that overlap are equal. */
static int known_compare(const void *left, const void *right)
{
	const struct elf_range *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static void elf_file_keep(struct elf_file *file, struct elf_range *range)
{
	struct elf_range *copy = mem_dup(range, sizeof(*range));
	struct elf_range **kept = tsearch(copy, &file->known, known_compare);

	/* The file has changed under us, or memory has run out. */
	if (!kept || *kept != copy) {
		known_free(copy);
		range->name = NULL;
	}
}

void elf_file_lookup(struct elf_file *file, uint64_t offset, struct elf_range *range)
{
	struct elf_range point = { .start = offset, .end = elf_end_of(offset, 1) };
	struct elf_range **known = tfind(&point, &file->known, known_compare);

	if (known) {
		*range = **known;
		return;
	}
	elf_file_search(file, offset, range);
	if (file->aids.index) {
		elf_file_keep(file, range);
	} else {
		free(file->last_name);
		file->last_name = (char *)range->name;
	}
}

char *elf_build_id_format(const struct elf_build_id *id, char text[ELF_BUILD_ID_TEXT])
{
	snprintf(text, ELF_BUILD_ID_TEXT, "none");
	for (size_t i = 0; i < min_u64(id->size, ELF_MAX_BUILD_ID); i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

bool elf_build_id_equal(const struct elf_build_id *a, const struct elf_build_id *b)
{
	return a->size == b->size &&
	       memcmp(a->bytes, b->bytes, min_u64(a->size, ELF_MAX_BUILD_ID)) == 0;
}
