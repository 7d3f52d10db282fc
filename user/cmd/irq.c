// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "analysis/stats/irq_stats.h"
#include "base/clock.h"
#include "cli/view.h"
#include "render/format/notice.h"
#include "render/format/text.h"
#include "render/text/bars.h"

struct irq_args {
	struct irq_stats stats;
	bool histograms;
};

#define AT(member) offsetof(struct irq_args, member)

static const struct option_spec irq_options[] = {
	{ 0, "irq", "NAME", "only this IRQ, by name, pattern or number; repeat for more",
	  option_add_choice, AT(stats.only) },
	{ 0, "per-cpu", NULL, "a row for each CPU", option_set_flag, AT(stats.per_cpu) },
	{ 0, "histogram", NULL, "histograms as well", option_set_flag, AT(histograms) },
	{}
};

static const struct {
	const char *key, *name, *title;
} measures[IRQ_NR_MEASURES] = {
	[IRQ_HANDLER] = { "rows", "handler", "Handler durations" },
	[IRQ_TO_THREAD] = { "to_thread", "to-thread", "From IRQ entry to the start of its thread" },
	[IRQ_THREAD] = { "threads", "thread", "Thread durations, sleeps included" },
	[IRQ_SOFTIRQ] = { "softirqs", "softirq", "Softirq durations" },
};

enum { COLUMN_NUMBER, COLUMN_CPU, COLUMN_TOTAL = 4 };

static const struct column irq_columns[] = {
	[COLUMN_NUMBER] = { "irq", "IRQ", COLUMN_ID },
	[COLUMN_CPU] = { "cpu", NULL, COLUMN_ID },
	{ "count", "Count", COLUMN_COUNT },
	{ "per_second", "Per s", COLUMN_REAL },
	[COLUMN_TOTAL] = { "total_us", "Total", COLUMN_DURATION },
	{ "mean_us", NULL, COLUMN_DURATION },
	{ "p50_us", "Median", COLUMN_DURATION },
	{ "p90_us", NULL, COLUMN_DURATION },
	{ "p99_us", "p99", COLUMN_DURATION },
	{ "max_us", "Max", COLUMN_DURATION },
	{ "name", "Name", COLUMN_TEXT },
	{ "measure", NULL, COLUMN_TEXT },
};

static void irq_add_row(struct table *table, const struct irq_row *row, enum irq_measure measure,
			uint64_t duration_ns)
{
	const struct histogram *timed = &row->durations;
	const uint64_t durations[] = {
		timed->total_ns,
		timed->total_ns / (timed->count ?: 1),
		histogram_percentile(timed, 50),
		histogram_percentile(timed, 90),
		histogram_percentile(timed, 99),
		timed->max_ns,
	};
	uint64_t count = row->entries ?: row->exits;

	table_int(table, row->key.number);
	if (row->key.cpu == IRQ_ALL_CPUS)
		table_blank(table);
	else
		table_int(table, row->key.cpu);
	table_uint(table, count);
	table_real(table, (double)count * NS_PER_S / (duration_ns ?: 1));
	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		if (timed->count)
			table_uint(table, durations[i]);
		else
			table_blank(table);
	}
	table_text(table, row->name);
	table_text(table, measures[measure].name);
}

static void irq_fill(struct table *table, const struct view *view, const struct irq_stats *stats,
		     enum irq_measure measure)
{
	const struct irq_row *row;

	dict_for_each(row, &stats->rows[measure])
		irq_add_row(table, row, measure, model_duration_ns(view->model));
}

static void irq_print_histograms(const struct dict *rows)
{
	const struct irq_row *row;

	dict_for_each(row, rows) {
		putchar('\n');
		text_put_cut(stdout, row->name, TEXT_COLUMNS - 12);
		printf(row->key.cpu == IRQ_ALL_CPUS ? "\n" : " on CPU %d\n", row->key.cpu);
		bars_print(stdout, &row->durations);
	}
}

