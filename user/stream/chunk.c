// SPDX-License-Identifier: GPL-2.0
#include "stream/chunk.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* 256 KiB of state, held only while deflating. With less, sliding and new trees cost more. */
#define DEFLATE_WINDOW_BITS	15
#define DEFLATE_MEMORY_LEVEL	8

uint32_t chunk_crc(const void *data, size_t size)
{
	return crc32(0, data, size);
}

uint32_t chunk_header_crc(const struct chunk_header *header)
{
	return chunk_crc(header, offsetof(struct chunk_header, header_crc));
}

/* Searching noise for repeats is what costs most in deflate, and finds none. */
static bool part_deflate(z_stream *z, const struct chunk_part *part)
{
	int level = part->nature == CHUNK_PART_TEXT ? 4 :
		    part->nature == CHUNK_PART_TIMES ? Z_NO_COMPRESSION : Z_BEST_SPEED;
	int strategy = part->nature == CHUNK_PART_NOISE ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY;

	if (!part->bytes->size)
		return true;
	if (deflateParams(z, level, strategy) != Z_OK)
		return false;
	z->next_in = part->bytes->data;
	z->avail_in = part->bytes->size;
	return deflate(z, Z_NO_FLUSH) == Z_OK && !z->avail_in;
}

static bool chunk_deflate(struct buffer *stored, size_t room, const struct chunk_part *parts,
			  size_t nr_parts)
{
	z_stream z = { .next_out = buffer_reserve(stored, room), .avail_out = room };
	bool good = true;

	if (deflateInit2(&z, Z_BEST_SPEED, Z_DEFLATED, -DEFLATE_WINDOW_BITS, DEFLATE_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	for (size_t i = 0; good && i < nr_parts; i++)
		good = part_deflate(&z, &parts[i]);
	good = good && deflate(&z, Z_FINISH) == Z_STREAM_END;
	stored->size = z.total_out;
	deflateEnd(&z);
	return good;
}

void chunk_encode(struct chunk_header *header, struct buffer *stored,
		  const struct chunk_part *parts, size_t nr_parts, size_t min_size)
{
	header->plain_size = 0;
	for (size_t i = 0; i < nr_parts; i++)
		header->plain_size += parts[i].bytes->size;
	header->encoding = CHUNK_DEFLATE;
	stored->size = 0;
	if (!chunk_deflate(stored, header->plain_size, parts, nr_parts) ||
	    stored->size < min_size || stored->size < header->plain_size / CHUNK_MAX_INFLATION) {
		header->encoding = CHUNK_PLAIN;
		stored->size = 0;
		for (size_t i = 0; i < nr_parts; i++)
			buffer_add(stored, parts[i].bytes->data, parts[i].bytes->size);
	}
	header->stored_size = stored->size;
	header->body_crc = chunk_crc(stored->data, stored->size);
}

static bool chunk_inflate(const struct chunk_header *header, const uint8_t *stored,
			  struct buffer *plain)
{
	z_stream z = {
		.next_in = stored,
		.avail_in = header->stored_size,
		.next_out = buffer_reserve(plain, header->plain_size),
		.avail_out = header->plain_size,
	};
	bool good;

	if (inflateInit2(&z, -MAX_WBITS) != Z_OK)
		return false;
	good = inflate(&z, Z_FINISH) == Z_STREAM_END;
	plain->size = z.total_out;
	inflateEnd(&z);
	return good;
}

bool chunk_decode(const struct chunk_header *header, const uint8_t *stored, struct buffer *plain)
{
	plain->size = 0;
	if (header->encoding == CHUNK_PLAIN)
		buffer_add(plain, stored, header->stored_size);
	else if (header->encoding != CHUNK_DEFLATE || !chunk_inflate(header, stored, plain))
		return false;
	return plain->size == header->plain_size;
}
