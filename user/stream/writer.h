/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a recording. After a failure it writes no more, so that the file stays readable. */
#ifndef STREAM_WRITER_H
#define STREAM_WRITER_H

#include "base/error.h"
#include "stream/note.h"
#include "stream/outfile.h"
#include "stream/round.h"

struct writer;

#define WRITER_MIN_LIMIT (64 << 10)

struct writer_limit {
	uint64_t bytes;		/* of a file; 0: no limit */
	uint32_t files;		/* 0: no rotation */
};

/* See outfile_open() for @path. The recording gets that name by outfile_commit(). */
struct error *writer_open(const char *path, struct writer_limit limit, struct writer **opened);
struct outfile *writer_file(const struct writer *writer);

/* Whether the last round was turned down, with its notes, for want of room. */
bool writer_is_full(const struct writer *writer);

/* After writer_end(), starts the next recording of a rotation. */
struct error *writer_rotate(struct writer *writer);

/* The note goes before the rounds that are not yet in the file. */
void writer_note(struct writer *writer, const struct note *note);

/* The note goes after the next round added, in another chunk. */
void writer_note_after(struct writer *writer, const struct note *note);

/* Rounds reach the file within a second of their own time: pass the empty ones too. */
struct error *writer_round(struct writer *writer, const struct round *round);

struct error *writer_flush(struct writer *writer);

/* Of the present file. */
uint64_t writer_bytes(const struct writer *writer);

/* Marks the recording complete, and flushes it. */
struct error *writer_end(struct writer *writer, struct note_end end);

struct error *writer_close(struct writer *writer);

#endif
