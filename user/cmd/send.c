// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/latency/incident_log.h"
#include "base/clock.h"
#include "base/mem.h"
#include "cli/latency_mode.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "stream/chunk.h"
#include "stream/serial.h"

#define SEND_MAX_WORST		1000
#define SEND_SUMMARY_COPIES	3

/* A millisecond of each of ten incidents takes half a second to send. */
#define SEND_LEAD_NS		NS_PER_MS

/* These hold the recording's random number. The header's own CRC would cancel it out. */
#define SEND_NAMING_BYTES (sizeof(struct file_header) + offsetof(struct chunk_header, header_crc))

/* With its mark and CR LF, at ten bits a letter and 115200 baud. */
#define SEND_LINE_BYTES		(SERIAL_LETTERS + 3)
#define SEND_LINE_NS		(SEND_LINE_BYTES * 10 * NS_PER_S / 115200)
#define SEND_LONG_NS		(60 * NS_PER_S)

struct line_range {
	uint32_t first, last;
};

struct send {
	const char *input;
	struct latency_options latency;
	ARRAY(struct line_range) ranges;	/* none: all lines */
	uint32_t nr_sent;
};

static struct error *send_set_lines(void *field, const char *text)
{
	char *copy = mem_strdup(text), *rest = copy;
	struct send *send = field;
	struct error *err = NULL;

	while (!err && rest) {
		struct line_range *range = array_push(&send->ranges);
		char *last = strsep(&rest, ","), *first;

		last += strspn(last, " ");
		first = strsep(&last, "-");
		err = option_set_count(&range->first, first);
		range->last = last ? UINT32_MAX : range->first;
		if (!err && last && *last)
			err = option_set_count(&range->last, last);
		if (!err && range->last < range->first)
			err = error_usage("the range '%s-%s' runs backwards", first, last);
	}
	free(copy);
	return err;
}

#define AT(member) offsetof(struct send, member)

static const struct option_spec send_options[] = {
	{ 'i', "input", "FILE", "the recording to send (" VIEW_DEFAULT_PATH "); - is stdin",
	  option_set_text, AT(input) },
	{ 0, "lines", "LIST", "only these lines, as 'pmuread receive' names them", send_set_lines,
	  0 },
	{ 'w', "worst", "N", "only the N worst incidents, each from 1 ms before", option_set_count,
	  AT(latency.keep) },
	{ 0, "irq", "NAME", "with --worst, those of this IRQ", option_add_choice,
	  AT(latency.irqs) },
	{ 0, "task", "NAME", "with --worst, those of this task", option_add_choice,
	  AT(latency.tasks) },
	{ 0, "threshold", "TIME", "with --worst, what counts as late", option_set_latency,
	  AT(latency.threshold_ns) },
	{}
};

static bool send_wants(const struct send *send, uint32_t number)
{
	array_for_each(range, &send->ranges)
		if (range->first <= number && number <= range->last)
			return true;
	return !send->ranges.count || number == SERIAL_SUMMARY;
}

static void send_line(struct send *send, const struct serial_line *line)
{
	char text[SERIAL_LETTERS + 1];

	if (!send_wants(send, line->number))
		return;
	serial_encode(line, text);
	printf("%c%s\n", SERIAL_MARK, text);
	send->nr_sent++;
}

static struct error *send_too_large(void)
{
	return error_fix(error_new("the recording is over %u MiB, too much for a serial line",
				   SERIAL_MAX_BYTES >> 20), "send its incidents with --worst 10");
}

static size_t send_read(FILE *file, struct serial_line *line)
{
	memset(line->data, 0, sizeof(line->data));
	line->number++;
	return fread(line->data, 1, sizeof(line->data), file);
}

static struct error *send_stream(struct send *send, FILE *file)
{
	struct serial_summary summary = {};
	struct serial_line line = {};
	size_t size = send_read(file, &line);

	if (!ferror(file) && memcmp(line.data, FILE_MAGIC, strlen(FILE_MAGIC)) != 0)
		return error_fix(error_new("%s is not a recording", send->input),
				 "name a file from 'pmuread record' with -i");
	line.transfer = chunk_crc(line.data, SEND_NAMING_BYTES) & UINT16_MAX;
	if (size)
		puts("\nSave this terminal's log, and give it to 'pmuread receive' on the PC.");
	for (; size && !ferror(stdout); size = send_read(file, &line)) {
		if (line.number > SERIAL_MAX_LINES)
			return send_too_large();
		summary.size += size;
		summary.crc = crc32(summary.crc, line.data, size);
		send_line(send, &line);
	}
	if (ferror(file))
		return error_fix(error_errno(errno, "cannot read %s", send->input),
				 "name a recording with -i");
	serial_put_summary(&line, summary);
	for (int i = 0; i < SEND_SUMMARY_COPIES; i++)
		send_line(send, &line);
	fflush(stdout);
	notice("sent transfer %04x: %s as %s of text", line.transfer, unit_bytes(summary.size).text,
	       unit_bytes((uint64_t)send->nr_sent * SEND_LINE_BYTES).text);
	return NULL;
}

