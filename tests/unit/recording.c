// SPDX-License-Identifier: GPL-2.0
/* The file format: what goes in comes out, and damage costs only what it hits. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/chain.h"
#include "stream/unpack.h"
#include "support/synth.h"
#include "support/unit.h"

#define CHUNKS		6
#define CHUNK_EVENTS_N	50

static struct buffer file_load(const char *path)
{
	FILE *file = fopen(path, "rb");
	struct buffer bytes = {};
	size_t got;

	while ((got = fread(buffer_reserve(&bytes, BUFSIZ), 1, BUFSIZ, file)))
		bytes.size += got;
	fclose(file);
	return bytes;
}

static void file_save(const char *path, const void *data, size_t size)
{
	FILE *file;

	unlink(path);
	file = fopen(path, "wb");
	assert_int_equal(fwrite(data, 1, size, file), size);
	fclose(file);
}

static void random_record(struct buffer *out, uint64_t *seed)
{
	static const uint8_t types[] = { 0, 2, 5, 5, 6, 8, 9, 17, 99, 0x80, 0x81, 0x83, 0xff };
	struct apmu_rec head = { types[synth_random(seed) % sizeof(types)], 0, 0, 0 };
	uint32_t spread = synth_random(seed) % 4 ? 2 : UINT32_MAX;

	head.words = synth_random(seed) % (synth_random(seed) % 50 ? 5 : 256);
	head.arg = synth_random(seed) % spread;
	head.delta_ns = record_is_attached(&head) ? 0 :
						    synth_random(seed) >> synth_random(seed) % 32;
	buffer_add(out, &head, sizeof(head));
	for (int i = 0; i < 2 * head.words; i++)
		buffer_add(out, &(uint32_t){ synth_random(seed) % spread }, sizeof(uint32_t));
}

static void random_round(struct round *round, struct buffer *records, uint64_t *seed)
{
	round->end_ns = (uint64_t)synth_random(seed) << 30;
	round->nr_sections = synth_random(seed) % 4;
	for (uint32_t i = 0; i < round->nr_sections; i++) {
		for (uint32_t count = 1 + synth_random(seed) % 200; count; count--)
			random_record(&records[i], seed);
		round->sections[i] = (struct section){ 2 * i, i, (uint64_t)synth_random(seed) << 30,
						       records[i].data, records[i].size };
	}
}

static void assert_rounds_equal(const struct round *got, const struct round *want)
{
	assert_int_equal(got->end_ns, want->end_ns);
	assert_int_equal(got->nr_sections, want->nr_sections);
	for (size_t i = 0; i < want->nr_sections; i++) {
		assert_memory_equal(&got->sections[i], &want->sections[i],
				    offsetof(struct section, data));
		assert_int_equal(got->sections[i].size, want->sections[i].size);
		assert_memory_equal(got->sections[i].data, want->sections[i].data,
				    want->sections[i].size);
	}
}

UNIT_TEST(any_records_survive_packing)
{
	static struct packer packer;
	struct buffer stored = {}, plain = {};
	struct unpacker unpacker = {};

	for (uint64_t first = 1; first <= 200; first++) {
		struct buffer records[3][4] = {};
		struct chunk_header header;
		struct round rounds[3], got;
		uint64_t seed = first;

		for (int i = 0; i < 3; i++) {
			random_round(&rounds[i], records[i], &seed);
			packer_add(&packer, &rounds[i]);
		}
		packer_finish(&packer, &header, &stored);
		assert_true(chunk_decode(&header, stored.data, &plain));
		assert_true(unpacker_start(&unpacker, cursor_over(plain.data, plain.size)));
		for (int i = 0; i < 3; i++) {
			assert_true(unpacker_next(&unpacker, &got));
			assert_rounds_equal(&got, &rounds[i]);
			for (int j = 0; j < 4; j++)
				buffer_free(&records[i][j]);
		}
		assert_false(unpacker_has_round(&unpacker));
	}
	packer_free(&packer);
	unpacker_free(&unpacker);
	buffer_free(&stored);
	buffer_free(&plain);
}

/* Each chunk brings a symbol of its own, and samples that need the first chunk's map too. */
static struct synth *chunked_recording(void)
{
	struct synth *synth = synth_new(NULL);
	uint64_t file = synth_file(synth, "/bin/app");

