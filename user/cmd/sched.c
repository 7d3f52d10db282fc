// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <strings.h>

#include "analysis/common/choice.h"
#include "analysis/stats/sched_stats.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/text.h"
#include "render/format/unit.h"

struct sched_args {
	struct choices tasks;
	bool timeline, by_delay;
	struct time_range range;
	struct json json;
};

static struct error *sched_set_sort(void *field, const char *text)
{
	*(bool *)field = !strcasecmp(text, "delay") || !strcasecmp(text, "max");
	return *(bool *)field || !strcasecmp(text, "runtime") ? NULL :
	       error_usage("'%s' is not runtime or delay", text);
}

#define AT(member) offsetof(struct sched_args, member)

static const struct option_spec sched_options[] = {
	{ 0, "task", "NAME|PID", "only this task, or a pattern; repeat for more", option_add_choice,
	  AT(tasks) },
	{ 's', "sort", "KEY", "runtime, or delay for the worst delay first", sched_set_sort,
	  AT(by_delay) },
	{ 0, "timeline", NULL, "a line for each switch", option_set_flag, AT(timeline) },
	{ 0, "time", "FROM,TO", "only this part of the timeline, in seconds", option_set_time_range,
	  AT(range) },
	{}
};

static const struct column sched_columns[] = {
	{ "comm", "Task", COLUMN_TEXT },
	{ "pid", NULL, COLUMN_ID },
	{ "tid", "TID", COLUMN_ID },
	{ "prio", "Prio", COLUMN_ID },
	{ "run_us", "Run time", COLUMN_DURATION },
	{ NULL, "+/-", COLUMN_DURATION },
	{ "switches", "Switches", COLUMN_COUNT },
	{ "preempted", NULL, COLUMN_COUNT },
	{ "wakeups", "Wake-ups", COLUMN_COUNT },
	{ "mean_delay_us", "Mean delay", COLUMN_DURATION },
	{ "max_delay_us", "Max delay", COLUMN_DURATION },
	{ "max_delay_at_ns", NULL, COLUMN_COUNT },
	{ "error_us", NULL, COLUMN_DURATION },
};

static bool sched_is_inferred(const struct view *view)
{
	return view->model->setup.config.switch_source == APMU_SOURCE_INFERRED;
}

static bool sched_shows(const struct sched_args *args, const struct sched_row *row)
{
	return !args->tasks.count ||
	       choices_of_task(&args->tasks, row->key.tid, row->key.pid, row->comm);
}

static void table_maybe(struct table *table, bool known, uint64_t value)
{
	if (known)
		table_uint(table, value);
	else
		table_blank(table);
}

static void sched_add_row(struct table *table, const struct sched_row *row, bool inferred)
{
	table_text(table, row->comm);
	table_int(table, row->key.pid);
	table_int(table, row->key.tid);
	table_int(table, row->prio);
	table_uint(table, row->run_ns);
	table_uint(table, row->error_ns);
	table_uint(table, row->switches);
	table_maybe(table, !inferred, row->preempted);
	table_maybe(table, row->wakes, row->wakes);
	table_maybe(table, row->delays, row->delay_ns / (row->delays ?: 1));
	table_maybe(table, row->delays, row->max_delay_ns);
	table_maybe(table, row->delays, row->max_delay_at_ns);
	table_uint(table, row->error_ns);
}

static void stay_json(struct json *json, const struct stay *stay)
{
	json_open_line(json, NULL);
	json_uint(json, "time_ns", stay->end_ns);
	json_uint(json, "cpu", stay->cpu);
	json_string(json, "comm", stay->task->comm);
	json_int(json, "tid", stay->task->key.tid);
	json_us(json, "wait_us", stay->waited_ns);
	if (stay->delayed)
		json_us(json, "delay_us", stay->delay_ns);
	else
		json_null(json, "delay_us");
	json_us(json, "run_us", stay->run_ns);
	json_us(json, "error_us", stay->error_ns);
	json_string(json, "state", (char[]){ stay->state, '\0' });
	json_close(json);
}

static void stay_csv(const struct stay *stay)
{
	printf("%" PRIu64 ",%u,", stay->end_ns, stay->cpu);
	text_put_csv(stdout, stay->task->comm);
	printf(",%d,%.3f,", stay->task->key.tid, stay->waited_ns / 1e3);
	if (stay->delayed)
		printf("%.3f", stay->delay_ns / 1e3);
	printf(",%.3f,%.3f,%c\n", stay->run_ns / 1e3, stay->error_ns / 1e3, stay->state);
}

static void stay_text(const struct stay *stay)
{
	printf("%14s %3u  ", unit_timestamp(stay->end_ns).text, stay->cpu);
	text_put_left(stdout, stay->task->comm, 16);
	printf("%8d%10s%10s%10s  %c\n", stay->task->key.tid,
	       stay->waited_ns ? unit_duration(stay->waited_ns).text : "-",
	       stay->delayed ? unit_duration(stay->delay_ns).text : "-",
	       unit_duration(stay->run_ns).text, stay->state);
}

