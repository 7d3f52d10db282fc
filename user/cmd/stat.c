// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "capture/signals.h"
#include "cli/event_selector.h"
#include "cli/stat_session.h"
#include "model/pmu_events.h"
#include "render/text/stat_table.h"

#define STAT_MIN_INTERVAL_MS 10
#define STAT_USUAL_EVENTS \
	"context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"
#define STAT_DETAILED_EVENTS \
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses"

struct stat_args {
	struct live_args session;
	struct totals totals;
	uint32_t runs, interval_ms;
	const char *separator, *output;
	bool detailed, as_json, append;
	FILE *out;
	struct json json;
};

static struct error *stat_add_event(void *context, const char *name)
{
	struct stat_args *args = context;
	struct total *total = &args->totals.items[args->totals.count];

	if (args->totals.count == STAT_BACKEND_MAX_EVENTS)
		return error_fix(error_usage("more than %d events", STAT_BACKEND_MAX_EVENTS),
				 "count them in several runs");
	args->totals.count++;
	total->name = mem_strdup(name);
	total->is_trace = !events_parse(name, &total->counter);
	return total->is_trace ? selector_parse(&args->session.request, name) : NULL;
}

static struct error *stat_set_events(void *args, const char *list)
{
	return selector_split(list, stat_add_event, args);
}

/* perf's -d, -dd and -ddd take no value. */
static struct error *stat_set_duration(void *context, const char *text)
{
	struct stat_args *args = context;

	if (text && !option_is_numeric(text) && text[strspn(text, "d")])
		return error_fix(error_usage("'%s' is not a length of time", text),
				 "give seconds; for more events, write -d as a word of its own");
	if (text && *text != 'd')
		return option_set_duration(&args->session.request.duration_ns, text);
	args->detailed = true;
	return NULL;
}

#define AT(member) offsetof(struct stat_args, member)

static const struct option_spec stat_options[] = {
	{ 'e', "event", "LIST", "the events to count; see 'pmuread list'", stat_set_events, 0 },
	{ 0, "detailed", NULL, "add the L1 and last-level caches", option_set_flag, AT(detailed) },
	{ 'd', "duration", "[SECONDS]", "count for this long; with no number, --detailed",
	  stat_set_duration, 0 },
	{ 'o', "output", "FILE", "write the counts there", option_set_text, AT(output) },
	{ 0, "append", NULL, "add to that file", option_set_flag, AT(append) },
	{ 'r', "repeat", "N", "run N times, and give the mean and its error", option_set_count,
	  AT(runs) },
	{ 'I', "interval-print", "MS", "print the counts this often", option_set_count,
	  AT(interval_ms) },
	{ 'x', "field-separator", "SEP", "print plain fields, as perf does", option_set_text,
	  AT(separator) },
	{ 0, "json", NULL, "print JSON", option_set_flag, AT(as_json) },
	{}
};

static bool stat_is_system_wide(const struct live_args *session)
{
	return session->all_tasks ||
	       (!session->request.command && !session->request.config.nr_targets);
}

static struct error *stat_complete(struct stat_args *args)
{
	struct live_request *request = &args->session.request;
	struct error *err = NULL;

	if (args->interval_ms && args->interval_ms < STAT_MIN_INTERVAL_MS)
		return error_fix(error_usage("-I: the interval is too short"), "give %d ms or more",
				 STAT_MIN_INTERVAL_MS);
	if (args->runs > 1 && (args->interval_ms || (!request->command && !request->duration_ns)))
		return error_fix(error_usage("-r repeats whole runs that end by themselves"),
				 args->interval_ms ? "leave out -r or -I" :
						     "give a command, or a number of seconds");
	/* As in perf, -C means all tasks there. */
	args->session.all_tasks |= request->config.cpus && !request->config.nr_targets;
	if (!args->totals.count)
		err = stat_set_events(args, stat_is_system_wide(&args->session) ?
				      "cpu-clock," STAT_USUAL_EVENTS : "task-clock," STAT_USUAL_EVENTS);
	if (!err && args->detailed)
		err = stat_set_events(args, STAT_DETAILED_EVENTS);
	request->command_to_stderr = !args->output && (args->as_json || args->separator);
	args->session.has_events = true;
	return err;
}

static void stat_print_interval(struct stat_args *args, uint64_t at_ns)
{
	if (args->as_json) {
		json_open_object(&args->json, NULL);
		json_us(&args->json, "time_us", at_ns);
		stat_table_json(&args->json, &args->totals);
		json_close(&args->json);
	} else if (args->separator) {
		stat_table_separated(args->out, &args->totals, at_ns, args->separator);
	} else {
		stat_table_print_interval(args->out, &args->totals, at_ns);
	}
	fflush(args->out);
}

static struct error *stat_follow(struct stat_args *args, struct stat_session *counting)
{
	uint64_t interval_ns = args->interval_ms * NS_PER_MS, next_ns = counting->start_ns;
	struct error *err = NULL;

