// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "base/mem.h"
#include "cli/event_selector.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "render/text/syscall_log.h"

struct trace_args {
	struct view view;
	struct calls calls;
	bool has_calls, stacks, only_summary, with_summary;
	struct json json;
};

static struct error *trace_add_call(void *context, const char *name)
{
	static const char prefix[] = "syscalls:sys_enter_";
	struct trace_args *args = context;
	const struct syscall_name *call;
	struct error *err;

	name += strncasecmp(name, prefix, strlen(prefix)) ? 0 : strlen(prefix);
	err = selector_find_syscall(name, &call);
	if (!err)
		syscall_set_add(&args->view.session.request.points.syscalls, call);
	args->has_calls = true;
	return err;
}

static struct error *trace_set_calls(void *args, const char *list)
{
	return selector_split(list, trace_add_call, args);
}

/* As in perf, a plain number is in milliseconds. */
static struct error *trace_set_least(void *field, const char *text)
{
	char *timed = mem_printf("%s%s", text,
				 *text && !text[strspn(text, "0123456789.")] ? "ms" : "");
	struct error *err = option_set_duration(field, timed);

	free(timed);
	return err;
}

#define AT(member) offsetof(struct trace_args, member)

static const struct option_spec trace_options[] = {
	{ 'e', "event", "LIST", "only these system calls", trace_set_calls, 0 },
	{ 0, "duration", "MS", "only calls that took this long; 200us works too", trace_set_least,
	  AT(calls.min_ns) },
	{ 's', "summary", NULL, "print only the summary", option_set_flag, AT(only_summary) },
	{ 'S', "with-summary", NULL, "print the calls, then the summary", option_set_flag,
	  AT(with_summary) },
	{ 'g', "stacks", NULL, "record the stack of each call", option_set_flag, AT(stacks) },
	{ 'd', "seconds", "SECONDS", "measure for this long; 500ms, 10m and 2h work too",
	  option_set_duration, AT(view.session.request.duration_ns) },
	{ 'C', "cpu", "LIST", NULL, selector_refuse_cpus, 0 },
	{}
};

static void trace_show_call(void *context, const struct call *call)
{
	struct trace_args *args = context;

	if (args->view.format == FORMAT_JSON)
		call_log_json(&args->json, call);
	else
		call_log_print(stdout, call);
}

static bool trace_wants(const struct trace_args *args, const struct event *event)
{
	return (event->type != EVENT_SYSCALL_ENTRY && event->type != EVENT_SYSCALL_EXIT) ||
	       syscall_set_holds(&args->view.session.request.points.syscalls, event->syscall.code);
}

static void trace_read(struct trace_args *args)
{
	struct reader *reader = args->view.reader;
	const struct event *event;

	while (!fflush(stdout) && !ferror(stdout) && reader_next_round(reader))
		while ((event = reader_next_in_round(reader)))
			if (trace_wants(args, event))
				calls_add(&args->calls, reader->model, event);
	calls_finish(&args->calls, reader->model);
}

static void trace_print_summary(struct trace_args *args)
{
	struct table table = call_log_summary(&args->calls);

	if (args->view.format == FORMAT_JSON) {
		json_close(&args->json);
		table_json(&table, &args->json, "rows");
		json_uint(&args->json, "dropped", args->calls.dropped);
		json_close(&args->json);
	} else if (!args->calls.show || args->with_summary) {
		fputs(args->calls.show ? "\n" : "", stdout);
		table_print(&table, args->view.format, stdout);
	}
	table_free(&table);
}

static struct error *trace_show(struct trace_args *args)
{
	if (!(args->view.model->setup.config.record & APMU_RECORD_SYSCALLS))
		return error_fix(error_new("the recording has no system calls"),
				 "trace live with -d, -p, -a or '-- COMMAND'; -o keeps a recording");
	calls_init(&args->calls);
	args->calls.show = args->only_summary || args->view.format == FORMAT_CSV ? NULL :
										  trace_show_call;
	args->calls.context = args;
	if (args->view.format == FORMAT_JSON) {
		json_open_object(&args->json, NULL);
		json_open_array(&args->json, "calls");
	}
	trace_read(args);
	trace_print_summary(args);
	if (args->calls.dropped)
		notice("calls that span a loss of events are left out (%s)",
		       unit_count(args->calls.dropped).text);
	calls_free(&args->calls);
	return NULL;
}

static void trace_complete(struct trace_args *args)
{
	struct live_args *session = &args->view.session;
	struct live_request *request = &session->request;

	args->view.always_live =
		request->config.nr_targets || session->all_tasks || request->output;
	session->default_record =
		APMU_RECORD_SYSCALLS | (args->stacks ? APMU_RECORD_POINT_STACK : 0);
	if (!args->has_calls)
		memset(&request->points.syscalls, 0xff, sizeof(request->points.syscalls));
}

static struct error *trace_run(int argc, char **argv)
{
	struct trace_args args = {
		.view = { .no_sampling = true, .always_live = true, .operands.bare_command = true },
		.json.out = stdout,
	};
	struct error *err = view_parse(&args.view, &trace_command, argc, argv, trace_options,
				       &args);

	trace_complete(&args);
	err = err ?: view_open(&args.view);
	err = err ?: trace_show(&args);
	return view_close(&args.view, err);
}

const struct command trace_command = {
	.name = "trace",
	.summary = "list system calls, with their arguments, results and durations",
	.usage = "[OPTIONS] [--] [COMMAND]",
	.details = "A line gives when the call began, how long it took, the task and the call. It\n"
		   "is printed when the call returns; '= ?' marks one that never did. With -p, -t\n"
		   "or -a it runs until Ctrl-C. --csv prints the summary. The kernel needs\n"
		   "tracepoints; without them, 'pmuread lock' still shows futex waits.\n"
		   "\nExamples:\n"
		   "  pmuread trace -e futex -p 412 --duration 5\n"
		   "  pmuread trace -s -d 10\n"
		   "  pmuread trace -e fsync,fdatasync -g -- sqlite3 app.db vacuum\n",
	.run = trace_run,
};
