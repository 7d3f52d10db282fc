/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the lines of 'pmuread send' in a terminal's log, which may hold anything else too. */
#ifndef STREAM_SERIAL_LOG_H
#define STREAM_SERIAL_LOG_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "stream/serial.h"

#define SERIAL_LOG_MAX_BYTES		(256U << 20)
#define SERIAL_LOG_MAX_TRANSFERS	64
#define SERIAL_LOG_MAX_LINES		(SERIAL_MAX_LINES + SERIAL_MAX_LINES / 2)

/* All that has come of one file. */
struct transfer {
	uint32_t id;
	ARRAY(struct serial_line) lines;	/* as they came, until transfer_settle() */
	bool has_summary;
	struct serial_summary summary;
};

/* Starts as zeroes. */
struct serial_log {
	ARRAY(struct transfer) transfers;	/* the one last heard from is last */
	uint64_t bytes;
	uint32_t nr_lines;
	uint32_t mended;		/* lines put together from pieces */
	struct error *err;

	enum { LOG_PLAIN, LOG_ESCAPE, LOG_CONTROL, LOG_TITLE } state;
	char text[1024];		/* the terminal's line so far */
	size_t text_size;
	char start[SERIAL_LETTERS];	/* the beginning of a line that was cut */
	size_t start_size;
};

/* Takes the log in pieces of any size. It fails only past a limit; feed it no more then. */
struct error *serial_log_feed(struct serial_log *log, const void *data, size_t size);

/* Call it at the end of each log. */
struct error *serial_log_end(struct serial_log *log);

void serial_log_free(struct serial_log *log);

/* Sorts the lines and drops repeats. The functions below need that done. */
void transfer_settle(struct transfer *transfer);

/* How many lines of data the file has; without its summary, the highest seen. */
uint32_t transfer_length(const struct transfer *transfer);

static inline uint32_t transfer_missing(const struct transfer *transfer)
{
	return transfer_length(transfer) - transfer->lines.count;
}

static inline bool transfer_is_whole(const struct transfer *transfer)
{
	return transfer->has_summary && !transfer_missing(transfer);
}

/* "3,17-19,240-", for 'send --lines'. Near gaps are joined, to leave @most ranges. */
char *transfer_gaps(const struct transfer *transfer, size_t most);

/* Adds the file to @file, with zeroes for missing lines. False unless it is the one sent. */
bool transfer_join(const struct transfer *transfer, struct buffer *file);

#endif
