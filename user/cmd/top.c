// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "analysis/profile/decaying_profile.h"
#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "capture/terminal.h"
#include "cli/sample_filter.h"
#include "render/format/screen.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/profile_table.h"

#define TOP_DELAY_NS	(2 * NS_PER_S)
#define TOP_FIRST_NS	(NS_PER_S / 2)
#define TOP_FADE	0.5
#define TOP_HEAD_LINES	3	/* above the rows */
#define TOP_MIN_COLUMNS	40

struct top {
	struct view view;
	struct sample_filter filters;
	uint64_t delay_ns;
	uint32_t entries, frames;
	bool zero, no_children;

	bool interactive;
	struct terminal terminal;
	struct screen screen;
	struct profile profile;
	struct decaying_profile decaying;
	uint32_t counter;
	uint64_t since_ns, rate;
};

#define AT(member) offsetof(struct top, member)

static const struct option_spec top_options[] = {
	{ 'd', "delay", "SECONDS", "between screens (2)", option_set_duration, AT(delay_ns) },
	{ 'n', "frames", "N", "end after N screens", option_set_count, AT(frames) },
	{ 'E', "entries", "N", "rows to show (as many as fit)", option_set_count, AT(entries) },
	{ 'K', "hide_kernel_symbols", NULL, "hide the kernel's code", option_set_flag,
	  AT(filters.profile.filter.no_kernel) },
	{ 'U', "hide_user_symbols", NULL, "hide user code", option_set_flag,
	  AT(filters.profile.filter.no_user) },
	{ 'z', "zero", NULL, "forget the past at each screen", option_set_flag, AT(zero) },
	{ 0, "no-children", NULL, "with -g, sort by a function's own share", option_set_flag,
	  AT(no_children) },
	{}
};

static struct table top_table(const struct top *top, struct column *columns, size_t nr_rows)
{
	const struct profile_options *options = &top->filters.profile;
	struct table table = { .columns = columns, .nr_columns = 2 };
	const struct decaying_row *entry;

	columns[0] = (struct column){ "children_percent", options->children ? "Children" : NULL,
				      COLUMN_PERCENT };
	columns[1] = (struct column){ "percent", options->children ? "    Self" : "Overhead",
				      COLUMN_PERCENT };
	table.nr_columns += profile_table_key_columns(&options->order, columns + 2);
	dict_for_each(entry, &top->decaying.all) {
		if (table_rows(&table) == nr_rows)
			break;
		table_real(&table, 100 * entry->children_weight / top->decaying.weight);
		table_real(&table, 100 * entry->weight / top->decaying.weight);
		profile_table_add_keys(&table, &options->order, &(struct profile_row){
			{ &entry->key.origin, entry->key.site }, .kernel = entry->kernel
		});
	}
	return table;
}

static void top_print_head(const struct top *top, FILE *out, size_t width)
{
	const struct profile_filter *filter = &top->filters.profile.filter;
	char *head = mem_printf("%s: %s samples/s, %s lost, source %s%s%s",
				model_counter_name(top->view.model, top->counter),
				unit_count(top->rate).text,
				unit_count(counts_lost(&top->view.model->counts)).text,
				setup_source_name(top->view.model->setup.config.sample_source),
				filter->no_kernel ? ", kernel hidden" : "",
				filter->no_user ? ", user hidden" : "");

	text_put_cut(out, head, width);
	fputc('\n', out);
	if (top->interactive)
		text_put_cut(out, "q quit   K kernel   U user   e next event   z forget   r redraw",
			     width);
	fputc('\n', out);
	free(head);
}

static void top_print_callers(const struct decaying_row *entry, FILE *out, size_t width)
{
	size_t column = entry->callers[0] ? fprintf(out, "%9s", "") : 0;

	for (size_t i = 0; i < DECAYING_ROW_CALLERS && entry->callers[i] && column + 8 < width;
	     i++) {
		column += fprintf(out, " < ");
		column += text_put_cut(out, entry->callers[i], width - column);
	}
	fputc('\n', out);
}

/* The last column stays empty, as terminals differ over what writing there does. */
static void top_print(const struct top *top, FILE *out)
{
	bool callers = top->filters.profile.stacks;
	struct column columns[TABLE_MAX_COLUMNS];
	unsigned int width, height;
	struct table table;
	char *text, *rest;
	size_t size, fit;
	FILE *lines = mem_open_text(&text, &size);

	terminal_size(&width, &height);
	fit = (max_u64(height, TOP_HEAD_LINES + 2) - TOP_HEAD_LINES) / (1 + callers);
	table = top_table(top, columns, top->interactive ? min_u64(top->entries ?: fit, fit) :
							   top->entries ?: fit);
	table.width = max_u64(width, TOP_MIN_COLUMNS) - 1;
	table_print(&table, top->view.format, lines);
	fclose(lines);
	rest = text;
	if (top->view.format == FORMAT_TEXT) {
		top_print_head(top, out, table.width);
		fprintf(out, "%s\n", strsep(&rest, "\n"));
		for (size_t i = 0; callers && i < table_rows(&table); i++) {
			fprintf(out, "%s\n", strsep(&rest, "\n"));
			top_print_callers(top->decaying.all.all.items[i], out, table.width);
		}
	}
	fputs(rest, out);
	table_free(&table);
	free(text);
}

