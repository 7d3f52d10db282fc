// SPDX-License-Identifier: GPL-2.0
/*
 * Any terminal log is survived, reads the same whatever pieces it comes in, and
 * does not spoil a transfer that follows it.
 */
#include <string.h>

#include "base/base64.h"
#include "base/order.h"
#include "stream/chunk.h"
#include "stream/serial_log.h"
#include "support/fuzz.h"

#define MOST_RANGES	5
#define MOST_JOINED	4096	/* lines; a summary alone can claim a million */
#define CHECKED_BYTES	(SERIAL_LETTERS / 4 * 3 - 4)

static bool log_read(struct serial_log *log, const uint8_t *data, size_t size, size_t piece)
{
	struct error *err = NULL;

	for (size_t at = 0; !err && at < size; at += piece)
		err = serial_log_feed(log, data + at, min_u64(piece, size - at));
	err = err ?: serial_log_end(log);
	error_free(err);
	return !err;
}

static void transfer_check(struct transfer *transfer)
{
	struct buffer file = {};
	uint32_t last = 0;
	size_t ranges = 1;
	char *gaps;

	transfer_settle(transfer);
	array_for_each(line, &transfer->lines) {
		assert(last < line->number && line->number <= transfer_length(transfer));
		last = line->number;
	}
	gaps = transfer_gaps(transfer, MOST_RANGES);
	for (const char *at = gaps; *at; at++)
		ranges += *at == ',';
	assert(ranges <= MOST_RANGES && !*gaps == transfer_is_whole(transfer));
	if (transfer_length(transfer) <= MOST_JOINED && transfer_join(transfer, &file))
		assert(!*gaps && file.size == transfer->summary.size);
	buffer_free(&file);
	free(gaps);
}

static void log_check_next_line(struct serial_log *log)
{
	const struct serial_line line = { .transfer = 1, .number = 7, .data = "after the noise" };
	char text[SERIAL_LETTERS + 2] = { SERIAL_MARK };
	const struct transfer *last;

	serial_encode(&line, text + 1);
	if (!log_read(log, (uint8_t *)text, SERIAL_LETTERS + 1, SERIAL_LETTERS))
		return;
	last = &log->transfers.items[log->transfers.count - 1];
	assert(!memcmp(&last->lines.items[last->lines.count - 1], &line, sizeof(line)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct serial_log whole = {}, pieces = {};
	bool accepted = log_read(&whole, data, size, size);

	assert(accepted == log_read(&pieces, data, size, 1 + size % 7));
	assert(whole.nr_lines == pieces.nr_lines && whole.mended == pieces.mended);
	array_for_each(transfer, &whole.transfers)
		transfer_check(transfer);
	if (accepted)
		log_check_next_line(&pieces);
	serial_log_free(&whole);
	serial_log_free(&pieces);
	return 0;
}

/* Puts the checksum of a changed line right, so that its fields reach the code behind it. */
static void line_seal(char *letters)
{
	uint8_t bytes[CHECKED_BYTES + 4];
	uint32_t crc;

	for (size_t i = 0; i < SERIAL_LETTERS / 4; i++)
		if (!base64_decode(bytes + 3 * i, letters + 4 * i))
			return;
	crc = __builtin_bswap32(chunk_crc(bytes, CHECKED_BYTES));
	memcpy(bytes + CHECKED_BYTES, &crc, sizeof(crc));
	for (size_t i = 0; i < SERIAL_LETTERS / 4; i++)
		base64_encode(letters + 4 * i, bytes + 3 * i, 3);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size = LLVMFuzzerMutate(data, size, room);
	for (size_t at = 0; seed % 2 && at + SERIAL_LETTERS < size; at++)
		if (data[at] == SERIAL_MARK)
			line_seal((char *)data + at + 1);
	return size;
}
