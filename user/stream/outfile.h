/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a recording goes to: private, append-only, and synced in the background. */
#ifndef STREAM_OUTFILE_H
#define STREAM_OUTFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct outfile;

/* "-" is standard output. Until the commit, what is at @path stays as it is. */
struct error *outfile_open(const char *path, uint32_t files, struct outfile **opened);

/*
 * Gives the file its name. With @keep_old, one that is in the way becomes "@path.old"
 * or, in a rotation of @files, "@path.1"; that one becomes "@path.2", and the last
 * goes. Without, it is replaced, once all that is written has reached the medium.
 */
struct error *outfile_commit(struct outfile *outfile, bool keep_old);

/* Whether the commit has yet to move a file out of the way. */
bool outfile_displaces(const struct outfile *outfile);

bool outfile_is_in_ram(const struct outfile *outfile);

/* Goes on in a new file, without waiting for the medium. */
struct error *outfile_rotate(struct outfile *outfile);

struct error *outfile_write(struct outfile *outfile, const void *data, size_t size);

/* Asks for what is written to reach the medium, without waiting for it. */
void outfile_sync(struct outfile *outfile);

/* Waits for the medium. A file that was not committed is removed. */
struct error *outfile_close(struct outfile *outfile);

#endif
