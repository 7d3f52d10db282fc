// SPDX-License-Identifier: GPL-2.0
#include "stream/serial_log.h"

#include <string.h>

#include "base/base64.h"
#include "base/mem.h"
#include "base/order.h"
#include "stream/chunk.h"

#define ESCAPE 0x1b

static void log_refuse(struct serial_log *log, uint32_t limit, const char *what)
{
	if (!log->err)
		log->err = error_fix(error_new("the log has more than %u %s", limit, what),
				     "cut it down to the transfer that you want");
}

/* Moves the transfer to the end of the list. */
static struct transfer *log_transfer(struct serial_log *log, uint32_t id)
{
	struct transfer found = { .id = id };

	for (size_t i = log->transfers.count; i--;) {
		if (log->transfers.items[i].id != id)
			continue;
		found = log->transfers.items[i];
		array_remove(&log->transfers, i, 1);
		break;
	}
	*array_push(&log->transfers) = found;
	if (log->transfers.count > SERIAL_LOG_MAX_TRANSFERS)
		log_refuse(log, SERIAL_LOG_MAX_TRANSFERS, "transfers");
	return &log->transfers.items[log->transfers.count - 1];
}

static bool log_try(struct serial_log *log, const char *letters)
{
	struct transfer *transfer;
	struct serial_line line;

	if (log->err || !serial_decode(&line, letters))
		return false;
	if (++log->nr_lines > SERIAL_LOG_MAX_LINES)
		log_refuse(log, SERIAL_LOG_MAX_LINES, "lines of transfers");
	if (line.number > SERIAL_MAX_LINES ||
	    (line.number == SERIAL_SUMMARY && serial_get_summary(&line).size > SERIAL_MAX_BYTES)) {
		log_refuse(log, SERIAL_MAX_BYTES >> 20, "MiB in one transfer");
		return false;
	}
	transfer = log_transfer(log, line.transfer);
	if (line.number == SERIAL_SUMMARY) {
		transfer->summary = serial_get_summary(&line);
		transfer->has_summary = true;
	} else {
		*array_push(&transfer->lines) = line;
	}
	log->start_size = 0;
	return true;
}

/*
 * A message without a timestamp runs on from the letters before it, and a
 * terminal's timestamp may run into those after it. So the seam is searched for.
 */
static bool log_mend(struct serial_log *log, const char *run, size_t size)
{
	char letters[SERIAL_LETTERS];

	for (size_t seam = log->start_size; seam && seam + size >= SERIAL_LETTERS; seam--) {
		size_t rest = SERIAL_LETTERS - seam;

		memcpy(letters, log->start, seam);
		memcpy(letters + seam, run + size - rest, rest);
		if (log_try(log, letters)) {
			log->mended++;
			return true;
		}
	}
	return false;
}

static void log_hold(struct serial_log *log, const char *run, size_t size)
{
	size = min_u64(size, SERIAL_LETTERS - 1 - log->start_size);
	memcpy(log->start + log->start_size, run, size);
	log->start_size += size;
}

/* "[  12.345678]". */
static bool text_is_kernel_time(const char *text)
{
	size_t digits;

	if (*text++ != '[')
		return false;
	text += strspn(text, " ");
	digits = strspn(text, "0123456789");
	return digits && text[digits] == '.';
}

/* Takes a run of letters, which lies in the terminal's line. */
static void log_take_run(struct serial_log *log, const char *run, size_t size)
{
	bool marked = run > log->text && run[-1] == SERIAL_MARK;

	if (size >= SERIAL_LETTERS && log_try(log, run))
		return;
	if (size > SERIAL_LETTERS && log_try(log, run + size - SERIAL_LETTERS))
		return;
	if (!marked && log_mend(log, run, size))
		return;
	if (marked)
		log->start_size = 0;
	if (marked || text_is_kernel_time(run + size))
		log_hold(log, run, size);
}

static void log_take_text(struct serial_log *log)
{
	log->text[log->text_size] = '\0';
	for (const char *at = log->text, *end; *at; at = end + !!*end) {
		for (end = at; base64_value(*end) >= 0;)
			end++;
		if (end > at)
			log_take_run(log, at, end - at);
		else if (*at == SERIAL_MARK && text_is_kernel_time(at + 1))
			log->start_size = 0;
	}
	log->text_size = 0;
}

/* Returns whether @byte belongs to a colour code, a cursor movement or a window's title. */
static bool log_skip_escape(struct serial_log *log, uint8_t byte)
{
	if (byte == ESCAPE)
		log->state = LOG_ESCAPE;
	else if (log->state == LOG_PLAIN)
		return false;
	else if (log->state == LOG_TITLE)
		log->state = byte == '\a' ? LOG_PLAIN : LOG_TITLE;
	else if (log->state == LOG_CONTROL)
		log->state = byte >= '@' ? LOG_PLAIN : LOG_CONTROL;
	else if (byte == '[' || byte == ']')
		log->state = byte == '[' ? LOG_CONTROL : LOG_TITLE;
	else if (byte >= '0')
		log->state = LOG_PLAIN;
	return true;
}

