// SPDX-License-Identifier: GPL-2.0
/* A file never outgrows its limit, and a small file never asks a reader for much. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "stream/pack.h"
#include "support/synth.h"
#include "support/unit.h"

#define ZLIB_CONST
#include <zlib.h>

/* What round_write() can add: records that do not shrink, and two notes written twice. */
#define LARGEST_ROUND (1000 * 24 + 4 * NOTE_MAX_TEXT)

/* A second of a PC. */
#define QUICK_INSTRUCTIONS	2000000000
#define COUNT_LABEL		"Collected : "

static char path[32] = "/tmp/limits.XXXXXX";

static uint64_t file_size(void)
{
	struct stat st;

	assert_int_equal(stat(path, &st), 0);
	return st.st_size;
}

/* Adds a round of noise, and perhaps a note. Returns the number of its events. */
static size_t round_write(struct writer *writer, uint64_t time_ns, uint64_t *seed)
{
	static _Alignas(8) struct apmu_rec_switch records[1000];
	size_t count = 1 + synth_random(seed) % ARRAY_SIZE(records) / (1 + synth_random(seed) % 20);
	struct round round = { time_ns, false, 1, {
		{ 0, 0, time_ns, (const void *)records, count * sizeof(*records) }
	} };
	char text[NOTE_MAX_TEXT] = {};

	for (size_t i = 0; i < count; i++)
		records[i] = (struct apmu_rec_switch){
			{ APMU_REC_SWITCH, 1, 0, 0 }, synth_random(seed), synth_random(seed)
		};
	for (size_t left = synth_random(seed) % 3 ? 0 : synth_random(seed) % sizeof(text); left--;)
		text[left] = 1 + synth_random(seed) % 255;
	writer_note(writer, &(struct note){ NOTE_FACT, .fact = { "noise", text } });
	writer_note_after(writer, &(struct note){ NOTE_FACT, .fact = { "echo", text } });
	synth_check(writer_round(writer, &round));
	return count;
}

static void assert_holds(uint64_t switches)
{
	struct reader *reader;

	synth_check(reader_open_file(path, &reader));
	while (reader_next(reader))
		;
	assert_int_equal(reader->model->counts.switches, switches);
	assert_int_equal(reader->source->damaged_chunks, 0);
	assert_true(reader->model->complete);
	synth_check(reader_close(reader));
}

UNIT_TEST(a_full_file_holds_every_round_that_it_took_within_its_limit)
{
	for (uint64_t first = 1; first <= 40; first++) {
		uint64_t seed = first, time_ns = 0, taken = 0, last = 0;
		struct writer_limit limit = { WRITER_MIN_LIMIT + synth_random(&seed) % 100000, 0 };
		struct writer *writer;

		unlink(path);
		synth_check(writer_open(path, limit, &writer) ?: outfile_commit(writer_file(writer), false));
		while (!writer_is_full(writer)) {
			taken += last;
			time_ns += synth_random(&seed) % (200 * NS_PER_MS);
			last = round_write(writer, time_ns, &seed);
		}
		synth_check(writer_end(writer, (struct note_end){ .time_ns = time_ns }));
		synth_check(writer_close(writer));
		assert_in_range(file_size(), limit.bytes - LARGEST_ROUND, limit.bytes);
		assert_holds(taken);
	}
}

UNIT_TEST(a_file_behind_a_link_is_made_private)
{
	char *link = mem_printf("%s.link", path);
	struct writer *writer;
	struct stat st;

	assert_int_equal(chmod(path, 0644) || symlink(path, link), 0);
	synth_check(writer_open(link, (struct writer_limit){}, &writer));
	synth_check(outfile_commit(writer_file(writer), false));
	synth_check(writer_close(writer));
	assert_int_equal(stat(path, &st) || unlink(link), 0);
	assert_int_equal(st.st_mode & 0777, 0600);
	free(link);
}

