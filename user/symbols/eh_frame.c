// SPDX-License-Identifier: GPL-2.0
#include "symbols/eh_frame.h"

/*
 * The only header that linkers write: version 1, a 4-byte pointer to .eh_frame,
 * a 4-byte count, and sorted pairs of 4-byte offsets from the header, to a
 * function and to its frame description entry (FDE).
 */
static const uint8_t header_format[] = { 1, 0x1b, 0x03, 0x3b };

#define HEADER_COUNT_AT		8
#define HEADER_BYTES		12
#define PAIR_BYTES		8
#define FDE_START_AT		8

static uint64_t table_count(const struct elf_image *image)
{
	const struct elf_segment *header = &image->eh_frame_hdr;
	uint8_t bytes[HEADER_BYTES];

	if (header->size < sizeof(bytes) ||
	    elf_image_read(image, header->offset, bytes, sizeof(bytes)) != sizeof(bytes) ||
	    memcmp(bytes, header_format, sizeof(header_format)) != 0)
		return 0;
	return min_u64(elf_image_number(image, bytes + HEADER_COUNT_AT, 4),
		       (header->size - HEADER_BYTES) / PAIR_BYTES);
}

static uint64_t relative_read(const struct elf_image *image, uint64_t offset, uint64_t base)
{
	return base + (int32_t)elf_image_read_number(image, offset, 4);
}

/*
 * An FDE gives its function's start and then its size, in an encoding that it
 * does not state. The start is known, so the one that yields it is the one used.
 */
static uint64_t fde_function_size(const struct elf_image *image, uint64_t fde, uint64_t start)
{
	uint64_t field = fde + FDE_START_AT;
	struct elf_extent bytes = elf_image_extent_at(image, field);

	if (bytes.size >= 16 && field + elf_image_read_number(image, bytes.offset, 8) == start)
		return elf_image_read_number(image, bytes.offset + 8, 8);
	if (bytes.size >= 8 && relative_read(image, bytes.offset, field) == start)
		return elf_image_read_number(image, bytes.offset + 4, 4);
	return 0;
}

void eh_frame_narrow(const struct elf_image *image, uint64_t address, struct elf_range *range)
{
	const struct elf_segment *header = &image->eh_frame_hdr;
	uint64_t low = 0, high = table_count(image);
	uint64_t start = 0, fde = 0, end;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		uint64_t pair = header->offset + HEADER_BYTES + middle * PAIR_BYTES;
		uint64_t function = relative_read(image, pair, header->vaddr);

		if (function > address) {
			range->end = min_u64(range->end, function);
			high = middle;
			continue;
		}
		start = function;
		fde = relative_read(image, pair + 4, header->vaddr);
		range->start = max_u64(range->start, start);
		low = middle + 1;
	}
	end = low ? elf_end_of(start, fde_function_size(image, fde, start)) : 0;
	range->is_function = address < end;
	if (range->is_function)
		range->end = min_u64(range->end, end);
	else
		range->start = max_u64(range->start, end);
}
