// SPDX-License-Identifier: GPL-2.0
/* MiniDebugInfo: a small ELF file of the symbols that .dynsym lacks, packed with xz. */
#include "symbols/elf_image.h"

#ifdef HAVE_LZMA

#include <lzma.h>

#include "base/mem.h"

#define MAX_UNPACKED_BYTES	(32 << 20)
#define MAX_DECODER_BYTES	(80 << 20)	/* xz -9 needs 65 MiB */
#define STEP_BYTES		(256 << 10)

/* Returns NULL unless the stream is whole and within the limit. */
static uint8_t *minidebug_unpack(lzma_stream *stream)
{
	lzma_ret result = lzma_stream_decoder(stream, MAX_DECODER_BYTES, 0);
	uint8_t *bytes = NULL;

	while (result == LZMA_OK && stream->total_out < MAX_UNPACKED_BYTES) {
		size_t room = min_u64(2 * stream->total_out + STEP_BYTES, MAX_UNPACKED_BYTES);

		bytes = mem_resize(bytes, room, 1);
		stream->next_out = bytes + stream->total_out;
		stream->avail_out = room - stream->total_out;
		result = lzma_code(stream, LZMA_FINISH);
	}
	lzma_end(stream);
	if (result == LZMA_STREAM_END)
		return bytes;
	free(bytes);
	return NULL;
}

struct elf_image *minidebug_open(const struct elf_image *image)
{
	struct elf_extent section = image->minidebug;
	lzma_stream stream = LZMA_STREAM_INIT;
	struct elf_image *inner = NULL;
	uint8_t *packed, *bytes;

	if (!section.size || section.size > MAX_UNPACKED_BYTES)
		return NULL;
	packed = mem_zalloc(section.size);
	stream.next_in = packed;
	stream.avail_in = elf_image_read(image, section.offset, packed, section.size);
	bytes = minidebug_unpack(&stream);
	free(packed);
	if (bytes)
		error_free(elf_image_open(-1, bytes, stream.total_out, image->name, &inner));
	return inner;
}

#else

struct elf_image *minidebug_open(const struct elf_image *image)
{
	(void)image;
	return NULL;
}

#endif
