// SPDX-License-Identifier: GPL-2.0
#include "stream/writer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/mem.h"
#include "stream/outfile.h"
#include "stream/pack.h"

/* Rounds come 100 ms apart, so this keeps the oldest unwritten event under a second. */
#define WRITER_FLUSH_NS		(900 * NS_PER_MS)
#define WRITER_FULL_NOTES	(64 << 10)

struct writer {
	struct outfile *outfile;
	struct error *err;	/* until it is reported */
	bool failed;
	uint32_t recording, sequence;
	uint64_t bytes, synced_bytes, flushed_ns;
	struct buffer notes, notes_after, stored;
	struct packer packer;
};

static void writer_put(struct writer *writer, const void *data, size_t size)
{
	if (writer->failed)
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

static void writer_put_notes(struct writer *writer)
{
	struct chunk_part part = { &writer->notes, CHUNK_PART_TEXT };
	struct chunk_header header = { .kind = CHUNK_NOTES };

	if (!writer->notes.size)
		return;
	chunk_encode(&header, &writer->stored, &part, 1, 0);
	writer_put_chunk(writer, &header, CHUNK_REPEATED);
	writer_put_chunk(writer, &header, CHUNK_REPEAT);
	writer->notes.size = 0;
}

static void writer_put_pending(struct writer *writer)
{
	struct chunk_header header = { .kind = CHUNK_EVENTS };

	writer_put_notes(writer);
	if (!writer->packer.literals.size)
		return;
	packer_finish(&writer->packer, &header, &writer->stored);
	writer_put_chunk(writer, &header, 0);
	buffer_add(&writer->notes, writer->notes_after.data, writer->notes_after.size);
	writer->notes_after.size = 0;
}

struct error *writer_open(const char *path, struct writer **opened)
{
	struct file_header header = { .version = FILE_VERSION };
	struct outfile *outfile;
	struct writer *writer;
	struct error *err = outfile_open(path, &outfile);

	if (err)
		return err;
	writer = mem_zalloc(sizeof(*writer));
	writer->outfile = outfile;
	writer->recording = hash_mix(clock_read_ns(CLOCK_REALTIME), getpid()) >> 32;
	memcpy(header.magic, FILE_MAGIC, sizeof(header.magic));
	writer_put(writer, &header, sizeof(header));
	if (writer->failed)
		return writer_close(writer);
	*opened = writer;
	return NULL;
}

void writer_note(struct writer *writer, const struct note *note)
{
	note_encode(&writer->notes, note);
	if (writer->notes.size > WRITER_FULL_NOTES)
		writer_put_notes(writer);
}

void writer_note_after(struct writer *writer, const struct note *note)
{
	note_encode(&writer->notes_after, note);
}

struct error *writer_round(struct writer *writer, const struct round *round)
{
	if (round->nr_sections)
		packer_add(&writer->packer, round);
	if (!writer->flushed_ns)
		writer->flushed_ns = round->end_ns;
	if (round->end_ns - writer->flushed_ns >= WRITER_FLUSH_NS) {
		writer->flushed_ns = round->end_ns;
		return writer_flush(writer);
	}
	if (packer_is_full(&writer->packer))
		writer_put_pending(writer);
	return writer_take_error(writer);
}

struct error *writer_flush(struct writer *writer)
{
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

struct error *writer_end(struct writer *writer, uint64_t time_ns)
{
	writer_put_pending(writer);
	/* They would have served only events still to come. */
	writer->notes.size = 0;
	writer_note(writer, &(struct note){ NOTE_END, .time_ns = time_ns });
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
	buffer_free(&writer->stored);
	free(writer);
	return err;
}
