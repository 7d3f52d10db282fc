// SPDX-License-Identifier: GPL-2.0
#include "symbols/frames/frame_record.h"

#include "symbols/elf_image.h"

#define MAX_BYTES_READ 16384

static bool instruction_is_call(uint32_t op)
{
	return (op & 0xfc000000) == 0x94000000 || (op & 0xfffffc1f) == 0xd63f0000;
}

/* x29 becomes sp plus or minus a constant; or 0, where a thread begins. */
static bool instruction_sets_fp(uint32_t op)
{
	return (op & 0xbf8003ff) == 0x910003fd || op == 0xd280001d || op == 0xaa1f03fd;
}

bool frame_record_is_missing(const struct elf_file *file, const struct elf_range *function)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint64_t end = function->start + min_u64(function->end - function->start, MAX_BYTES_READ);
	uint32_t ops[128];
	bool calls = false;
	size_t size;

	/* A compiler's "f.cold" is a piece of f, and shares its frame. */
	if (image->info.machine != EM_AARCH64 || (function->name && strstr(function->name, ".cold")))
		return false;
	for (uint64_t at = function->start;
	     (size = elf_image_read(image, at, ops, min_u64(end - at, sizeof(ops)))); at += size) {
		for (size_t i = 0; i < size / sizeof(*ops); i++) {
			if (instruction_sets_fp(le32toh(ops[i])))
				return false;
			calls |= instruction_is_call(le32toh(ops[i]));
		}
	}
	return calls;
}
