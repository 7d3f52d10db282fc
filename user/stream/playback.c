// SPDX-License-Identifier: GPL-2.0
#include "stream/playback.h"

#include "base/mem.h"
#include "stream/scanner.h"
#include "stream/unpack.h"

struct playback {
	struct source source;
	struct note_sink notes;
	struct scanner scanner;
	struct buffer plain;
	struct unpacker unpacker;
	uint64_t inflated, nr_notes;
};

/* A note takes far more memory than it takes file, so their number is held to the file's size. */
static bool playback_has_too_many_notes(const struct playback *playback)
{
	return playback->nr_notes >
	       CHUNK_FREE_NOTES + playback->scanner.bytes / CHUNK_MIN_NOTE_BYTES;
}

static void playback_take_note(void *context, const struct note *note)
{
	struct playback *playback = context;

	playback->nr_notes++;
	if (!playback_has_too_many_notes(playback))
		note_send(&playback->notes, note);
}

static void playback_skip_chunk(struct playback *playback)
{
	playback->scanner.damaged++;
	playback->scanner.gap = true;
}

static struct error *playback_start_events(struct playback *playback, struct cursor plain,
					   uint64_t stored_size)
{
	if (!unpacker_start(&playback->unpacker, plain))
		playback_skip_chunk(playback);
	else if (playback->unpacker.record_bytes > CHUNK_MAX_RECORD_BYTES ||
		 playback->unpacker.record_bytes > stored_size * CHUNK_MAX_EXPANSION)
		return scanner_refuse(&playback->scanner, "a chunk unpacks to too much");
	return NULL;
}

static struct error *playback_read_chunk(struct playback *playback)
{
	struct chunk_header header;
	const uint8_t *body;
	struct error *err = scanner_next(&playback->scanner, &header, &body);
	struct cursor plain;

	playback->source.ended = !body;
	if (!body || (header.kind != CHUNK_NOTES && header.kind != CHUNK_EVENTS))
		return err;
	playback->inflated += header.plain_size;
	if (playback->inflated > CHUNK_MAX_BYTES + playback->scanner.bytes * CHUNK_MAX_INFLATION)
		return scanner_refuse(&playback->scanner, "it inflates to too much");
	if (!chunk_decode(&header, body, &playback->plain)) {
		playback_skip_chunk(playback);
		return NULL;
	}
	plain = cursor_over(playback->plain.data, playback->plain.size);
	if (header.kind == CHUNK_EVENTS)
		return playback_start_events(playback, plain, header.stored_size);
	if (!note_decode_all(plain, &(struct note_sink){ playback_take_note, playback }))
		playback_skip_chunk(playback);
	if (playback_has_too_many_notes(playback))
		return scanner_refuse(&playback->scanner, "it holds too many notes for its size");
	return NULL;
}

static struct error *playback_next(struct source *source, struct round *round)
{
	struct playback *playback = (struct playback *)source;
	struct error *err = NULL;

	while (!err && !source->ended) {
		if (!unpacker_has_round(&playback->unpacker))
			err = playback_read_chunk(playback);
		else if (!unpacker_next(&playback->unpacker, round))
			playback_skip_chunk(playback);
		else
			break;
	}
	round->after_gap = playback->scanner.gap;
	playback->scanner.gap = false;
	source->bytes = playback->scanner.bytes;
	source->damaged_chunks = playback->scanner.damaged;
	return err;
}

static struct error *playback_close(struct source *source)
{
	struct playback *playback = (struct playback *)source;

	scanner_close(&playback->scanner);
	unpacker_free(&playback->unpacker);
	buffer_free(&playback->plain);
	free(playback);
	return NULL;
}

static const struct source_ops playback_ops = { playback_next, playback_close };

struct error *playback_open(const char *path, struct note_sink notes, struct source **source)
{
	struct playback *playback = mem_zalloc(sizeof(*playback));
	struct error *err = scanner_open(&playback->scanner, path);

	playback->source.ops = &playback_ops;
	playback->notes = notes;
	if (err)
		return error_first(err, playback_close(&playback->source));
	*source = &playback->source;
	return NULL;
}
