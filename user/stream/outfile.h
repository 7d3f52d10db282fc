/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a recording goes to: private, append-only, and synced in the background. */
#ifndef STREAM_OUTFILE_H
#define STREAM_OUTFILE_H

#include <stddef.h>

#include "base/error.h"

struct outfile;

/* "-" is standard output. A regular file that is in the way becomes "@path.old". */
struct error *outfile_open(const char *path, struct outfile **opened);

struct error *outfile_write(struct outfile *outfile, const void *data, size_t size);

/* Asks for what is written to reach the medium, without waiting for it. */
void outfile_sync(struct outfile *outfile);

/* Waits for the medium. */
struct error *outfile_close(struct outfile *outfile);

#endif