	synth_map(synth, 7, file, 0x400000, 0x10000);
	synth_task(synth, 100, "app");
	writer_note_after(synth->writer, &(struct note){
		NOTE_TASK, .task = { SYNTH_START_NS, 0, 100, 100, 0, "app" }
	});
	for (uint64_t chunk = 0; chunk < CHUNKS; chunk++) {
		synth_symbol(synth, file, "work", chunk * 0x100, 0x100);
		for (uint64_t i = 0; i < CHUNK_EVENTS_N; i++) {
			uint64_t pc = 0x400000 + chunk * 0x100 + i;

			synth_at(synth, i % 4, synth->time_ns + 1000 + i);
			synth_user_sample(synth, 100, 7, pc, 1000);
			synth_stack(synth, 100, 7, 0x400010, (uint64_t[]){ pc, 0x400020, 0 });
		}
		synth_flush(synth);
	}
	synth_finish(synth);
	return synth;
}

struct tally {
	uint64_t samples, named, gaps, damaged;
	bool complete;
};

static struct tally tally_of(struct reader *reader)
{
	const struct event *event;
	struct tally tally = {};
	static struct chain chain;

	while ((event = reader_next(reader))) {
		chain_build(&chain, reader->model, event);
		tally.gaps += event->type == EVENT_GAP;
		tally.samples += event->type == EVENT_SAMPLE;
		tally.named += event->type == EVENT_SAMPLE && !strcmp(event->task->comm, "app") &&
			       !strcmp(chain.frames[0].symbol, "work");
	}
	tally.complete = reader->model->complete;
	tally.damaged = reader->source->damaged_chunks;
	return tally;
}

static struct chunk_header header_at(const struct buffer *bytes, size_t offset)
{
	struct chunk_header header;

	memcpy(&header, bytes->data + offset, sizeof(header));
	return header;
}

static size_t chunk_end(const struct buffer *bytes, size_t offset)
{
	return offset + sizeof(struct chunk_header) + header_at(bytes, offset).stored_size;
}

UNIT_TEST(a_cut_file_opens_up_to_its_last_whole_chunk)
{
	struct synth *synth = chunked_recording();
	struct buffer bytes = file_load(synth->path);
	size_t chunk = sizeof(struct file_header);
	uint64_t whole = 0;
	bool ended = false;

	for (size_t size = chunk; size <= bytes.size; size++) {
		struct tally tally;

		if (size == chunk_end(&bytes, chunk)) {
			ended = whole == (uint64_t)CHUNKS * CHUNK_EVENTS_N;
			whole += header_at(&bytes, chunk).kind == CHUNK_EVENTS ? CHUNK_EVENTS_N : 0;
			chunk = size;
		}
		file_save(synth->path, bytes.data, size);
		tally = tally_of(synth_read(synth));
		assert_int_equal(tally.named, whole);
		assert_int_equal(tally.complete, ended);
		assert_int_equal(tally.damaged, 0);
	}
	assert_true(ended);
	buffer_free(&bytes);
	synth_free(synth);
}

static void assert_costs_one_chunk(struct synth *synth, bool events, bool last)
{
	struct tally tally = tally_of(synth_read(synth));

	assert_int_equal(tally.samples, (CHUNKS - events) * CHUNK_EVENTS_N);
	assert_int_equal(tally.named, tally.samples);
	assert_int_equal(tally.gaps, events && !last);
	assert_true(tally.complete);
	assert_in_range(tally.damaged, !last, 1);
}

