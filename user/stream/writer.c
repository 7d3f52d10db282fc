// SPDX-License-Identifier: GPL-2.0
#include "stream/writer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/mem.h"
#include "stream/pack.h"

/* Rounds come 100 ms apart, so this keeps the oldest unwritten event under a second. */
#define WRITER_FLUSH_NS		(900 * NS_PER_MS)
#define WRITER_FULL_NOTES	(64 << 10)

/* More than the headers and the preface of what is held, and the end note. */
#define WRITER_SLACK		1024

struct writer {
	struct outfile *outfile;
	struct error *err;	/* until it is reported */
	bool failed;
	uint32_t recording, sequence;
	uint64_t bytes, synced_bytes, flushed_ns;
	struct buffer notes, notes_after, stored;
	struct packer packer;

	uint64_t limit;
	bool full;
	struct buffer fresh, fresh_after;	/* notes that share the fate of the next round */
	struct buffer *trial;			/* if set, it takes the file's place */
};

/* Not const, which would put its 4 KiB of zeroes in the program's file. */
static struct round no_round;

static void writer_put(struct writer *writer, const void *data, size_t size)
{
	if (writer->trial)
		buffer_add(writer->trial, data, size);
	if (writer->trial || writer->failed)
		return;
	writer->err = outfile_write(writer->outfile, data, size);
	writer->failed = writer->err;
	if (!writer->failed)
		writer->bytes += size;
}

static struct error *writer_take_error(struct writer *writer)
{
	struct error *err = writer->err;

	writer->err = NULL;
	return err;
}

static void writer_put_chunk(struct writer *writer, struct chunk_header *header, uint16_t flags)
{
	memcpy(header->magic, CHUNK_MAGIC, sizeof(header->magic));
	header->flags = flags;
	header->recording = writer->recording;
	header->sequence = writer->sequence++;
	header->header_crc = chunk_header_crc(header);
	writer_put(writer, header, sizeof(*header));
	writer_put(writer, writer->stored.data, writer->stored.size);
}

static void note_count(void *count, const struct note *note)
{
	(void)note;
	++*(size_t *)count;
}

static void writer_put_notes(struct writer *writer)
{
	struct chunk_part part = { &writer->notes, CHUNK_PART_TEXT };
	struct chunk_header header = { .kind = CHUNK_NOTES };
	size_t count = 0;

	if (!writer->notes.size)
		return;
	note_decode_all(cursor_over(writer->notes.data, writer->notes.size),
			&(struct note_sink){ note_count, &count });
	chunk_encode(&header, &writer->stored, &part, 1, count * CHUNK_MIN_NOTE_BYTES / 2);
	writer_put_chunk(writer, &header, CHUNK_REPEATED);
	writer_put_chunk(writer, &header, CHUNK_REPEAT);
	writer->notes.size = 0;
}

static void notes_move(struct buffer *to, struct buffer *from)
{
	buffer_add(to, from->data, from->size);
	from->size = 0;
}

static void writer_put_pending(struct writer *writer)
{
	struct chunk_header header = { .kind = CHUNK_EVENTS };

	writer_put_notes(writer);
	if (!writer->packer.literals.size)
		return;
	packer_finish(&writer->packer, &header, &writer->stored);
	writer_put_chunk(writer, &header, 0);
	notes_move(&writer->notes, &writer->notes_after);
}

static void writer_hold(struct writer *writer, const struct round *round)
{
	notes_move(&writer->notes, &writer->fresh);
	notes_move(&writer->notes_after, &writer->fresh_after);
	if (round->nr_sections)
		packer_add(&writer->packer, round);
}

/* The file's size if all were written and nothing shrank. Packing can triple a record. */
static uint64_t writer_worst_case(const struct writer *writer, const struct round *round)
{
	const struct packer *packer = &writer->packer;
	uint64_t bytes = writer->bytes + WRITER_SLACK;

	for (size_t i = 0; i < round->nr_sections; i++)
		bytes += 3 * round->sections[i].size + (size_t)6 * VARINT_MAX_BYTES;
	return bytes + packer->literals.size + packer->codes.size + packer->noise.size +
	       2 * (writer->notes.size + writer->notes_after.size + writer->fresh.size +
		    writer->fresh_after.size);
}