	if (args->as_json) {
		json_open_object(&args->json, NULL);
		json_open_array(&args->json, "intervals");
	}
	for (bool more = true; more && !err && !ferror(args->out);) {
		next_ns = max_u64(next_ns + interval_ns, clock_now_ns());
		more = stat_session_run(counting, next_ns);
		totals_restart(&args->totals);
		err = stat_session_take(counting);
		if (!err)
			stat_print_interval(args, counting->taken_ns - counting->start_ns);
	}
	if (args->as_json) {
		json_close(&args->json);
		json_close(&args->json);
	} else if (!args->separator) {
		stat_table_print_notes(args->out, &args->totals);
	}
	return err;
}

static struct error *stat_measure(struct stat_args *args, uint64_t cpus, bool *interrupted)
{
	struct stat_session counting = { .totals = &args->totals, .cpus = cpus };
	struct error *err = stat_session_open(&counting, &args->session);

	if (!err && args->interval_ms) {
		err = stat_follow(args, &counting);
	} else if (!err) {
		stat_session_run(&counting, UINT64_MAX);
		err = stat_session_take(&counting);
	}
	*interrupted = signals_want_stop();
	return error_first(stat_session_close(&counting, &args->session), err);
}

static char *stat_subject(const struct live_args *session)
{
	const struct apmu_config *config = &session->request.config;
	size_t size;
	char *text;
	FILE *out = mem_open_text(&text, &size);

	if (stat_is_system_wide(session))
		fputs("system wide", out);
	else if (!config->nr_targets)
		for (char **word = session->request.command; *word; word++)
			fprintf(out, "%s%s", word == session->request.command ? "" : " ", *word);
	for (size_t i = 0; i < config->nr_targets; i++)
		fprintf(out, "%s%s %u", i ? ", " : "",
			config->targets[i].flags ? "thread" : "process", config->targets[i].id);
	fclose(out);
	return text;
}

static void stat_print(struct stat_args *args)
{
	char *subject = stat_subject(&args->session);

	if (args->as_json) {
		json_open_object(&args->json, NULL);
		stat_table_json(&args->json, &args->totals);
		json_close(&args->json);
	} else if (args->separator) {
		stat_table_separated(args->out, &args->totals, 0, args->separator);
	} else {
		stat_table_print(args->out, &args->totals, subject);
	}
	free(subject);
}

static struct error *stat_repeat(struct stat_args *args)
{
	uint64_t cpus = args->session.request.config.cpus;
	struct error *err = NULL;
	bool interrupted = false;

	/* A task is followed wherever it goes, so that only its time on @cpus counts. */
	args->session.request.config.cpus = 0;
	for (uint32_t run = 0; run < args->runs && !err && !interrupted; run++)
		err = stat_measure(args, cpus, &interrupted);
	if (!err && !args->interval_ms)
		stat_print(args);
	return err;
}

static struct error *stat_output_error(const struct stat_args *args)
{
	return error_fix(error_errno(errno ?: EIO, "cannot write %s", args->output),
			 "name a file in a writable folder that has room");
}

static struct error *stat_write(struct stat_args *args)
{
	bool to_file = args->output && strcmp(args->output, "-") != 0, failed;
	struct error *err;

	args->out = to_file ? fopen(args->output, args->append ? "ae" : "we") : stdout;
	if (!args->out)
		return stat_output_error(args);
	args->json.out = args->out;
	err = stat_repeat(args);
	failed = ferror(args->out);
	if (to_file && (fclose(args->out) || failed))
		err = error_first(err, stat_output_error(args));
	return err;
}

static struct error *stat_run(int argc, char **argv)
{
	struct stat_args args = { .runs = 1 };
	const struct option_group groups[] = {
		{ stat_options, &args }, { live_args_options, &args.session }, {}
	};
	struct operands operands = { .takes_command = true, .bare_command = true };
	struct error *err = option_parse(&stat_command, argc, argv, groups, &operands);

	args.session.request.command = operands.command;
	err = err ?: stat_complete(&args);
	err = err ?: stat_write(&args);
	for (size_t i = 0; i < args.totals.count; i++)
		free(args.totals.items[i].name);
	live_args_free(&args.session);
	return err;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "count events for a command, some tasks or the whole board",
	.usage = "[OPTIONS] [--] [COMMAND]",
	.details = "With no command, -p or -t it counts all tasks, until Ctrl-C or the end of -d.\n"
		   "A figure after ~ is an estimate, and a note says how it was made.\n"
		   "\nExamples:\n"
		   "  pmuread stat gzip big\n"
		   "  pmuread stat -r 5 -e cycles,instructions:u -- sha256sum big\n"
		   "  pmuread stat -a -I 1000 -e irq:irq_handler_entry,cs\n",
	.run = stat_run,
};
