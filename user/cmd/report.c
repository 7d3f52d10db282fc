// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile.h"
#include "base/mem.h"
#include "cmd/view.h"
#include "render/notice.h"
#include "render/text.h"
#include "render/unit.h"

static const struct column report_columns[] = {
	{ "percent", "Overhead", COLUMN_PERCENT },
	{ "samples", "Samples", COLUMN_COUNT },
	{ "comm", "Command", COLUMN_TEXT },
	{ "dso", "Object", COLUMN_TEXT },
	{ NULL, "Symbol", COLUMN_TEXT },
	{ "symbol", NULL, COLUMN_TEXT },
	{ "mode", NULL, COLUMN_TEXT },
	{ "event", NULL, COLUMN_TEXT },
	{ "weight", NULL, COLUMN_COUNT },
};

static void report_add_row(struct table *table, const struct model *model,
			   const struct profile *profile, const struct profile_row *row)
{
	char *marked = mem_printf("[%c] %s", row->kernel ? 'k' : '.', row->key.symbol);

	table_real(table, profile_percent(profile, row));
	table_uint(table, row->samples);
	table_text(table, row->key.comm);
	table_text(table, row->key.dso->name);
	table_text(table, marked);
	table_text(table, row->key.symbol);
	table_text(table, row->kernel ? "kernel" : "user");
	table_text(table, model_counter_name(model, row->key.counter));
	table_uint(table, row->weight);
	free(marked);
}

static void report_print_event(const struct model *model, const struct profile *profile,
			       uint32_t counter)
{
	struct table table = TABLE(report_columns);
	const struct profile_row *row;

	dict_for_each(row, &profile->rows)
		if (row->key.counter == counter)
			report_add_row(&table, model, profile, row);
	printf("%s%s samples of ", counter ? "\n" : "",
	       unit_count(profile->totals[counter].samples).text);
	text_put(stdout, model_counter_name(model, counter));
	printf(" in %s, source %s\n", unit_duration(model_duration_ns(model)).text,
	       lateness_counts_time(&model->setup, counter) ? "timer" :
	       setup_source_name(model->setup.config.sample_source));
	if (table_rows(&table)) {
		putchar('\n');
		table_print(&table, FORMAT_TEXT, stdout);
	}
	table_free(&table);
}

static void report_print(const struct view *view, const struct profile *profile)
{
	uint32_t nr_counters = view->model->setup.config.nr_counters;
	struct table table = TABLE(report_columns);
	const struct profile_row *row;

	if (!nr_counters)
		notice("no samples were recorded; record without -e, or with -e cycles");
	if (view->format == FORMAT_TEXT) {
		for (uint32_t counter = 0; counter < nr_counters; counter++)
			report_print_event(view->model, profile, counter);
		return;
	}
	dict_for_each(row, &profile->rows)
		report_add_row(&table, view->model, profile, row);
	table_print(&table, view->format, stdout);
	table_free(&table);
}

static void report_show(struct view *view)
{
	const struct event *event;
	struct profile profile;

	profile_init(&profile);
	while ((event = reader_next(view->reader)))
		profile_add(&profile, view->model, event);
	profile_sort(&profile);
	if (!view->reader->err)
		report_print(view, &profile);
	profile_free(&profile);
}

static struct error *report_run(int argc, char **argv)
{
	struct view view = { .session.default_events = "cycles" };
	struct error *err = view_parse(&view, &report_command, argc, argv, NULL, NULL);

	err = err ?: view_open(&view);
	if (!err)
		report_show(&view);
	return view_close(&view, err);
}

const struct command report_command = {
	.name = "report",
	.summary = "show where the time went, by task, object and function",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "[k] marks the kernel's code, and [.] user code. A share is of the events\n"
		   "counted, so a sample that came late weighs more.\n"
		   "\nExamples:\n"
		   "  pmuread report                 from trace.bin\n"
		   "  pmuread report -- gzip big     live, while a command runs\n",
	.run = report_run,
};