/* Near the limit each round is encoded by itself, and written only if it fits. */
static void writer_try(struct writer *writer, const struct round *round)
{
	struct buffer trial = {};
	uint32_t sequence;

	writer_put_pending(writer);
	sequence = writer->sequence;
	writer_hold(writer, round);
	writer->trial = &trial;
	writer_put_pending(writer);
	writer_put_notes(writer);
	writer->trial = NULL;
	writer->full |= trial.size && writer->bytes + trial.size + WRITER_SLACK > writer->limit;
	if (writer->full)
		writer->sequence = sequence;
	else
		writer_put(writer, trial.data, trial.size);
	buffer_free(&trial);
}

static void writer_admit(struct writer *writer, const struct round *round)
{
	if (writer->limit && (writer->full || writer_worst_case(writer, round) > writer->limit))
		writer_try(writer, round);
	else
		writer_hold(writer, round);
}

static void writer_begin(struct writer *writer)
{
	struct file_header header = { .version = FILE_VERSION };

	writer->recording = hash_mix(clock_read_ns(CLOCK_REALTIME), getpid()) >> 32;
	writer->sequence = 0;
	writer->bytes = 0;
	writer->synced_bytes = 0;
	writer->full = false;
	memcpy(header.magic, FILE_MAGIC, sizeof(header.magic));
	writer_put(writer, &header, sizeof(header));
}

struct error *writer_open(const char *path, struct writer_limit limit, struct writer **opened)
{
	struct outfile *outfile;
	struct writer *writer;
	struct error *err = outfile_open(path, limit.files, &outfile);

	if (err)
		return err;
	writer = mem_zalloc(sizeof(*writer));
	writer->outfile = outfile;
	writer->limit = limit.bytes;
	writer_begin(writer);
	if (writer->failed)
		return writer_close(writer);
	*opened = writer;
	return NULL;
}

struct outfile *writer_file(const struct writer *writer)
{
	return writer->outfile;
}

bool writer_is_full(const struct writer *writer)
{
	return writer->full;
}

struct error *writer_rotate(struct writer *writer)
{
	struct error *err = outfile_rotate(writer->outfile);

	writer->failed |= !!err;
	writer_begin(writer);
	return err ?: writer_take_error(writer);
}

void writer_note(struct writer *writer, const struct note *note)
{
	note_encode(writer->limit ? &writer->fresh : &writer->notes, note);
	if (!writer->limit && writer->notes.size > WRITER_FULL_NOTES)
		writer_put_notes(writer);
}

void writer_note_after(struct writer *writer, const struct note *note)
{
	note_encode(writer->limit ? &writer->fresh_after : &writer->notes_after, note);
}

struct error *writer_round(struct writer *writer, const struct round *round)
{
	writer_admit(writer, round);
	if (!writer->flushed_ns)
		writer->flushed_ns = round->end_ns;
	if (round->end_ns - writer->flushed_ns >= WRITER_FLUSH_NS) {
		writer->flushed_ns = round->end_ns;
		return writer_flush(writer);
	}
	if (packer_is_full(&writer->packer) || writer->notes.size > WRITER_FULL_NOTES)
		writer_put_pending(writer);
	return writer_take_error(writer);
}

struct error *writer_flush(struct writer *writer)
{
	writer_admit(writer, &no_round);
	writer_put_pending(writer);
	if (writer->bytes != writer->synced_bytes)
		outfile_sync(writer->outfile);
	writer->synced_bytes = writer->bytes;
	return writer_take_error(writer);
}

uint64_t writer_bytes(const struct writer *writer)
{
	return writer->bytes;
}

struct error *writer_end(struct writer *writer, struct note_end end)
{
	writer_admit(writer, &no_round);
	writer_put_pending(writer);
	/* They would have served only events still to come. */
	writer->notes.size = 0;
	note_encode(&writer->notes, &(struct note){ NOTE_END, .end = end });
	writer_put_notes(writer);
	return writer_take_error(writer);
}

struct error *writer_close(struct writer *writer)
{
	struct error *err;

	writer_put_pending(writer);
	err = error_first(writer->err, outfile_close(writer->outfile));
	packer_free(&writer->packer);
	buffer_free(&writer->notes);
	buffer_free(&writer->notes_after);
	buffer_free(&writer->fresh);
	buffer_free(&writer->fresh_after);
	buffer_free(&writer->stored);
	free(writer);
	return err;
}