static struct error *send_check_size(const struct send *send, FILE *file)
{
	struct stat st;
	uint64_t ns;

	if (fstat(fileno(file), &st) || !S_ISREG(st.st_mode))
		return NULL;
	if (st.st_size > SERIAL_MAX_BYTES)
		return send_too_large();
	ns = serial_lines_for(st.st_size) * SEND_LINE_NS;
	if (ns > SEND_LONG_NS && !send->ranges.count)
		notice("this takes %s at 115200 baud; --worst 10 is shorter",
		       unit_duration(ns).text);
	return NULL;
}

static struct error *send_whole(struct send *send)
{
	FILE *file = strcmp(send->input, "-") ? fopen(send->input, "re") : stdin;
	struct error *err;

	if (!file)
		return error_fix(error_errno(errno, "cannot open %s", send->input),
				 "name a recording with -i");
	err = send_check_size(send, file) ?: send_stream(send, file);
	if (file != stdin)
		fclose(file);
	return err;
}

/* Takes the recording's random number from its contents, so that --lines meets the same bytes. */
static void send_make_repeatable(FILE *file)
{
	struct chunk_header header;
	uint32_t number = 0;

	for (int pass = 0; pass < 2; pass++) {
		for (off_t at = sizeof(struct file_header);
		     pread(fileno(file), &header, sizeof(header), at) == sizeof(header);
		     at += sizeof(header) + header.stored_size) {
			if (!pass)
				number = crc32(number, (uint8_t *)&header.body_crc,
					       sizeof(uint32_t));
			header.recording = number;
			header.header_crc = chunk_header_crc(&header);
			if (pass && pwrite(fileno(file), &header, sizeof(header), at) < 0)
				return;
		}
	}
}

static struct error *send_kept(struct send *send, struct incident_log *log,
			       const struct latency *latency)
{
	char *folder = mem_printf("%s/pmuread-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	bool made = mkdtemp(folder);
	struct error *err = made ? NULL : error_errno(errno, "cannot create %s", folder);
	char *path = mem_printf("%s/worst.bin", folder);
	FILE *file;

	err = err ?: incident_log_write(log, latency_options_of(latency), path, false);
	file = err ? NULL : fopen(path, "r+e");
	if (!file)
		err = error_fix(err ?: error_errno(errno, "cannot open %s", path),
				"set TMPDIR to a writable folder with room");
	if (made) {
		unlink(path);
		rmdir(folder);
	}
	if (file) {
		send_make_repeatable(file);
		err = send_stream(send, file);
		fclose(file);
	}
	free(path);
	free(folder);
	return err;
}

static struct error *send_incidents(struct send *send, struct reader *reader)
{
	struct incident_log *log = incident_log_new(send->latency.keep, SEND_LEAD_NS,
						    INCIDENT_LOG_DEFAULT_BYTES);
	struct latency *latency = incident_log_read(log, reader, send->latency);
	struct incident_log_counts counts = incident_log_counts(log);
	struct error *err = latency_options_choose(&send->latency) ?
			    latency_mode_check(latency) : NULL;

	if (!err && !counts.kept)
		err = error_fix(error_new("%s has no incidents", send->input),
				"lower --threshold, or leave --worst out");
	if (!err && !reader->err)
		err = send_kept(send, log, latency);
	if (!err && counts.cut)
		notice("%zu of the incidents are long, and go without their first events", counts.cut);
	latency_free(latency);
	incident_log_free(log);
	return err;
}

static struct error *send_worst(struct send *send)
{
	struct view view = { .input = send->input };
	struct error *err;

	if (send->latency.keep > SEND_MAX_WORST)
		return error_fix(error_usage("--worst: at most %d", SEND_MAX_WORST),
				 "leave it out to send everything");
	err = view_open(&view);
	return view_close(&view, err ?: send_incidents(send, view.reader));
}

static struct error *send_run(int argc, char **argv)
{
	struct send send = { .input = VIEW_DEFAULT_PATH };
	const struct option_group groups[] = { { send_options, &send }, {} };
	const struct latency_options *latency = &send.latency;
	struct operands operands = { .max = 1 };
	struct error *err = option_parse(&send_command, argc, argv, groups, &operands);

	send.input = operands.items[0] ?: send.input;
	if (!err && !latency->keep && (latency_options_choose(latency) || latency->threshold_ns))
		err = error_fix(error_usage("--irq, --task and --threshold choose incidents"),
				"add --worst 10");
	err = err ?: (latency->keep ? send_worst : send_whole)(&send);
	array_free(&send.ranges);
	return err;
}

const struct command send_command = {
	.name = "send",
	.summary = "print a recording as text, for a serial console",
	.usage = "[OPTIONS]",
	.details = "Turn on the terminal's log first. Each line has a checksum, and kernel messages\n"
		   "may go on meanwhile. 115200 baud carries 7 KB of recording a second.\n"
		   "\nExamples:\n"
		   "  pmuread send\n"
		   "  pmuread send --worst 10\n"
		   "  pmuread send --worst 10 --lines 17,90-93    again, what arrived damaged\n",
	.run = send_run,
};