static void top_draw(struct top *top)
{
	size_t size;
	char *text;
	FILE *out = mem_open_text(&text, &size);

	top_print(top, out);
	fclose(out);
	if (top->interactive)
		screen_show(&top->screen, text);
	else
		printf("%s%s", text, top->view.format == FORMAT_TEXT ? "\n" : "");
	fflush(stdout);
	free(text);
}

static void top_refresh(struct top *top)
{
	uint64_t now_ns = top->view.model->end_ns;

	top->rate = top->profile.totals[top->counter].samples * NS_PER_S /
		    (now_ns - top->since_ns ?: 1);
	top->since_ns = now_ns;
	top->profile.options.filter = top->filters.profile.filter;
	profile_finish(&top->profile);
	decaying_profile_add(&top->decaying, &top->profile, top->counter, top->zero ? 0 : TOP_FADE);
	profile_free(&top->profile);
	profile_init(&top->profile, &top->filters.profile);
	top_draw(top);
}

/* Returns whether what is on the screen no longer holds. */
static bool top_take_key(struct top *top, char key)
{
	struct profile_filter *filter = &top->filters.profile.filter;

	if (key == 'q' && top->view.reader->live)
		live_stop(top->view.reader->live);
	if (key == 'r' || key == '\f') {
		screen_forget(&top->screen);
		top_draw(top);
	}
	filter->no_kernel ^= key == 'K';
	filter->no_user ^= key == 'U';
	top->counter = (top->counter + (key == 'e')) % top->view.model->setup.config.nr_counters;
	return key && strchr("KUez", key);
}

static void top_follow(struct top *top)
{
	struct reader *reader = top->view.reader;
	uint64_t next_ns =
		top->since_ns +
		(top->interactive ? min_u64(TOP_FIRST_NS, top->delay_ns) : top->delay_ns);
	const struct event *event;
	uint32_t shown = 0;

	while (reader_next_round(reader) && !ferror(stdout)) {
		while ((event = reader_next_in_round(reader)))
			profile_add(&top->profile, reader->model, event);
		if (top_take_key(top, terminal_key(&top->terminal))) {
			decaying_profile_free(&top->decaying);
			next_ns = min_u64(next_ns, top->since_ns + TOP_FIRST_NS);
		}
		if (reader->model->end_ns < next_ns)
			continue;
		top_refresh(top);
		next_ns = top->since_ns + top->delay_ns;
		if (++shown == top->frames)
			return;
	}
	if (!shown)
		top_refresh(top);
}

static struct error *top_show(struct top *top)
{
	if (!top->view.model->setup.config.nr_counters)
		return error_fix(error_usage("there is no event to sample"), "add cycles to -e");
	top->interactive = top->view.format == FORMAT_TEXT && isatty(STDOUT_FILENO);
	top->filters.profile.stacks = top->view.session.stacks;
	top->filters.profile.children = top->view.session.stacks && !top->no_children;
	top->since_ns = top->view.model->start_ns;
	if (top->interactive)
		terminal_open(&top->terminal);
	profile_init(&top->profile, &top->filters.profile);
	decaying_profile_init(&top->decaying);
	top_follow(top);
	screen_forget(&top->screen);
	terminal_close(&top->terminal);
	decaying_profile_free(&top->decaying);
	profile_free(&top->profile);
	return NULL;
}

static struct error *top_run(int argc, char **argv)
{
	struct top top = {
		.view = { .always_live = true, .session.default_events = "cycles" },
		.filters.profile.order = { 2, { SORT_DSO, SORT_SYMBOL } },
		.delay_ns = TOP_DELAY_NS,
		.screen.out = stdout,
	};
	const struct option_group groups[] = {
		{ top_options, &top }, { sample_filter_options, &top.filters }, {}
	};
	struct error *err = view_parse_groups(&top.view, &top_command, argc, argv, groups);

	err = err ?: view_open(&top.view);
	err = err ?: top_show(&top);
	return view_close(&top.view, err);
}

const struct command top_command = {
	.name = "top",
	.summary = "show the hottest functions, live",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "Each screen counts the one before it at half weight. Only what has changed is\n"
		   "sent, to spare a serial line. -g adds each function's usual callers. Without a\n"
		   "terminal, and in JSON, it prints one whole screen after another.\n"
		   "\nExamples:\n"
		   "  pmuread top\n"
		   "  pmuread top -K -g -p 412\n"
		   "  pmuread top -e cache-misses -n 1 --json\n",
	.run = top_run,
};
