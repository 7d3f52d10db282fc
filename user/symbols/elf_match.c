// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_match.h"

#include <inttypes.h>
#include <zlib.h>

#include "symbols/elf_image.h"
#include "symbols/go_table.h"

#define SAME_BUILD	"use the file from the build that ran on the board"

struct error *elf_match_ids(const char *name, const struct elf_build_id *id,
			    const struct elf_build_id *recorded)
{
	char found[ELF_BUILD_ID_TEXT], wanted[ELF_BUILD_ID_TEXT];

	if (elf_build_id_equal(id, recorded))
		return NULL;
	return error_fix(error_new("%s has build ID %s, but the recording has %s",
				   name, elf_build_id_format(id, found),
				   elf_build_id_format(recorded, wanted)),
			 SAME_BUILD);
}

struct error *elf_match_build_id(const struct elf_file *file, const struct elf_build_id *recorded)
{
	return elf_match_ids(elf_file_name(file), &elf_file_info(file)->build_id, recorded);
}

struct error *elf_match_crc(const struct elf_file *file, uint32_t recorded)
{
	const struct elf_image *image = elf_file_image(file, 0);
	uint8_t bytes[16384];
	uint32_t crc = 0;
	size_t got;

	for (uint64_t at = 0; (got = elf_image_read(image, at, bytes, sizeof(bytes))); at += got)
		crc = crc32(crc, bytes, got);
	if (crc == recorded)
		return NULL;
	return error_fix(error_new("%s has CRC %08x, but the debug link has %08x",
				   elf_file_name(file), crc, recorded),
			 SAME_BUILD);
}

struct error *elf_match_size(const struct elf_file *file, uint64_t recorded)
{
	uint64_t size = elf_file_info(file)->file_size;

	if (size == recorded)
		return NULL;
	return error_fix(error_new("%s has %" PRIu64 " bytes, but the recorded file had %" PRIu64,
				   elf_file_name(file), size, recorded),
			 go_table_is_in(file) ? "use the very file that ran; it has names and lines" :
			 "link with -Wl,--build-id, so that a full copy can be recognised");
}
