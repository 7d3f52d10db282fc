// SPDX-License-Identifier: GPL-2.0
/*
 * Any file is refused or shown, by every view. Inputs are true recordings: the
 * mutator opens a chunk, changes it and seals it again, to get past the checksums.
 * The word that the file's header leaves unused chooses the view.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/order.h"
#include "cli/command.h"
#include "stream/unpack.h"
#include "support/fuzz.h"

#define MAX_WORDS	6
#define MAX_GROWTH	64

static const struct {
	const struct command *command;
	char *words[MAX_WORDS];
} views[] = {
	{ &info_command, {} },
	{ &info_command, { "--json" } },
	{ &report_command, {} },
	{ &report_command, { "--json" } },
	{ &script_command, {} },
	{ &script_command, { "--all-events" } },
	{ &script_command, { "--json" } },
	{ &irq_command, {} },
	{ &irq_command, { "--json" } },
	{ &sched_command, {} },
	{ &sched_command, { "--json" } },
	{ &latency_command, {} },
	{ &latency_command, { "--json" } },
	{ &report_command, { "-g", "--children" } },
	{ &report_command, { "--sort", "cpu,tid,context,srcline", "--csv" } },
	{ &irq_command, { "--per-cpu", "--histogram" } },
	{ &sched_command, { "--timeline" } },
	{ &lock_command, { "--all" } },
	{ &lock_command, { "--by-caller", "--json" } },
	{ &trace_command, {} },
	{ &trace_command, { "--json" } },
	{ &flame_command, { "-o", "-" } },
	{ &flame_command, { "--off-cpu", "-o", "-" } },
	{ &export_command, { "--format", "chrome", "-o", "-" } },
	{ &export_command, { "--format", "html", "-o", "-" } },
	{ &export_command, { "--format", "pprof", "-o", "-" } },
};

static void view_run(size_t index, char *path)
{
	char *argv[MAX_WORDS + 4] = { "pmuread", "-i", path };
	int argc = 3;

	for (char *const *word = views[index].words; *word; word++)
		argv[argc++] = *word;
	error_free(views[index].command->run(argc, argv));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file_header header = {};
	int fd = memfd_create("recording", 0);
	char path[32];

	assert(write(fd, data, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	memcpy(&header, data, min_u64(size, sizeof(header)));
	/* A kept finding must outlive a change to the table, so a replay tries every view. */
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		if (!LLVMFuzzerMutate || i == header.reserved % ARRAY_SIZE(views))
			view_run(i, path);
	close(fd);
	return 0;
}

static void bytes_mutate(struct buffer *bytes)
{
	buffer_reserve(bytes, MAX_GROWTH);
	bytes->size = LLVMFuzzerMutate(bytes->data, bytes->size, bytes->size + MAX_GROWTH);
}

/* Changes a few records, and keeps their sizes. */
static void section_mutate(const struct section *section)
{
	size_t start = lrand48() % (section->size + 1), left = 1 + lrand48() % 3;

	for (size_t at = 0; at < section->size && left;) {
		struct apmu_rec *rec = (void *)(section->data + at);
		struct apmu_rec before = *rec;

		if (at + record_size(rec) > start) {
			LLVMFuzzerMutate((uint8_t *)rec, record_size(rec), record_size(rec));
			rec->words = before.words;
			left--;
		}
		at += record_size(rec);
	}
}

static void events_mutate(struct buffer *body)
{
	static struct unpacker unpacker;
	static struct packer packer;
	struct chunk_header header;
	struct buffer stored = {};
	struct round round;

	if (!unpacker_start(&unpacker, cursor_over(body->data, body->size)) ||
	    unpacker.record_bytes > CHUNK_MAX_RECORD_BYTES)
		return;
	while (unpacker_has_round(&unpacker) && unpacker_next(&unpacker, &round)) {
		if (round.nr_sections)
			section_mutate(&round.sections[lrand48() % round.nr_sections]);
		packer_add(&packer, &round);
	}
	packer_finish(&packer, &header, &stored);
	chunk_decode(&header, stored.data, body);
	buffer_free(&stored);
}

static void chunk_mutate(struct buffer *out, struct chunk_header header, const uint8_t *stored)
{
	struct buffer body = {};

	if (header.plain_size <= CHUNK_MAX_BYTES)
		chunk_decode(&header, stored, &body);
	if (header.kind == CHUNK_EVENTS && lrand48() % 4)
		events_mutate(&body);
	else
		bytes_mutate(&body);
	header.encoding = CHUNK_PLAIN;
	header.flags = 0;
	header.stored_size = body.size;
	header.plain_size = body.size;
	header.body_crc = chunk_crc(body.data, body.size);
	header.header_crc = chunk_header_crc(&header);
	buffer_add(out, &header, sizeof(header));
	buffer_add(out, body.data, body.size);
	buffer_free(&body);
}

static void file_mutate(struct buffer *out, struct cursor in)
{
	struct chunk_header header;
	struct file_header first;

	memcpy(&first, cursor_take(&in, sizeof(first)).at, sizeof(first));
	if (lrand48() % 2)
		first.reserved = lrand48();
	buffer_add(out, &first, sizeof(first));
	while (in.left >= sizeof(header)) {
		struct cursor stored;

		memcpy(&header, cursor_take(&in, sizeof(header)).at, sizeof(header));
		stored = cursor_take(&in, header.stored_size);
		if (in.failed || !(lrand48() % 50))
			continue;
		if (lrand48() % 3) {
			buffer_add(out, &header, sizeof(header));
			buffer_add(out, stored.at, stored.left);
		} else {
			chunk_mutate(out, header, stored.at);
		}
	}
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	struct buffer out = {};

	srand48(seed);
	if (size < sizeof(struct file_header) || !(lrand48() % 10))
		return LLVMFuzzerMutate(data, size, room);
	file_mutate(&out, cursor_over(data, size));
	size = min_u64(out.size, room);
	memcpy(data, out.data, size);
	buffer_free(&out);
	return size;
}
