// SPDX-License-Identifier: GPL-2.0
#include "base/gzip.h"

#include "base/mem.h"

#define GZIP_WINDOW_BITS	(16 + MAX_WBITS)	/* the 16 asks for gzip's header */
#define GZIP_MEMORY_LEVEL	8

static void *gzip_allocate(void *context, unsigned int count, unsigned int size)
{
	(void)context;
	return mem_resize(NULL, count, size);
}

void gzip_begin(struct gzip *gzip, FILE *out)
{
	*gzip = (struct gzip){ .out = out, .stream.zalloc = gzip_allocate };
	deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
		     GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
}

static void gzip_drain(struct gzip *gzip, int flush)
{
	unsigned char packed[16384];

	do {
		gzip->stream.next_out = packed;
		gzip->stream.avail_out = sizeof(packed);
		deflate(&gzip->stream, flush);
		fwrite(packed, 1, sizeof(packed) - gzip->stream.avail_out, gzip->out);
	} while (!gzip->stream.avail_out);
	gzip->stream.next_out = NULL;
}

void gzip_add(struct gzip *gzip, const void *data, size_t size)
{
	gzip->stream.next_in = (void *)data;
	gzip->stream.avail_in = size;
	gzip_drain(gzip, Z_NO_FLUSH);
}

void gzip_end(struct gzip *gzip)
{
	gzip_drain(gzip, Z_FINISH);
	deflateEnd(&gzip->stream);
}
