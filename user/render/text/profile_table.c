// SPDX-License-Identifier: GPL-2.0
#include "render/text/profile_table.h"

#include "base/mem.h"
#include "base/order.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/point_table.h"

#define ALL_COUNTERS	UINT32_MAX
#define TREE_MARGIN	4
#define TREE_MAX_INDENT	36

static const struct column key_columns[] = {
	[SORT_COMM] = { "comm", "Command", COLUMN_TEXT },
	[SORT_PID] = { "pid", "PID", COLUMN_ID },
	[SORT_TID] = { "tid", "TID", COLUMN_ID },
	[SORT_CPU] = { "cpu", "CPU", COLUMN_ID },
	[SORT_CONTEXT] = { "context", "Context", COLUMN_TEXT },
	[SORT_DSO] = { "dso", "Object", COLUMN_TEXT },
	[SORT_SYMBOL] = { NULL, "Symbol", COLUMN_TEXT },
	[SORT_LINE] = { "srcline", "Source:Line", COLUMN_TEXT },
};

static const struct column call_columns[] = {
	{ "row", NULL, COLUMN_ID },
	{ "depth", NULL, COLUMN_ID },
	{ "percent", NULL, COLUMN_PERCENT },
	{ "dso", NULL, COLUMN_TEXT },
	{ "symbol", NULL, COLUMN_TEXT },
	{ "srcline", NULL, COLUMN_TEXT },
};

static const struct column handler_columns[] = {
	{ "time_percent", "CPU time", COLUMN_PERCENT },
	{ "cpu", "CPU", COLUMN_ID },
	{ "irq", "IRQ", COLUMN_ID },
	{ "name", "Name", COLUMN_TEXT },
	{ "handler", "Handler", COLUMN_TEXT },
};

size_t profile_table_key_columns(const struct sort_order *order, struct column *columns)
{
	size_t count = 0;

	for (size_t i = 0; i < order->count; i++) {
		columns[count++] = key_columns[order->keys[i]];
		if (order->keys[i] != SORT_SYMBOL)
			continue;
		columns[count++] = (struct column){ "symbol", NULL, COLUMN_TEXT };
		columns[count++] = (struct column){ "mode", NULL, COLUMN_TEXT };
	}
	return count;
}

static void profile_table_add_symbol(struct table *table, const struct profile_row *row)
{
	char *marked = mem_printf("[%c] %s", row->kernel ? 'k' : '.', row->key.site.symbol);

	table_text(table, marked);
	table_text(table, row->key.site.symbol);
	table_text(table, row->kernel ? "kernel" : "user");
	free(marked);
}

void profile_table_add_keys(struct table *table, const struct sort_order *order,
			    const struct profile_row *row)
{
	const struct origin *origin = row->key.origin;
	const struct site_key *site = &row->key.site;

	for (const enum sort_key *key = order->keys; key < order->keys + order->count; key++) {
		if (*key == SORT_SYMBOL)
			profile_table_add_symbol(table, row);
		else if (*key == SORT_DSO)
			table_text(table, site->dso->name);
		else if (*key == SORT_LINE)
			table_text(table, site->line ?: site->symbol);
		else if (*key == SORT_COMM || *key == SORT_CONTEXT)
			table_text(table, *key == SORT_COMM ? origin->comm : origin->context);
		else
			table_int(table, *key == SORT_PID ? origin->pid :
					 *key == SORT_TID ? origin->tid : (int32_t)origin->cpu);
	}
}

static struct table profile_table_start_table(const struct profile_options *options,
					      struct column *columns)
{
	size_t count = 0;

	if (options->children)
		columns[count++] =
			(struct column){ "children_percent", "Children", COLUMN_PERCENT };
	columns[count++] = (struct column){
		"percent", options->children ? "Self" : "Overhead", COLUMN_PERCENT
	};
	columns[count++] = (struct column){
		"samples", options->children ? NULL : "Samples", COLUMN_COUNT
	};
	count += profile_table_key_columns(&options->order, columns + count);
	columns[count++] = (struct column){ "event", NULL, COLUMN_TEXT };
	columns[count++] = (struct column){ "weight", NULL, COLUMN_COUNT };
	return (struct table){ .columns = columns, .nr_columns = count };
}