UNIT_TEST(a_changed_or_missing_byte_costs_only_its_chunk)
{
	struct synth *synth = chunked_recording();
	struct buffer bytes = file_load(synth->path), shorter = {};
	size_t chunk = sizeof(struct file_header);

	for (size_t at = chunk; at < bytes.size; at += 3) {
		struct chunk_header header;
		bool last;

		if (at >= chunk_end(&bytes, chunk))
			chunk = chunk_end(&bytes, chunk);
		header = header_at(&bytes, chunk);
		last = header.sequence >= 3 * CHUNKS - 1 &&
		       (header.kind == CHUNK_EVENTS || (header.flags & CHUNK_REPEAT));
		bytes.data[at] ^= 0x10;
		file_save(synth->path, bytes.data, bytes.size);
		assert_costs_one_chunk(synth, header.kind == CHUNK_EVENTS, last);
		bytes.data[at] ^= 0x10;

		shorter.size = 0;
		buffer_add(&shorter, bytes.data, at);
		buffer_add(&shorter, bytes.data + at + 1, bytes.size - at - 1);
		file_save(synth->path, shorter.data, shorter.size);
		assert_costs_one_chunk(synth, header.kind == CHUNK_EVENTS, last);
	}
	buffer_free(&shorter);
	buffer_free(&bytes);
	synth_free(synth);
}

static void chunk_add_plain(struct buffer *out, struct chunk_header header,
			    const struct buffer *body)
{
	header.encoding = CHUNK_PLAIN;
	header.stored_size = body->size;
	header.plain_size = body->size;
	header.body_crc = chunk_crc(body->data, body->size);
	header.header_crc = chunk_header_crc(&header);
	buffer_add(out, &header, sizeof(header));
	buffer_add(out, body->data, body->size);
}

/* The checksums are made right again, so that the parsers behind them get the garbage. */
static void mutate(struct buffer *out, const struct buffer *bytes, uint64_t seed)
{
	struct buffer body = {};

	out->size = 0;
	buffer_add(out, bytes->data, sizeof(struct file_header));
	for (size_t at = out->size; at < bytes->size; at = chunk_end(bytes, at)) {
		struct chunk_header header = header_at(bytes, at);

		assert_true(chunk_decode(&header, bytes->data + at + sizeof(header), &body));
		for (uint32_t count = synth_random(&seed) % 3; count; count--)
			body.data[synth_random(&seed) % body.size] = synth_random(&seed);
		chunk_add_plain(out, header, &body);
	}
	buffer_free(&body);
}

UNIT_TEST(mutated_contents_are_read_within_bounds)
{
	struct synth *synth = chunked_recording();
	struct buffer bytes = file_load(synth->path), mutant = {};
	uint64_t samples = 0, damaged = 0;

	for (uint64_t seed = 1; seed <= 1500; seed++) {
		struct reader *reader;
		struct error *err;

		mutate(&mutant, &bytes, seed);
		file_save(synth->path, mutant.data, mutant.size);
		err = reader_open_file(synth->path, &reader);
		if (!err) {
			struct tally tally = tally_of(reader);

			samples += tally.samples;
			damaged += tally.damaged;
			err = reader_close(reader);
		}
		if (err)
			assert_contains(err->cause, "limits");
		error_free(err);
	}
	assert_true(samples > 100000 && damaged > 1000);
	buffer_free(&mutant);
	buffer_free(&bytes);
	synth_free(synth);
}

static void assert_refused(const char *path, const struct buffer *bytes, const char *cause)
{
	struct reader *reader;
	struct error *err;

	file_save(path, bytes->data, bytes->size);
	err = reader_open_file(path, &reader);
	assert_contains(err ? err->cause : "", cause);
	assert_non_null(err ? err->fix : NULL);
	error_free(err);
}

UNIT_TEST(bombs_and_strangers_are_refused)
{
	struct synth *synth = chunked_recording();
	struct buffer bytes = file_load(synth->path), body = {};
	struct chunk_header header = header_at(&bytes, sizeof(struct file_header));

	header.plain_size = 1 << 30;
	header.header_crc = chunk_header_crc(&header);
	memcpy(bytes.data + sizeof(struct file_header), &header, sizeof(header));
	assert_refused(synth->path, &bytes, "larger than 8 MiB");

	bytes.size = sizeof(struct file_header);
	header.kind = CHUNK_EVENTS;
	buffer_add_varint(&body, 1 << 20);
	buffer_add(&body, "\0\0\0", 4);
	chunk_add_plain(&bytes, header, &body);
	assert_refused(synth->path, &bytes, "unpacks to too much");

	bytes.data[offsetof(struct file_header, version)] = 2;
	assert_refused(synth->path, &bytes, "format version 2");
	bytes.data[0] = 'P';
	assert_refused(synth->path, &bytes, "not a recording");
	buffer_free(&body);
	buffer_free(&bytes);
	synth_free(synth);
}

