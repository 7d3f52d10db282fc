// SPDX-License-Identifier: GPL-2.0
#include "analysis/irq_stats.h"
#include "cmd/view.h"
#include "render/notice.h"

static const struct column irq_columns[] = {
	{ "irq", "IRQ", COLUMN_ID },
	{ "count", "Count", COLUMN_COUNT },
	{ "total_us", "Total", COLUMN_DURATION },
	{ "mean_us", "Mean", COLUMN_DURATION },
	{ "max_us", "Max", COLUMN_DURATION },
	{ "name", "Name", COLUMN_TEXT },
};

static void irq_add_row(struct table *table, const struct irq_row *row)
{
	const uint64_t durations[] = { row->total_ns, row->total_ns / (row->timed ?: 1), row->max_ns };

	table_int(table, row->number);
	table_uint(table, row->entries ?: row->exits);
	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		if (row->timed)
			table_uint(table, durations[i]);
		else
			table_blank(table);
	}
	table_text(table, row->name);
}

static void irq_print(const struct view *view, const struct table *table)
{
	unsigned int source = view->model->setup.config.irq_source;
	struct json json = { .out = stdout };

	if (view->format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		json_string(&json, "source", setup_source_name(source));
		table_json(table, &json, "rows");
		json_close(&json);
		return;
	}
	if (view->format == FORMAT_TEXT)
		puts(source == APMU_SOURCE_WRAP ?
		     "Handler durations, wrapped: they include the chip's ack and shared handlers\n" :
		     "Handler durations\n");
	table_print(table, view->format, stdout);
}

static void irq_show(struct view *view)
{
	struct table table = TABLE(irq_columns);
	const struct event *event;
	const struct irq_row *row;
	struct irq_stats stats;

	irq_stats_init(&stats);
	while ((event = reader_next(view->reader)))
		irq_stats_add(&stats, view->model, event);
	irq_stats_sort(&stats);
	dict_for_each(row, &stats.rows)
		irq_add_row(&table, row);
	if (!view->reader->err)
		irq_print(view, &table);
	if (view->model->setup.config.irq_source == APMU_SOURCE_NONE)
		notice("IRQs were not recorded; record without -e, or with -e irq:irq_handler_entry");
	table_free(&table);
	irq_stats_free(&stats);
}

static struct error *irq_run(int argc, char **argv)
{
	struct view view = {
		.no_sampling = true,
		.session.default_record = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT,
	};
	struct error *err = view_parse(&view, &irq_command, argc, argv, NULL, NULL);

	err = err ?: view_open(&view);
	if (!err)
		irq_show(&view);
	return view_close(&view, err);
}

const struct command irq_command = {
	.name = "irq",
	.summary = "count each IRQ, and time its handler",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "Examples:\n"
		   "  pmuread irq          from trace.bin\n"
		   "  pmuread irq -d 10    live, for ten seconds\n",
	.run = irq_run,
};