static bool profile_table_shows(const struct profile_table *shares, const struct profile_row *row,
				uint32_t counter)
{
	return (counter == ALL_COUNTERS || row->key.origin->counter == counter) &&
	       profile_percent(shares->profile, row, row->children_weight) >= shares->min_percent;
}

static void profile_table_fill(const struct profile_table *shares, struct table *table,
			       uint32_t counter)
{
	const struct profile *profile = shares->profile;
	const struct profile_row *row;

	dict_for_each(row, &profile->rows) {
		if (!profile_table_shows(shares, row, counter))
			continue;
		if (profile->options.children)
			table_real(table, profile_percent(profile, row, row->children_weight));
		table_real(table, profile_percent(profile, row, row->weight));
		table_uint(table, row->samples);
		profile_table_add_keys(table, &profile->options.order, row);
		table_text(table, model_counter_name(shares->model, row->key.origin->counter));
		table_uint(table, row->weight);
	}
}

struct drawing {
	FILE *out;
	const struct profile *profile;
	const struct profile_row *row;
	char rails[3 * STACK_COUNT_MAX_SITES + 1];
};

static void drawing_line(struct drawing *drawing, size_t indent, const char *lead,
			 const struct site_key *site)
{
	size_t shown = min_u64(indent, TREE_MAX_INDENT);
	int column = fprintf(drawing->out, "%*s%.*s%s", TREE_MARGIN, "", (int)shown,
			     drawing->rails + indent - shown, lead);
	size_t room = TEXT_COLUMNS - column;
	size_t line = site->line ? min_u64(text_width(site->line) + 1, room / 2) : 0;

	room -= text_put_cut(drawing->out, site->symbol, room - line);
	if (site->line) {
		fputc(' ', drawing->out);
		text_put_cut(drawing->out, site->line, room - 1);
	}
	fputc('\n', drawing->out);
}

/* A call that has all of its parent's weight goes under it, with no figure. */
static void drawing_forks(struct drawing *drawing, const struct branch *parent, size_t indent)
{
	for (size_t i = 0; i < parent->forks.count; i++) {
		const struct branch *branch = parent->forks.items[i];
		bool last = i + 1 == parent->forks.count;
		char lead[24];

		snprintf(lead, sizeof(lead), "%c-%6.2f%% ", last ? '`' : '|',
			 profile_percent(drawing->profile, drawing->row, branch->weight));
		drawing_line(drawing, indent, lead, &branch->key.site->key);
		memcpy(drawing->rails + indent, last ? "   " : "|  ", 3);
		while (branch->forks.count && branch->forks.items[0]->weight == branch->weight) {
			branch = branch->forks.items[0];
			drawing_line(drawing, indent + 3, "       ", &branch->key.site->key);
		}
		drawing_forks(drawing, branch, indent + 3);
	}
}

static char *line_print(FILE *out, char *text)
{
	size_t length = strcspn(text, "\n") + 1;

	fwrite(text, 1, length, out);
	return text + length;
}

static void profile_table_print_rows(const struct profile_table *shares, const struct table *table,
				     uint32_t counter, FILE *out)
{
	struct drawing drawing = { .out = out, .profile = shares->profile };
	const struct profile_row *row;
	char *text, *line;
	size_t size;
	FILE *lines = mem_open_text(&text, &size);

	table_print(table, FORMAT_TEXT, lines);
	fclose(lines);
	line = line_print(out, text);
	dict_for_each(row, &shares->profile->rows) {
		const struct branch *root = shares->tree ? calltree_root(shares->tree, row) : NULL;

		if (!profile_table_shows(shares, row, counter))
			continue;
		line = line_print(out, line);
		drawing.row = row;
		if (root)
			drawing_forks(&drawing, root, 0);
	}
	free(text);
}