static void sched_print_stay(const struct view *view, struct sched_args *args,
			     const struct stay *stay)
{
	if (!sched_shows(args, stay->task) || !time_range_holds(&args->range, stay->end_ns))
		return;
	if (view->format == FORMAT_JSON)
		stay_json(&args->json, stay);
	else if (view->format == FORMAT_CSV)
		stay_csv(stay);
	else
		stay_text(stay);
}

static void sched_print_head(const struct view *view, struct sched_args *args)
{
	const struct apmu_config *config = &view->model->setup.config;

	if (view->format == FORMAT_JSON) {
		json_open_object(&args->json, NULL);
		json_string(&args->json, "source", setup_source_name(config->switch_source));
		if (args->timeline)
			json_open_array(&args->json, "timeline");
		return;
	}
	if (view->format == FORMAT_CSV) {
		if (args->timeline)
			puts("time_ns,cpu,comm,tid,wait_us,delay_us,run_us,error_us,state");
		return;
	}
	if (sched_is_inferred(view))
		puts("Switches are inferred here: run times are estimates, and short stays go unseen.");
	if (!(config->record & APMU_RECORD_WAKE))
		puts("Few wake-ups were recorded; 'pmuread latency --task' follows any one task.\n");
	if (args->timeline)
		printf("%14s %3s  %-16s%8s%10s%10s%10s  %s\n", "Left at", "CPU", "Task", "TID",
		       "Was off", "Delay", "Ran", "As");
}

static void sched_print_rows(const struct view *view, struct sched_args *args,
			     const struct sched_stats *stats)
{
	struct column columns[ARRAY_SIZE(sched_columns)];
	struct table table = TABLE(columns);
	const struct sched_row *row;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		columns[i] = sched_columns[i];
		if (!columns[i].key && !sched_is_inferred(view))
			columns[i].title = NULL;
	}
	dict_for_each(row, &stats->rows)
		if (sched_shows(args, row))
			sched_add_row(&table, row, sched_is_inferred(view));
	if (view->format == FORMAT_JSON) {
		if (args->timeline)
			json_close(&args->json);
		table_json(&table, &args->json, "rows");
		json_close(&args->json);
	} else if (!args->timeline) {
		table_print(&table, view->format, stdout);
	}
	if (args->tasks.count && !table_rows(&table))
		notice("no task '%s' was seen; leave --task out to list those that were",
		       args->tasks.items[0]);
	table_free(&table);
}

static struct error *sched_show(struct view *view, struct sched_args *args)
{
	const struct event *event;
	struct sched_stats stats;
	struct stay stay;

	if (view->model->setup.config.switch_source == APMU_SOURCE_NONE)
		return error_fix(error_new("the recording has no context switches"),
				 "a plain 'pmuread record' has them");
	sched_stats_init(&stats);
	sched_print_head(view, args);
	while ((event = reader_next(view->reader)))
		if (sched_stats_add(&stats, view->model, event, &stay) && args->timeline)
			sched_print_stay(view, args, &stay);
	sched_stats_finish(&stats, view->model, args->by_delay);
	if (!view->reader->err)
		sched_print_rows(view, args, &stats);
	sched_stats_free(&stats);
	return NULL;
}

static struct error *sched_run(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";
	bool record = !strcmp(verb, "record");
	/* Where switches are inferred, it is the samples and the IRQs that see them. */
	struct view view = {
		.no_symbols = true,
		.no_sampling = true,
		.session.default_events = "cycles",
		.session.default_record = LIVE_ARGS_DEFAULT_RECORD | APMU_RECORD_WAKE,
		.always_live = record,
		.only_records = record,
		.operands.bare_command = record,
		.session.all_tasks = record,
		.session.request.output = record ? VIEW_DEFAULT_PATH : NULL,
	};
	struct sched_args args = {
		.timeline = !strcmp(verb, "timehist"),
		.by_delay = !strcmp(verb, "latency"),
		.json.out = stdout,
	};
	int skip = record || args.timeline || args.by_delay;
	struct error *err = view_parse(&view, &sched_command, argc - skip, argv + skip,
				       sched_options, &args);

	if (!err && record && view.input)
		err = error_fix(error_usage("'sched record' reads no recording"),
				"name the file to write with -o");
	view.range = &args.range;
	err = err ?: view_open(&view);
	if (!err && record)
		view_record(&view);
	else if (!err)
		err = sched_show(&view, &args);
	return view_close(&view, err);
}

const struct command sched_command = {
	.name = "sched",
	.summary = "run time, switches and wake-up delay of each task",
	.usage = "[record|latency|timehist] [OPTIONS] [-- COMMAND]",
	.details = "Delay runs from a task's wake-up, or from its being preempted, until it has a\n"
		   "CPU. With tracepoints, measuring live gives every wake-up; otherwise they are\n"
		   "known for IRQ threads.\n"
		   "Prio is the kernel's: below 100 is real-time, and lower comes first.\n"
		   "As in perf, 'record' only writes a recording, 'latency' is --sort delay, and\n"
		   "'timehist' is --timeline.\n"
		   "\nExamples:\n"
		   "  pmuread sched -d 10 --sort delay\n"
		   "  pmuread sched --timeline --task radiod\n",
	.run = sched_run,
};