UNIT_TEST(the_writer_never_makes_what_the_reader_takes_for_a_bomb)
{
	static const uint8_t zeroes[RECORD_MAX_BYTES];
	struct synth *synth = synth_new(NULL);

	for (int i = 0; i < 1000; i++) {
		synth_sample(synth, 100, 0x1000, 1, 0);
		for (int piece = 0; piece < 8; piece++)
			synth_record(synth, APMU_REC_USER_BYTES, 0, zeroes, sizeof(zeroes));
	}
	assert_int_equal(tally_of(synth_read(synth)).samples, 1000);
	synth_free(synth);
}

UNIT_TEST(unknown_and_short_records_are_skipped_and_long_ones_read)
{
	struct synth *synth = synth_new(NULL);
	struct { struct apmu_rec_switch known; uint64_t added; } longer = {
		.known = { .prev = synth_field(1), .next = synth_field(2) },
	};
	const struct event *event;

	synth_at(synth, 0, 2000);
	SYNTH_RECORD(synth, 0x50, 0, apmu_rec_time, .time_ns = 1);
	synth_stack(synth, 1, 0, 0, (uint64_t[]){ 0x1000, 0 });
	SYNTH_RECORD(synth, APMU_REC_SAMPLE, 0, apmu_rec, 0);
	synth_at(synth, 0, 3000);
	synth_record(synth, APMU_REC_SWITCH, 0, &longer, sizeof(longer));
	SYNTH_RECORD(synth, 0xf0, 0, apmu_rec, 0);
	SYNTH_RECORD(synth, APMU_REC_STACK, 0, apmu_rec, 0);
	SYNTH_RECORD(synth, APMU_REC_COUNTS, 0, apmu_rec_counts, .cycles = 9);

	event = reader_next(synth_read(synth));
	assert_int_equal(event->type, EVENT_SWITCH);
	assert_int_equal(event->time_ns, 3000);
	assert_int_equal(event->sched.next.tid, 2);
	assert_int_equal(event->kernel_stack.nr_frames, 0);
	assert_int_equal(event->counts.cycles, 9);
	assert_null(reader_next(synth->reader));
	synth_free(synth);
}

static void note_keep(void *kept, const struct note *note)
{
	*(struct note *)kept = *note;
}

UNIT_TEST(notes_may_gain_and_lose_fields)
{
	static const uint8_t longer[] = { 99, 1, 0, NOTE_SYMBOL, 9, 4, 1, 2, 3, 4, 'f', 0, 'g', 0 };
	static const uint8_t shorter[] = { NOTE_SYMBOL, 2, 1, 5 };
	struct note note = {};
	struct note_sink sink = { note_keep, &note };

	assert_true(note_decode_all(cursor_over(longer, sizeof(longer)), &sink));
	assert_int_equal(note.symbol.size, 3);
	assert_string_equal(note.symbol.name, "f");
	assert_true(note_decode_all(cursor_over(shorter, sizeof(shorter)), &sink));
	assert_int_equal(note.symbol.file, 5);
	assert_int_equal(note.symbol.size, 0);
	assert_string_equal(note.symbol.name, "");
	assert_false(note_decode_all(cursor_over(shorter, sizeof(shorter) - 1), &sink));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_records_survive_packing),
		cmocka_unit_test(a_cut_file_opens_up_to_its_last_whole_chunk),
		cmocka_unit_test(a_changed_or_missing_byte_costs_only_its_chunk),
		cmocka_unit_test(mutated_contents_are_read_within_bounds),
		cmocka_unit_test(bombs_and_strangers_are_refused),
		cmocka_unit_test(the_writer_never_makes_what_the_reader_takes_for_a_bomb),
		cmocka_unit_test(unknown_and_short_records_are_skipped_and_long_ones_read),
		cmocka_unit_test(notes_may_gain_and_lose_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
