// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/mem.h"
#include "cli/sample_filter.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/profile_table.h"

enum side { BEFORE, AFTER, NR_SIDES };

/* Names are interned in one pool, so that those of two recordings compare. */
struct change {
	struct change_key {
		const char *event, *comm, *context, *dso, *symbol, *line;
		int32_t pid, tid;
		uint32_t cpu, kernel;
	} key;
	const struct profile_row *row;	/* from either side */
	bool present[NR_SIDES];
	double percent[NR_SIDES];
};

struct diff {
	struct view views[NR_SIDES];
	struct profile profiles[NR_SIDES];
	struct sample_filter filters;
	double min_percent;
	struct names names;
	struct dict changes;
};

static const struct option_spec diff_options[] = {
	{ 0, "percent-limit", "N", "hide the changes under N points", option_set_percent,
	  offsetof(struct diff, min_percent) },
	{}
};

static const char *diff_name(struct diff *diff, const char *text)
{
	return text ? names_intern(&diff->names, text) : NULL;
}

static void diff_add_side(struct diff *diff, enum side side)
{
	const struct profile *profile = &diff->profiles[side];
	const struct profile_row *row;

	dict_for_each(row, &profile->rows) {
		const struct origin *origin = row->key.origin;
		const struct site_key *site = &row->key.site;
		struct change *change = dict_get(&diff->changes, &(struct change_key){
			diff_name(diff, model_counter_name(diff->views[side].model, origin->counter)),
			diff_name(diff, origin->comm), origin->context,
			diff_name(diff, site->dso ? site->dso->name : NULL),
			diff_name(diff, site->symbol), diff_name(diff, site->line),
			origin->pid, origin->tid, origin->cpu, site->symbol && row->kernel
		});

		change->row = row;
		change->present[side] = true;
		change->percent[side] += profile_percent(profile, row, row->weight);
	}
}

static double change_size(const struct change *change)
{
	return fabs(change->percent[AFTER] - change->percent[BEFORE]);
}

static int change_compare(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return strcmp(a->key.event, b->key.event) ?:
	       (change_size(a) < change_size(b)) - (change_size(a) > change_size(b)) ?:
	       (a->percent[AFTER] < b->percent[AFTER]) - (a->percent[AFTER] > b->percent[AFTER]) ?:
	       strcmp(a->key.symbol ?: "", b->key.symbol ?: "");
}

static void diff_add_row(struct table *table, const struct diff *diff, const struct change *change)
{
	double delta = change->percent[AFTER] - change->percent[BEFORE];
	char text[16];

	for (int side = BEFORE; side < NR_SIDES; side++) {
		if (change->present[side])
			table_real(table, change->percent[side]);
		else
			table_blank(table);
	}
	snprintf(text, sizeof(text), "%+7.2f%%", delta);
	table_text(table, text);
	table_real(table, delta);
	table_text(table, change->key.event);
	profile_table_add_keys(table, &diff->filters.profile.order, change->row);
}

/* Shares alone would hide that everything got faster. */
static void diff_print_totals(const struct diff *diff, enum side side)
{
	const struct model *model = diff->views[side].model;

	for (uint32_t i = 0; i < model->setup.config.nr_counters; i++) {
		const struct profile_total *total = &diff->profiles[side].totals[i];

		printf("%-9s %s samples, %s ", i ? "" : side == BEFORE ? "Baseline" : "Now",
		       unit_count(total->samples).text, unit_count(total->weight).text);
		text_put_cut(stdout, model_counter_name(model, i), 20);
		printf(" in %s\n", unit_duration(model_duration_ns(model)).text);
	}
}

static void diff_print(struct diff *diff)
{
	bool one_event = diff->views[BEFORE].model->setup.config.nr_counters < 2 &&
			 diff->views[AFTER].model->setup.config.nr_counters < 2;
	struct column columns[TABLE_MAX_COLUMNS] = {
		{ "baseline_percent", "Baseline", COLUMN_PERCENT },
		{ "percent", "Now", COLUMN_PERCENT },
		{ NULL, "   Delta", COLUMN_TEXT },
		{ "delta_percent", NULL, COLUMN_PERCENT },
		{ "event", one_event ? NULL : "Event", COLUMN_TEXT },
	};
	struct table table = { .columns = columns, .nr_columns = 5 };
	enum format format = diff->views[AFTER].format;
	const struct change *change;

	table.nr_columns += profile_table_key_columns(&diff->filters.profile.order,
						      columns + table.nr_columns);
	dict_sort(&diff->changes, change_compare);
	dict_for_each(change, &diff->changes)
		if (change_size(change) >= diff->min_percent)
			diff_add_row(&table, diff, change);
	if (format == FORMAT_TEXT) {
		diff_print_totals(diff, BEFORE);
		diff_print_totals(diff, AFTER);
		putchar('\n');
	}
	table_print(&table, format, stdout);
	table_free(&table);
}

static struct error *diff_check_events(const struct diff *diff)
{
	const struct setup *before = &diff->views[BEFORE].model->setup;
	const struct setup *after = &diff->views[AFTER].model->setup;

	for (uint32_t i = 0; i < before->config.nr_counters; i++)
		for (uint32_t j = 0; j < after->config.nr_counters; j++)
			if (!strcmp(before->counter_names[i], after->counter_names[j]))
				return NULL;
	return error_fix(error_new("the two recordings sample no event in common"),
			 "record both with the same -e");
}

static struct error *diff_show(struct diff *diff)
{
	struct error *err = view_open(&diff->views[BEFORE]) ?: view_open(&diff->views[AFTER]);

	err = err ?: diff_check_events(diff);
	if (err)
		return err;
	diff->changes = DICT(struct change, key);
	for (int side = BEFORE; side < NR_SIDES; side++) {
		sample_filter_read(&diff->filters, diff->views[side].reader, &diff->profiles[side]);
		diff_add_side(diff, side);
	}
	if (!diff->views[BEFORE].reader->err && !diff->views[AFTER].reader->err)
		diff_print(diff);
	for (int side = BEFORE; side < NR_SIDES; side++)
		profile_free(&diff->profiles[side]);
	dict_free(&diff->changes);
	names_free(&diff->names);
	return NULL;
}

static struct error *diff_run(int argc, char **argv)
{
	struct diff diff = {
		.views[AFTER] = { .file_only = true, .operands.max = 2 },
		.filters.profile.order = { 2, { SORT_DSO, SORT_SYMBOL } },
	};
	const struct option_group groups[] = {
		{ sample_filter_options, &diff.filters }, { diff_options, &diff }, {}
	};
	struct view *before = &diff.views[BEFORE], *after = &diff.views[AFTER];
	struct error *err = view_parse_groups(after, &diff_command, argc, argv, groups);
	char *older;

	after->input = after->operands.items[1] ?: after->input ?: VIEW_DEFAULT_PATH;
	older = mem_printf("%s.old", after->input);
	*before = (struct view){ .input = after->operands.items[0] ?: older,
				 .symbols = after->symbols };
	err = err ?: diff_show(&diff);
	err = view_close(after, view_close(before, err));
	free(older);
	return err;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "compare the profiles of two recordings",
	.usage = "[OPTIONS] [OLD [NEW]]",
	.details = "By default they are the last two: trace.bin.old and trace.bin. The largest\n"
		   "change in share comes first.\n"
		   "\nExamples:\n"
		   "  pmuread diff\n"
		   "  pmuread diff v1.bin v2.bin --sort comm\n",
	.run = diff_run,
};