/* @copies chunks of @body, deflated as far as it will go. */
static void bomb_write(enum chunk_kind kind, const struct buffer *body, uint32_t copies)
{
	struct chunk_header header = { CHUNK_MAGIC, kind, CHUNK_DEFLATE, .plain_size = body->size };
	uint8_t *stored = mem_zalloc(body->size);
	z_stream z = { .next_in = body->data, .avail_in = body->size, .next_out = stored,
		       .avail_out = body->size };
	FILE *file = fopen(path, "wb");

	deflateInit2(&z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
	assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
	header.stored_size = z.total_out;
	header.body_crc = chunk_crc(stored, z.total_out);
	fwrite(&(struct file_header){ FILE_MAGIC, FILE_VERSION, 0 }, sizeof(struct file_header), 1,
	       file);
	for (; header.sequence < copies; header.sequence++) {
		header.header_crc = chunk_header_crc(&header);
		fwrite(&header, sizeof(header), 1, file);
		fwrite(stored, z.total_out, 1, file);
	}
	deflateEnd(&z);
	fclose(file);
	free(stored);
}

/* Of 'info' under @runner. It is the program that users run: the sanitizers need terabytes of addresses. */
static const char *refusal(const char *runner)
{
	char *command = mem_printf("%s build/host/pmuread info -i %s 2>&1", runner, path);
	FILE *pipe = popen(command, "r");
	static char output[8192];

	output[fread(output, 1, sizeof(output) - 1, pipe)] = '\0';
	assert_int_equal(WEXITSTATUS(pclose(pipe)), ERROR_FAILURE);
	free(command);
	return output;
}

/* Instructions are counted, as the time that they take depends on the host and on its load. */
static void assert_refused_under_a_cap(const char *cause)
{
	const char *output = refusal("ulimit -v 262144;");

	assert_contains(output, cause);
	assert_contains(output, "fix: ");
	output = refusal("valgrind --tool=callgrind --callgrind-out-file=/dev/null");
	assert_contains(output, cause);
	assert_contains(output, COUNT_LABEL);
	assert_in_range(strtoull(strstr(output, COUNT_LABEL) + strlen(COUNT_LABEL), NULL, 10), 1,
			QUICK_INSTRUCTIONS);
}

UNIT_TEST(gigabytes_of_padding_are_refused)
{
	struct buffer body = {};

	memset(buffer_reserve(&body, CHUNK_MAX_BYTES), 0, CHUNK_MAX_BYTES);
	body.size = CHUNK_MAX_BYTES;
	bomb_write(CHUNK_EVENTS, &body, 1000);
	assert_refused_under_a_cap("inflates to too much");
	buffer_free(&body);
}

UNIT_TEST(a_million_notes_in_a_few_kilobytes_are_refused)
{
	struct buffer body = {};

	for (uint64_t i = 0; i < 1000000; i++)
		note_encode(&body, &(struct note){ NOTE_SEGMENT, .segment = { .file = i % 1000 } });
	bomb_write(CHUNK_NOTES, &body, 1);
	assert_refused_under_a_cap("too many notes");
	buffer_free(&body);
}

/* One entry, whose two tasks are loose words that go up by two each time. */
UNIT_TEST(two_million_tasks_in_a_few_kilobytes_are_refused)
{
	const uint64_t count = 1000000;
	struct buffer literals = {}, body = {};

	buffer_add(&literals, (uint8_t[]){ 0, 1, 0, 0, 0 }, 5);
	buffer_add_varint(&literals, 2 * count);
	buffer_add(&literals, (uint8_t[]){ APMU_REC_SWITCH, 1, 0, 2, 1 }, 5);
	buffer_add_varint(&body, count * sizeof(struct apmu_rec_switch));
	buffer_add(&body, (uint8_t[]){ APMU_REC_SWITCH, 3, 0, literals.size }, 4);
	buffer_add_varint(&body, count);
	buffer_add_varint(&body, 3 * count);
	buffer_add(&body, literals.data, literals.size);
	for (uint64_t i = 0; i < count; i++)
		buffer_add_varint(&body, !!i);
	/* A little variety keeps it within the limit on unpacking. */
	for (uint64_t i = 0, seed = 1; i < count; i++)
		buffer_add(&body, (uint8_t[]){ i % 100 ? 0 : synth_random(&seed) % 128, 4, 4 }, 3);
	bomb_write(CHUNK_EVENTS, &body, 1);
	assert_refused_under_a_cap("tasks at once");
	buffer_free(&literals);
	buffer_free(&body);
}

UNIT_TEST(the_writer_stays_within_the_limits_on_notes)
{
	struct synth *synth = synth_new(NULL);

	for (int i = 0; i < 4 * CHUNK_FREE_NOTES; i++)
		note_send(&synth->notes, &(struct note){ NOTE_MODULE_CHANGE, .time_ns = 1 });
	synth_sample(synth, 100, 0x1000, 1, 0);
	synth_next(synth_read(synth), EVENT_SAMPLE);
	synth_free(synth);
}

static int setup(void **state)
{
	(void)state;
	return close(mkstemp(path)) ||
	       system("flock build/host.lock env -u MAKEFLAGS -u MAKELEVEL make -s pmuread");
}

static int teardown(void **state)
{
	(void)state;
	return unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_file_holds_every_round_that_it_took_within_its_limit),
		cmocka_unit_test(a_file_behind_a_link_is_made_private),
		cmocka_unit_test(gigabytes_of_padding_are_refused),
		cmocka_unit_test(a_million_notes_in_a_few_kilobytes_are_refused),
		cmocka_unit_test(two_million_tasks_in_a_few_kilobytes_are_refused),
		cmocka_unit_test(the_writer_stays_within_the_limits_on_notes),
	};

	return cmocka_run_group_tests(tests, setup, teardown);
}
