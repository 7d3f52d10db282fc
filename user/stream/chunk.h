/* SPDX-License-Identifier: GPL-2.0 */
/* The container: a file header, then chunks that are checked and inflated each on its own. */
#ifndef STREAM_CHUNK_H
#define STREAM_CHUNK_H

#include <stdbool.h>

#include "base/buffer.h"

#define FILE_MAGIC	"\x89PMU\r\n\x1a\n"
#define FILE_VERSION	1
#define CHUNK_MAGIC	"\247CHK"

#define CHUNK_MAX_BYTES		(8 << 20)	/* stored, and inflated */
#define CHUNK_MAX_RECORD_BYTES	(16 << 20)	/* unpacked */
#define CHUNK_MAX_EXPANSION	2048		/* record bytes for each byte stored */

/* Over a whole recording, after a free allowance of each. */
#define CHUNK_MAX_INFLATION	128		/* bytes inflated for each byte read */
#define CHUNK_MIN_NOTE_BYTES	2		/* bytes read for each note */
#define CHUNK_FREE_NOTES	65536

struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

enum chunk_kind {
	CHUNK_NOTES = 1,
	CHUNK_EVENTS,
};

enum chunk_encoding {
	CHUNK_PLAIN,
	CHUNK_DEFLATE,
};

#define CHUNK_REPEATED	0x0001	/* the next chunk is a copy of this one */
#define CHUNK_REPEAT	0x0002	/* that copy */

struct chunk_header {
	char magic[4];
	uint8_t kind;
	uint8_t encoding;
	uint16_t flags;
	uint32_t recording;
	uint32_t sequence;
	uint32_t stored_size;
	uint32_t plain_size;
	uint32_t body_crc;
	uint32_t header_crc;
};

/* A stretch of a body, and how hard to squeeze it. */
struct chunk_part {
	const struct buffer *bytes;
	enum {
		CHUNK_PART_TEXT,
		CHUNK_PART_PATTERNS,
		CHUNK_PART_NOISE,
		CHUNK_PART_TIMES,	/* left as they are: coding them is a quarter of all the cost */
	} nature;
};

uint32_t chunk_crc(const void *data, size_t size);
uint32_t chunk_header_crc(const struct chunk_header *header);

/*
 * Fills @stored with the joined parts, and describes it in @header. It stays
 * plain where deflating gains nothing, or would leave less than @min_size
 * or than a reader accepts.
 */
void chunk_encode(struct chunk_header *header, struct buffer *stored,
		  const struct chunk_part *parts, size_t nr_parts, size_t min_size);

/* Fills @plain from a stored body. False if it does not come to the size declared. */
bool chunk_decode(const struct chunk_header *header, const uint8_t *stored, struct buffer *plain);

#endif
