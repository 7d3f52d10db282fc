// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cli/event_selector.h"
#include "cli/view.h"
#include "render/export/perf_script.h"
#include "render/text/event_listing.h"

struct script {
	struct view view;
	struct time_range range;
	unsigned int fields;
	bool header, has_fields, all_events;
};

static struct error *script_add_field(void *context, const char *word)
{
	unsigned int *fields = context;
	unsigned int field = perf_script_field(word + (*word == '+' || *word == '-'));

	if (!field)
		return error_fix(error_usage("unknown field '%s'", word),
				 "choose from comm, pid, tid, cpu, time, period, event, ip, sym, "
				 "symoff, dso and srcline");
	*fields = *word == '-' ? *fields & ~field : *fields | field;
	return NULL;
}

static struct error *script_set_fields(void *context, const char *text)
{
	struct script *script = context;

	script->has_fields = true;
	if (*text != '+' && *text != '-')
		script->fields = 0;
	return selector_split(text, script_add_field, &script->fields);
}

static struct error *script_set_rate_or_fields(void *context, const char *text)
{
	struct script *script = context;

	if (option_is_numeric(text) || !strcasecmp(text, "max"))
		return live_args_set_frequency(&script->view.session.frequency, text);
	return script_set_fields(script, text);
}

#define AT(member) offsetof(struct script, member)

static const struct option_spec script_options[] = {
	{ 0, "all-events", NULL, "list IRQs, switches and all else beside the samples",
	  option_set_flag, AT(all_events) },
	{ 0, "fields", "LIST", "what to print of a sample; +NAME adds, -NAME takes away",
	  script_set_fields, 0 },
	{ 'F', "freq", "HZ|LIST", "samples a second when measuring live; or --fields",
	  script_set_rate_or_fields, 0 },
	{ 0, "time", "FROM,TO", "only this range, in seconds as printed", option_set_time_range,
	  AT(range) },
	{ 0, "header", NULL, "describe the recording first, as perf does", option_set_flag,
	  AT(header) },
	{}
};

static void script_print_as_perf(struct script *script)
{
	struct view *view = &script->view;
	const struct event *event;

	if (script->header)
		perf_script_header(stdout, view->model);
	while (!ferror(stdout) && (event = reader_next(view->reader)))
		if (time_range_holds(&script->range, event->time_ns))
			perf_script_event(stdout, view->model, event, script->fields);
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

static struct error *script_check(const struct script *script)
{
	if ((script->header || script->has_fields) &&
	    (script->all_events || script->view.format != FORMAT_TEXT))
		return error_fix(error_usage("%s and %s are different formats",
					     script->header ? "--header" : "--fields",
					     script->all_events ? "--all-events" : "--json"),
				 "give one of them");
	return NULL;
}

static struct error *script_show(struct script *script)
{
	const struct setup *setup = &script->view.model->setup;
	bool sampled = setup->config.nr_counters;

	if (script->has_fields && !sampled && !setup->nr_points)
		return error_fix(error_new("fields are those of samples, and the recording has none"),
				 "leave them out, to list its events");
	if (script->header || script->has_fields ||
	    (sampled && !script->all_events && script->view.format == FORMAT_TEXT))
		script_print_as_perf(script);
	else
		script_print(&script->view, &script->range);
	return NULL;
}

static struct error *script_run(int argc, char **argv)
{
	struct script script = {
		.view.no_csv = true,
		.view.range = &script.range,
		.view.session = {
			.default_events = "cycles", .default_record = LIVE_ARGS_DEFAULT_RECORD,
		},
		.fields = PERF_FIELDS_USUAL,
	};
	struct view *view = &script.view;
	struct error *err = view_parse(view, &script_command, argc, argv, script_options, &script);

	view->session.request.command_to_stderr = !script.all_events;
	err = err ?: script_check(&script);
	err = err ?: view_open(view);
	err = err ?: script_show(&script);
	return view_close(view, err);
}

const struct command script_command = {
	.name = "script",
	.summary = "list the samples, or every event, in time order",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "Samples are printed as 'perf script' prints them. The fields are comm, pid, tid,\n"
		   "cpu, time, period, event, ip, sym, symoff, dso and srcline.\n"
		   "\nWith --all-events or --json, or if nothing was sampled, every event is listed.\n"
		   "A line gives the running task, its thread ID, the CPU, the time and the event.\n"
		   "A task in an event is NAME:TID[PRIORITY]. A figure after ~ is an estimate.\n"
		   "\nExamples:\n"
		   "  pmuread script | stackcollapse-perf.pl | flamegraph.pl >cpu.svg\n"
		   "  pmuread script -F comm,tid,ip,sym\n"
		   "  pmuread script --all-events --time 12.5,12.6\n",
	.run = script_run,
};
