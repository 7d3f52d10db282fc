// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/latency_mode.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/text/verdict.h"

struct latency_args {
	struct latency_mode mode;
	const char *compare;
	uint32_t incident;	/* from 1; 0 if none was asked for */
};

#define AT(member) offsetof(struct latency_args, member)

static const struct option_spec latency_options[] = {
	{ 0, "compare", "OLD", "set the result beside that of an earlier recording",
	  option_set_text, AT(compare) },
	{ 0, "incident", "N", "tell the Nth worst incident, and not the worst", option_set_count,
	  AT(incident) },
	{ 0, "keep", "N", "incidents to list in JSON and CSV (100)", option_set_count,
	  AT(mode.options.keep) },
	{}
};

static struct findings *latency_read(struct latency *latency, struct reader *reader,
				     struct watched_tasks *tasks)
{
	const struct event *event;

	if (reader->live)
		notice_progress("measuring; Ctrl-C ends it early");
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader))) {
			watched_tasks_event(tasks, reader->model, event);
			latency_add(latency, event);
		}
		watched_tasks_round(tasks, reader);
		latency_end_round(latency);
	}
	if (reader->live)
		notice_progress("%s", "");
	return latency_finish(latency);
}

static void latency_print(const struct view *view, const struct findings *findings,
			  const struct reader *old_reader, const struct findings *old, size_t rank)
{
	struct json json = { .out = stdout };

	if (view->format == FORMAT_CSV) {
		verdict_csv(stdout, findings);
	} else if (view->format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		verdict_json(&json, findings, view->model);
		if (old) {
			json_open_object(&json, "before");
			verdict_json(&json, old, old_reader->model);
			json_close(&json);
		}
		json_close(&json);
	} else if (old) {
		verdict_print_change(stdout, old, findings, view->model);
	} else {
		verdict_print(stdout, findings, view->model, rank);
	}
}

static struct error *latency_check_recording(const struct model *model)
{
	if (model->setup.config.record & APMU_RECORD_IRQ_EXIT &&
	    model->setup.config.record & APMU_RECORD_IRQ_ENTRY)
		return NULL;
	return error_fix(error_new("the recording does not have IRQ entries and exits"),
			 "make one with 'pmuread latency -d 60 -o FILE'");
}

/* A measurement cannot be made again, so it shows the worst incident if not the one asked for. */
static struct error *latency_show(struct view *view, struct latency_args *args,
				  struct reader *old_reader)
{
	struct latency_mode *mode = &args->mode;
	struct findings *findings = latency_read(mode->latency, view->reader, &mode->tasks);
	size_t rank = args->incident ? args->incident - 1 : 0;
	const struct findings *before = NULL;
	struct latency *old = NULL;
	struct error *err = NULL;

	if (args->incident > findings->worst.count && !view->reader->err) {
		if (!view->reader->live)
			return error_fix(error_new("there is no incident %u, but only %zu",
						   args->incident, findings->worst.count),
					 "give --incident a lower number, or lower --threshold");
		notice("there is no incident %u", args->incident);
		rank = 0;
	}
	if (old_reader) {
		old = latency_new(old_reader->model, latency_options_of(mode->latency));
		before = latency_read(old, old_reader, &(struct watched_tasks){});
		judgement_compare(findings, view->model, before, old_reader->model);
	}
	if (!view->reader->err && !(old && old_reader->err)) {
		if (latency_mode_has_result(mode->latency))
			latency_print(view, findings, old_reader, before, rank);
		err = latency_mode_conclude(mode->latency, view->model);
	}
	latency_free(old);
	return err;
}

static struct error *latency_run(int argc, char **argv)
{
	struct view view = { .no_sampling = true };
	struct latency_args args = {};
	const struct option_group groups[] = {
		{ latency_mode_options, &args.mode }, { latency_options, &args }, {}
	};
	struct error *err = view_parse_groups(&view, &latency_command, argc, argv, groups);
	struct reader *old = NULL;

	if (!err && args.incident && (args.compare || view.format != FORMAT_TEXT))
		err = error_fix(error_usage("--incident chooses what the plain screen tells"),
				"leave out --compare, --json and --csv");
	if (args.incident > (args.mode.options.keep ?: LATENCY_DEFAULT_KEEP))
		args.mode.options.keep = args.incident;
	if (!err && args.compare)
		err = reader_open_file(args.compare, &old) ?: latency_check_recording(old->model);
	if (!err && old)
		latency_options_adopt_victims(&args.mode.options, old->model);
	err = err ?: latency_mode_open(&args.mode, &view);
	err = err ?: latency_check_recording(view.model);
	err = err ?: latency_show(&view, &args, old);
	latency_mode_free(&args.mode);
	if (old)
		err = error_first(reader_close(old), err);
	return view_close(&view, err);
}

const struct command latency_command = {
	.name = "latency",
	.summary = "find the late responses, and name their cause",
	.usage = "[OPTIONS] [FILE | -- COMMAND]",
	.details = "It follows each device interrupt, each real-time task and each marked request\n"
		   "until its work is done, and explains a late one through all that it waited for.\n"
		   "Without tracepoints a task is followed only until it runs. Measuring live is\n"
		   "finer than reading a plain recording, and -o keeps that detail, with the victims\n"
		   "and the threshold. The answer is late, on time, or could not tell and why.\n"
		   "\nExamples:\n"
		   "  pmuread latency -d 60 -o before.bin\n"
		   "  pmuread latency -d 60 --compare before.bin\n"
		   "  pmuread latency --irq eth0 --threshold 200us -d 10\n"
		   "  pmuread latency --mark query --max 20ms -d 60\n"
		   "  pmuread latency --task cyclictest --max 1ms -- cyclictest -p 80 -D 60\n",
	.run = latency_run,
};
