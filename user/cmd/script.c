// SPDX-License-Identifier: GPL-2.0
#include "cmd/view.h"
#include "render/listing.h"

static const struct option_spec script_options[] = {
	{ 0, "time", "FROM,TO", "only this range, in seconds as printed", option_set_time_range, 0 },
	{}
};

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
		.session = { .default_events = "cycles", .default_record = SESSION_DEFAULT_RECORD },
	};
	struct time_range range = {};
	struct error *err = view_parse(&view, &script_command, argc, argv, script_options, &range);

	err = err ?: view_open(&view);
	if (!err)
		script_print(&view, &range);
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
		   "  pmuread script --time 12.5,12.6 --json\n",
	.run = script_run,
};
