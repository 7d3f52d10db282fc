// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "base/order.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/unit.h"

#define RECORD_PROGRESS_NS NS_PER_S
#define RECORD_MAX_FILES 1000

static struct error *record_set_size(void *field, const char *text)
{
	struct error *err = option_set_bytes(field, text);

	if (!err && *(uint64_t *)field < WRITER_MIN_LIMIT)
		return error_fix(error_usage("'%s' is less than %dK", text, WRITER_MIN_LIMIT >> 10),
				 "give a size with a unit, such as 512K or 8M");
	return err;
}

static struct error *record_set_files(void *field, const char *text)
{
	struct error *err = option_set_count(field, text);

	if (!err && (*(uint32_t *)field < 2 || *(uint32_t *)field > RECORD_MAX_FILES))
		return error_usage("a rotation has from 2 to %d files", RECORD_MAX_FILES);
	return err;
}

static const struct option_spec record_options[] = {
	{ 'o', "output", "FILE", "the recording to write (" VIEW_DEFAULT_PATH "); - is stdout",
	  option_set_text, offsetof(struct live_args, request.output) },
	{ 0, "max-size", "SIZE", "stop before the file grows past this, such as 8M",
	  record_set_size, offsetof(struct live_args, request.limit.bytes) },
	{ 0, "rotate", "N", "go on in a new file instead, and keep the last N",
	  record_set_files, offsetof(struct live_args, request.limit.files) },
	{ 'q', "quiet", NULL, "print no progress and no totals", option_set_flag,
	  offsetof(struct live_args, quiet) },
	/* What these ask of perf is always so here. */
	{ 'R', "raw-samples", NULL, NULL, option_ignore, 0 },
	{ 'T', "timestamp", NULL, NULL, option_ignore, 0 },
	{ 'P', "period", NULL, NULL, option_ignore, 0 },
	{ 'N', "no-buildid-cache", NULL, NULL, option_ignore, 0 },
	{ 0, "sample-cpu", NULL, NULL, option_ignore, 0 },
	{}
};

struct record_totals {
	char text[256];
};

static struct record_totals record_totals(const struct reader *reader)
{
	const struct counts *counts = live_counts(reader->live);
	bool inferred = reader->model->setup.config.switch_source == APMU_SOURCE_INFERRED;
	bool points = reader->model->setup.nr_points;
	uint64_t switches = facts_number(&reader->model->facts, "kernel.switches");
	struct record_totals totals;

	snprintf(totals.text, sizeof(totals.text),
		 "%s%s%s samples, %s IRQs, %s switches%s%s%s, %s lost",
		 points ? unit_count(counts->hits).text : "", points ? " hits, " : "",
		 unit_count(counts->samples).text,
		 unit_count(counts->irq_entries ?: counts->irq_exits).text,
		 unit_count(counts->switches).text, inferred ? " seen" : "",
		 switches ? " of " : "", switches ? unit_count(switches).text : "",
		 unit_count(counts_lost(counts)).text);
	return totals;
}

/* Seldom, since a serial console raises interrupts of its own. */
static void record_drain(struct reader *reader, bool quiet)
{
	uint64_t shown_ns = 0;

	if (!quiet)
		notice_progress("recording; Ctrl-C ends it");
	while (reader_next_round(reader)) {
		uint64_t elapsed_ns = model_duration_ns(reader->model);

		if (quiet || elapsed_ns - shown_ns < RECORD_PROGRESS_NS)
			continue;
		shown_ns = elapsed_ns;
		notice_progress("%s: %s", unit_duration(elapsed_ns).text,
				record_totals(reader).text);
	}
}

static void record_tell_of_limit(const struct live_request *request, uint32_t filled)
{
	if (request->limit.files)
		notice("%u files were written; the oldest that is kept is %s.%u", filled + 1,
		       request->output, (uint32_t)min_u64(filled, request->limit.files - 1));
	else
		notice("stopped at --max-size; add --rotate to keep the latest events instead");
}

static struct error *record_check(const struct live_request *request)
{
	if (request->limit.files && !request->limit.bytes)
		return error_fix(error_usage("--rotate needs to know how large a file may grow"),
				 "add --max-size, such as '--max-size 8M'");
	if (request->limit.files && !strcmp(request->output, "-"))
		return error_fix(error_usage("standard output cannot be rotated"),
				 "name a file with -o, or leave out --rotate");
	return NULL;
}

static struct error *record_finish(const struct live_args *session, struct reader *reader)
{
	const char *output = session->request.output;
	struct record_totals totals = record_totals(reader);
	struct unit_text size = unit_bytes(reader->source->bytes);
	uint64_t throttled = live_counts(reader->live)->throttled;
	uint32_t filled = live_files_filled(reader->live);
	struct error *err;

	live_args_report_end(session, reader);
	err = reader_close(reader);
	if (err)
		return err;
	if (throttled)
		notice("%s samples were throttled; sample less often than %s %u",
		       unit_count(throttled).text, session->period ? "-c" : "-F",
		       session->period ?: session->frequency ?: LIVE_ARGS_DEFAULT_HZ);
	if (filled)
		record_tell_of_limit(&session->request, filled);
	if (!session->quiet)
		notice("%s; %s in %s", totals.text, size.text,
		       strcmp(output, "-") ? output : "the pipe");
	return NULL;
}

static struct error *record_run(int argc, char **argv)
{
	struct live_args session = {
		.request.output = VIEW_DEFAULT_PATH,
		.default_events = "cycles",
		.default_record = LIVE_ARGS_DEFAULT_RECORD,
	};
	const struct option_group groups[] = {
		{ record_options, &session },
		{ live_args_sampling_options, &session },
		{ live_args_options, &session },
		{}
	};
	struct operands operands = { .takes_command = true, .bare_command = true };
	struct error *err = option_parse(&record_command, argc, argv, groups, &operands);
	struct reader *reader;

	session.request.command = operands.command;
	err = err ?: record_check(&session.request) ?: live_args_open(&session, &reader);
	if (!err) {
		record_drain(reader, session.quiet);
		err = record_finish(&session, reader);
	}
	live_args_free(&session);
	return err;
}

const struct command record_command = {
	.name = "record",
	.summary = "record samples, interrupts and context switches to a file",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "It runs until Ctrl-C, the end of -d, or the end of the command. A command, -p\n"
		   "or -t narrows the samples; IRQs and switches are those of the whole CPU.\n"
		   "An existing file is kept as FILE.old. With --rotate, FILE is the newest and\n"
		   "FILE.1 the one before, from this run or an earlier; each opens by itself.\n"
		   "\nEvents:\n"
		   "  cycles, instructions, cpu-clock, rNNN (a PMU event number in hex)\n"
		   "      add :u for user code only, or :k for the kernel only\n"
		   "  irq:irq_handler_entry, irq:irq_handler_exit, sched:sched_switch\n"
		   "  SUBSYSTEM:NAME, any other tracepoint, if the kernel has them\n"
		   "  probe:NAME, as defined by 'pmuread probe'\n"
		   "\nExamples:\n"
		   "  pmuread -o trace.bin -d 10\n"
		   "  pmuread record -g -e cycles:u -- gzip big\n"
		   "  pmuread -o /data/trace.bin --max-size 4M --rotate 8\n"
		   "  ssh board pmuread -o - -d 10 > trace.bin\n",
	.run = record_run,
};