/* Dropping control codes also undoes UTF-16, and flow control that leaked into the log. */
static void log_take_byte(struct serial_log *log, uint8_t byte)
{
	if (byte == '\n' || byte == '\r') {
		log->state = LOG_PLAIN;
		log_take_text(log);
	} else if (!log_skip_escape(log, byte) && (byte >= ' ' || byte == '\t')) {
		if (log->text_size == sizeof(log->text) - 1)
			log_take_text(log);
		log->text[log->text_size++] = byte;
	}
}

static struct error *log_take_error(struct serial_log *log)
{
	struct error *err = log->err;

	log->err = NULL;
	return err;
}

struct error *serial_log_feed(struct serial_log *log, const void *data, size_t size)
{
	const uint8_t *bytes = data;

	log->bytes += size;
	if (log->bytes > SERIAL_LOG_MAX_BYTES)
		log_refuse(log, SERIAL_LOG_MAX_BYTES >> 20, "MiB");
	for (size_t i = 0; i < size && !log->err; i++)
		log_take_byte(log, bytes[i]);
	return log_take_error(log);
}

struct error *serial_log_end(struct serial_log *log)
{
	log_take_byte(log, '\n');
	return log_take_error(log);
}

void serial_log_free(struct serial_log *log)
{
	array_for_each(transfer, &log->transfers)
		array_free(&transfer->lines);
	array_free(&log->transfers);
}

static int line_compare(const void *left, const void *right)
{
	const struct serial_line *a = left, *b = right;

	/* Of two versions of a last line, that of a recording which has grown since leads. */
	return order_u64(a->number, b->number) ?: memcmp(b->data, a->data, sizeof(a->data));
}

void transfer_settle(struct transfer *transfer)
{
	uint32_t last = transfer->has_summary ? transfer_length(transfer) : UINT32_MAX;
	struct serial_line *lines = transfer->lines.items;
	size_t kept = 0;

	array_sort(&transfer->lines, line_compare);
	for (size_t i = 0; i < transfer->lines.count && lines[i].number <= last; i++)
		if (!kept || lines[kept - 1].number != lines[i].number)
			lines[kept++] = lines[i];
	transfer->lines.count = kept;
}

uint32_t transfer_length(const struct transfer *transfer)
{
	size_t count = transfer->lines.count;

	if (transfer->has_summary)
		return serial_lines_for(transfer->summary.size);
	return count ? transfer->lines.items[count - 1].number : 0;
}

static void gap_print(FILE *out, uint32_t first, uint32_t last, size_t index)
{
	fprintf(out, "%s%u", index ? "," : "", first);
	if (last == UINT32_MAX)
		fputc('-', out);
	else if (last > first)
		fprintf(out, "-%u", last);
}

/* Gaps with at most @slack lines between them count as one. Returns how many there are. */
static size_t transfer_print_gaps(const struct transfer *transfer, FILE *out, uint32_t slack)
{
	uint32_t end = transfer->has_summary ? transfer_length(transfer) : UINT32_MAX;
	uint32_t next = 1, first = 0, last = 0;
	size_t count = 0;

	for (size_t i = 0; i <= transfer->lines.count; i++) {
		uint32_t upto =
			i < transfer->lines.count ? transfer->lines.items[i].number - 1 : end;

		if (upto >= next) {
			if (first && next - last - 1 > slack) {
				gap_print(out, first, last, count++);
				first = 0;
			}
			first = first ?: next;
			last = upto;
		}
		next = upto + 2;
	}
	if (first)
		gap_print(out, first, last, count++);
	return count;
}

char *transfer_gaps(const struct transfer *transfer, size_t most)
{
	for (uint32_t slack = 0;; slack += slack / 2 + 1) {
		size_t size, count;
		char *text;
		FILE *out = mem_open_text(&text, &size);

		count = transfer_print_gaps(transfer, out, slack);
		fclose(out);
		if (count <= most)
			return text;
		free(text);
	}
}

bool transfer_join(const struct transfer *transfer, struct buffer *file)
{
	size_t size = (size_t)transfer_length(transfer) * SERIAL_DATA_BYTES;
	uint8_t *bytes = memset(buffer_reserve(file, size), 0, size);

	array_for_each(line, &transfer->lines)
		memcpy(bytes + (line->number - 1) * SERIAL_DATA_BYTES, line->data,
		       SERIAL_DATA_BYTES);
	if (transfer->has_summary)
		size = transfer->summary.size;
	file->size += size;
	return transfer_is_whole(transfer) && chunk_crc(bytes, size) == transfer->summary.crc;
}