static void irq_print_text(const struct view *view, const struct irq_args *args)
{
	struct column columns[ARRAY_SIZE(irq_columns)];
	struct table table = TABLE(columns);

	memcpy(columns, irq_columns, sizeof(columns));
	if (args->stats.per_cpu) {
		columns[COLUMN_CPU].title = "CPU";
		columns[COLUMN_TOTAL].title = NULL;
	}
	for (enum irq_measure measure = 0; measure < IRQ_NR_MEASURES; measure++) {
		if (measure && !dict_count(&args->stats.rows[measure]))
			continue;
		printf("%s%s%s\n\n", measure ? "\n" : "", measures[measure].title,
		       !measure && view->model->setup.config.irq_source == APMU_SOURCE_WRAP ?
		       ", wrapped: they include the chip's ack and shared handlers" : "");
		columns[COLUMN_NUMBER].title = measure == IRQ_SOFTIRQ ? "Vec" : "IRQ";
		irq_fill(&table, view, &args->stats, measure);
		table_print(&table, FORMAT_TEXT, stdout);
		table_free(&table);
		if (args->histograms)
			irq_print_histograms(&args->stats.rows[measure]);
	}
}

static void irq_json_histograms(struct json *json, const struct irq_stats *stats)
{
	const struct irq_row *row;

	json_open_array(json, "histograms");
	for (enum irq_measure measure = 0; measure < IRQ_NR_MEASURES; measure++) {
		dict_for_each(row, &stats->rows[measure]) {
			json_open_object(json, NULL);
			json_string(json, "measure", measures[measure].name);
			json_uint(json, "irq", row->key.number);
			if (stats->per_cpu)
				json_int(json, "cpu", row->key.cpu);
			bars_json(json, "buckets", &row->durations);
			json_close(json);
		}
	}
	json_close(json);
}

static void irq_print_data(const struct view *view, const struct irq_args *args)
{
	struct table table = TABLE(irq_columns);
	struct json json = { .out = stdout };

	if (view->format == FORMAT_CSV) {
		for (enum irq_measure measure = 0; measure < IRQ_NR_MEASURES; measure++)
			irq_fill(&table, view, &args->stats, measure);
		table_print(&table, FORMAT_CSV, stdout);
		table_free(&table);
		return;
	}
	json_open_object(&json, NULL);
	json_string(&json, "source", setup_source_name(view->model->setup.config.irq_source));
	for (enum irq_measure measure = 0; measure < IRQ_NR_MEASURES; measure++) {
		irq_fill(&table, view, &args->stats, measure);
		table_json(&table, &json, measures[measure].key);
		table_free(&table);
	}
	if (args->histograms)
		irq_json_histograms(&json, &args->stats);
	json_close(&json);
}

static void irq_show(struct view *view, struct irq_args *args)
{
	const struct event *event;

	irq_stats_init(&args->stats);
	while ((event = reader_next(view->reader)))
		irq_stats_add(&args->stats, view->model, event);
	irq_stats_sort(&args->stats);
	if (!view->reader->err)
		(view->format == FORMAT_TEXT ? irq_print_text : irq_print_data)(view, args);
	if (view->model->setup.config.irq_source == APMU_SOURCE_NONE)
		notice("IRQs were not recorded; a plain 'pmuread record' has them");
	else if (args->stats.only.count && !dict_count(&args->stats.rows[IRQ_HANDLER]) &&
		 !dict_count(&args->stats.rows[IRQ_THREAD]))
		notice("no IRQ '%s' fired; leave --irq out to list those that did",
		       args->stats.only.items[0]);
	irq_stats_free(&args->stats);
}

static struct error *irq_run(int argc, char **argv)
{
	struct view view = {
		.no_symbols = true,
		.no_sampling = true,
		.session.default_record = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT |
					  APMU_RECORD_THREADS | APMU_RECORD_SOFTIRQ,
	};
	struct irq_args args = {};
	struct error *err = view_parse(&view, &irq_command, argc, argv, irq_options, &args);

	err = err ?: view_open(&view);
	if (!err)
		irq_show(&view, &args);
	return view_close(&view, err);
}

const struct command irq_command = {
	.name = "irq",
	.summary = "count each IRQ, and time its handler and its thread",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "Softirqs are timed where the kernel has tracepoints. Delay before a handler is\n"
		   "entered does not show here; 'pmuread latency' measures it.\n"
		   "\nExamples:\n"
		   "  pmuread irq                                from trace.bin\n"
		   "  pmuread irq -d 10 --per-cpu                live, for ten seconds\n"
		   "  pmuread irq -d 10 --irq eth0 --histogram\n",
	.run = irq_run,
};