static void profile_table_print_event(const struct profile_table *shares, struct table *table,
				      uint32_t counter, FILE *out)
{
	const struct model *model = shares->model;

	fprintf(out, "%s%s samples of ", counter ? "\n" : "",
		unit_count(shares->profile->totals[counter].samples).text);
	text_put(out, model_counter_name(model, counter));
	fprintf(out, " in %s, source %s\n", unit_duration(model_duration_ns(model)).text,
		lateness_counts_time(&model->setup, counter) ? "timer" :
		setup_source_name(model->setup.config.sample_source));
	profile_table_fill(shares, table, counter);
	if (table_rows(table)) {
		fputc('\n', out);
		profile_table_print_rows(shares, table, counter, out);
	}
	table_free(table);
}

static void calls_add(struct table *calls, const struct drawing *drawing,
		      const struct branch *parent, int64_t index, int64_t depth)
{
	array_for_each(fork, &parent->forks) {
		const struct site_key *site = &(*fork)->key.site->key;

		table_int(calls, index);
		table_int(calls, depth);
		table_real(calls, profile_percent(drawing->profile, drawing->row, (*fork)->weight));
		table_text(calls, site->dso ? site->dso->name : NULL);
		table_text(calls, site->symbol);
		table_text(calls, site->line);
		calls_add(calls, drawing, *fork, index, depth + 1);
	}
}

static void profile_table_json_calls(const struct profile_table *shares, struct json *json)
{
	struct drawing drawing = { .profile = shares->profile };
	struct table calls = TABLE(call_columns);
	const struct profile_row *row;
	int64_t index = 0;

	dict_for_each(row, &shares->profile->rows) {
		const struct branch *root = calltree_root(shares->tree, row);

		if (!profile_table_shows(shares, row, ALL_COUNTERS))
			continue;
		drawing.row = row;
		if (root)
			calls_add(&calls, &drawing, root, index, 1);
		index++;
	}
	table_json(&calls, json, "calls");
	table_free(&calls);
}

static struct table profile_table_handlers(const struct profile_table *shares)
{
	const struct unseen_time *unseen = &shares->profile->unseen;
	struct table table = TABLE(handler_columns);
	const struct unseen_handler *handler;

	dict_for_each(handler, &unseen->handlers) {
		const struct irq *irq = model_irq(shares->model, handler->key.irq);
		double percent = unseen_time_percent(unseen, handler);

		if (!percent)
			continue;
		table_real(&table, percent);
		table_int(&table, handler->key.cpu);
		table_int(&table, handler->key.irq);
		table_text(&table, irq->name);
		table_text(&table, irq->handler);
	}
	return table;
}

static void profile_table_print_handlers(const struct profile_table *shares, FILE *out)
{
	struct table table = profile_table_handlers(shares);

	if (table_rows(&table) && shares->model->setup.config.nr_counters) {
		fputs("\nHard handlers, timed from entry to exit. Only an NMI can sample them; a row\n"
		      "above that has no samples is an estimate from these times.\n\n", out);
		table_print(&table, FORMAT_TEXT, out);
	}
	table_free(&table);
}

static void profile_table_json_handlers(const struct profile_table *shares, struct json *json)
{
	struct table table = profile_table_handlers(shares);

	table_json(&table, json, "handlers");
	table_free(&table);
}

void profile_table_print(const struct profile_table *shares, enum format format, FILE *out)
{
	struct column columns[TABLE_MAX_COLUMNS];
	struct table table = profile_table_start_table(&shares->profile->options, columns);
	struct json json = { .out = out };

	if (format == FORMAT_TEXT) {
		for (uint32_t counter = 0; counter < shares->model->setup.config.nr_counters;
		     counter++)
			profile_table_print_event(shares, &table, counter, out);
		profile_table_print_handlers(shares, out);
		if (shares->hits)
			hit_list_print(out, shares->hits, shares->model);
		return;
	}
	profile_table_fill(shares, &table, ALL_COUNTERS);
	if (format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		table_json(&table, &json, "rows");
		profile_table_json_handlers(shares, &json);
		if (shares->tree)
			profile_table_json_calls(shares, &json);
		if (shares->hits)
			hit_list_json(&json, "points", shares->hits);
		json_close(&json);
	} else if (shares->hits && !shares->model->setup.config.nr_counters) {
		hit_list_csv(out, shares->hits);
	} else {
		table_print(&table, format, out);
	}
	table_free(&table);
}
