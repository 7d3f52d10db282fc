/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the sound chunks of a recording in order, reading forward only, past any damage. */
#ifndef STREAM_SCANNER_H
#define STREAM_SCANNER_H

#include "base/error.h"
#include "stream/chunk.h"

struct scanner {
	int fd;
	const char *name;
	struct buffer window;	/* bytes read ahead, from @at on */
	size_t at;
	bool drained;
	int read_errno;
	uint64_t bytes;		/* read so far */
	uint64_t wasted;	/* checksummed in vain */
	bool started;
	struct chunk_header last;

	uint64_t damaged;	/* chunks passed over */
	bool gap;		/* one of them had no copy; the caller clears this */
};

/* "-" is standard input. Checks the file's header. Close it even after a failure. */
struct error *scanner_open(struct scanner *scanner, const char *path);

/* Sets @body, good until the next call, or NULL at the end. A needless copy is left out. */
struct error *scanner_next(struct scanner *scanner, struct chunk_header *header,
			   const uint8_t **body);

/* The error for a recording that asks for more than the format allows. */
struct error *scanner_refuse(const struct scanner *scanner, const char *what);

void scanner_close(struct scanner *scanner);

#endif
