// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"
#include "render/export/perf_script.h"
#include "render/text/event_listing.h"

struct script_args {
	struct time_range range;
	bool as_perf;
};

static const struct option_spec script_options[] = {
	{ 0, "time", "FROM,TO", "only this range, in seconds as printed", option_set_time_range,
	  offsetof(struct script_args, range) },
	{ 0, "header", NULL, "only the samples, as 'perf script --header' prints them",
	  option_set_flag, offsetof(struct script_args, as_perf) },
	{}
};

static void script_print_as_perf(struct view *view, const struct time_range *range)
{
	const struct event *event;

	perf_script_header(stdout, view->model);
	while (!ferror(stdout) && (event = reader_next(view->reader)))
		if (time_range_holds(range, event->time_ns))
			perf_script_sample(stdout, view->model, event);
}

static void script_print(struct view *view, const struct time_range *range)
{
	struct json json = { .out = stdout };
	bool as_json = view->format == FORMAT_JSON;
	const struct event *event;

	if (as_json) {
		json_open_object(&json, NULL);
		json_open_array(&json, "events");
	}
	while (!ferror(stdout) && (event = reader_next(view->reader))) {
		if (!time_range_holds(range, event->time_ns))
			continue;
		if (as_json)
			listing_json(&json, view->model, event);
		else if (event->type != EVENT_TASK && event->type != EVENT_CONTEXT)
			listing_print(stdout, view->model, event);
	}
	if (as_json) {
		json_close(&json);
		json_close(&json);
	}
}

static struct error *script_run(int argc, char **argv)
{
	struct view view = {
		.no_csv = true,
		.session = {
			.default_events = "cycles", .default_record = LIVE_ARGS_DEFAULT_RECORD,
		},
	};
	struct script_args args = {};
	struct error *err = view_parse(&view, &script_command, argc, argv, script_options, &args);

	if (!err && args.as_perf && view.format != FORMAT_TEXT)
		err = error_fix(error_usage("--header and --json are different formats"),
				"give one of them");
	view.session.request.command_to_stderr = args.as_perf;
	view.range = &args.range;
	err = err ?: view_open(&view);
	if (!err)
		(args.as_perf ? script_print_as_perf : script_print)(&view, &args.range);
	return view_close(&view, err);
}

const struct command script_command = {
	.name = "script",
	.summary = "list every event in time order",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "A line gives the running task, its thread ID, the CPU, the time and the event.\n"
		   "A task in an event is NAME:TID[PRIORITY]. A figure after ~ is an estimate.\n"
		   "\nExamples:\n"
		   "  pmuread script | less\n"
		   "  pmuread script --time 12.5,12.6 --json\n"
		   "  pmuread script --header | stackcollapse-perf.pl | flamegraph.pl >cpu.svg\n",
	.run = script_run,
};
