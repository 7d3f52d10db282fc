/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a gzip stream. A failed write shows in the FILE's error flag. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include <stdio.h>
#include <zlib.h>

struct gzip {
	FILE *out;
	z_stream stream;
};

void gzip_begin(struct gzip *gzip, FILE *out);
void gzip_add(struct gzip *gzip, const void *data, size_t size);
void gzip_end(struct gzip *gzip);

#endif
