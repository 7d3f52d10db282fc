/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a recording goes to: private, append-only, and synced in the background. */
#ifndef STREAM_OUTFILE_H
#define STREAM_OUTFILE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct outfile;

/*
 * "-" is standard output. A regular file that is in the way becomes "@path.old" or,
 * in a rotation of @files, "@path.1"; that one becomes "@path.2", and the last goes.
 */
struct error *outfile_open(const char *path, uint32_t files, struct outfile **opened);

/* Goes on in a new file, without waiting for the medium. */
struct error *outfile_rotate(struct outfile *outfile);

struct error *outfile_write(struct outfile *outfile, const void *data, size_t size);

/* Asks for what is written to reach the medium, without waiting for it. */
void outfile_sync(struct outfile *outfile);

/* Waits for the medium. */
struct error *outfile_close(struct outfile *outfile);

#endif
