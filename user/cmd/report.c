// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cli/event_selector.h"
#include "cli/sample_filter.h"
#include "render/format/notice.h"
#include "render/text/profile_table.h"

#define REPORT_MIN_BRANCH_PERCENT 0.5

struct report {
	struct view view;
	struct sample_filter filters;
	bool trees, children, no_children, order_chosen;
	enum tree_order order;
	double min_percent, min_branch_percent;
};

static struct error *report_add_tree_word(void *context, const char *word)
{
	struct report *report = context;
	struct error *err = NULL;

	if (!strcasecmp(word, "caller") || !strcasecmp(word, "callee")) {
		report->order = strcasecmp(word, "caller") ? TREE_CALLEE : TREE_CALLER;
		report->order_chosen = true;
	} else if (!strcasecmp(word, "none")) {
		report->trees = false;
	} else if (!strcasecmp(word, "srcline") || !strcasecmp(word, "address")) {
		report->filters.profile.lines = true;
	} else if (!strcasecmp(word, "fp") || !strcasecmp(word, "dwarf")) {
		err = live_args_set_call_graph(&report->view.session, word);
	} else if (strcasecmp(word, "graph") != 0 && strcasecmp(word, "function") != 0) {
		err = option_set_percent(&report->min_branch_percent, word);
	}
	return err ? error_fix(err,
			       "a tree takes caller or callee, a least share, srcline, or none") :
		     NULL;
}

static struct error *report_set_trees(void *context, const char *text)
{
	struct report *report = context;

	report->trees = true;
	if (text && !strncmp(text, "dwarf,", strlen("dwarf,")))
		return live_args_set_call_graph(&report->view.session, text);
	return text ? selector_split(text, report_add_tree_word, report) : NULL;
}

#define AT(member) offsetof(struct report, member)

static const struct option_spec report_options[] = {
	{ 'g', "stacks", NULL, "show call trees; HOW may follow", report_set_trees, 0 },
	{ 0, "call-graph", "HOW", "the same; see below", report_set_trees, 0 },
	{ 0, "children", NULL, "add what each function calls, and sort by that", option_set_flag,
	  AT(children) },
	{ 0, "no-children", NULL, "do not, even with trees", option_set_flag, AT(no_children) },
	{ 0, "percent-limit", "N", "hide the rows under N percent", option_set_percent,
	  AT(min_percent) },
	{ 'n', "show-nr-samples", NULL, NULL, option_ignore, 0 },
	{ 0, "stdio", NULL, NULL, option_ignore, 0 },
	{}
};

static struct error *report_complete(struct report *report)
{
	struct profile_options *options = &report->filters.profile;
	const char *how = report->view.operands.items[0];
	struct error *err = NULL;

	if (how)
		err = report_set_trees(report, how);
	options->children = !report->no_children && (report->children || report->trees);
	options->stacks = report->trees;
	if (!report->order_chosen)
		report->order = options->children ? TREE_CALLER : TREE_CALLEE;
	report->view.session.stacks |= options->children || options->stacks;
	sample_filter_adopt(&report->filters, &report->view);
	return err;
}

static void report_warn(const struct report *report, const struct profile *profile)
{
	const struct apmu_config *config = &report->view.model->setup.config;

	if (!config->nr_counters && config->probe_ns)
		notice("the recording is for 'pmuread latency'; 'pmuread record' takes a profile");
	else if (!config->nr_counters && !report->filters.hits)
		notice("no samples were recorded; a plain 'pmuread record' takes them");
	else if (config->nr_counters && profile->stack_counts.stacks &&
		 !(config->record & APMU_RECORD_SAMPLE_STACK))
		notice("the recording has no stacks; record with -g");
	else if (profile->totals[0].samples && !dict_count(&profile->rows))
		notice("no sample passes the filters");
}

/* Beside samples, IRQs and switches are listed only if they have stacks, and so were asked for. */
static void report_choose_hits(struct hits *hits, const struct model *model)
{
	const struct apmu_config *config = &model->setup.config;
	bool inferred = config->switch_source == APMU_SOURCE_INFERRED;
	uint64_t listed = config->nr_counters ? 0 : UINT64_MAX;

	if (config->record & APMU_RECORD_IRQ_STACK)
		listed |= APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT;
	if (config->record & APMU_RECORD_SWITCH_STACK)
		listed |= APMU_RECORD_SWITCH;
	hits_init(hits, model);
	for (const struct selector_trace *trace = selector_traces; trace->name; trace++)
		if (config->record & listed & trace->record)
			hits_include(hits, trace->name,
				     trace->type == EVENT_SWITCH && inferred ? EVENT_RUNNING :
									       trace->type);
}

/* opreport's --symbols is followed by a program, and perf's by functions. */
static struct error *report_check_symbols(const struct report *report,
					  const struct profile *profile)
{
	const char *symbols = report->filters.profile.filter.symbols, *slash;
	const struct dso *dso;

	if (!symbols || dict_count(&profile->rows))
		return NULL;
	slash = strrchr(symbols, '/');
	dict_for_each(dso, &report->view.model->code.files)
		if (!strcmp(dso->name, slash ? slash + 1 : symbols))
			return error_fix(error_usage("'--symbols' takes functions, and %s is an object",
						     symbols), "choose it with --dsos");
	return NULL;
}

static struct error *report_show(struct report *report)
{
	struct view *view = &report->view;
	struct calltree tree = {};
	struct profile profile;
	struct error *err;
	struct hits hits;

	report_choose_hits(&hits, view->model);
	report->filters.hits = hits.points.count ? &hits : NULL;
	sample_filter_read(&report->filters, view->reader, &profile);
	if (report->trees)
		calltree_build(&tree, &profile, report->order, report->min_branch_percent);
	err = report_check_symbols(report, &profile);
	if (!err && !view->reader->err) {
		report_warn(report, &profile);
		profile_table_print(&(struct profile_table){
			view->model, &profile, report->trees ? &tree : NULL, report->min_percent,
			report->filters.hits
		}, view->format, stdout);
	}
	report->filters.hits = NULL;
	hits_free(&hits);
	calltree_free(&tree);
	profile_free(&profile);
	return err;
}

static struct error *report_run(int argc, char **argv)
{
	struct report report = {
		.view = { .filters = true, .claims_operand = &report.trees,
			  .session.default_events = "cycles" },
		.filters.profile.order = { 3, { SORT_COMM, SORT_DSO, SORT_SYMBOL } },
		.min_branch_percent = REPORT_MIN_BRANCH_PERCENT,
	};
	const struct option_group groups[] = {
		{ sample_filter_options, &report.filters },
		{ sample_filter_time_options, &report.filters }, { report_options, &report }, {}
	};
	struct error *err = view_parse_groups(&report.view, &report_command, argc, argv, groups);

	err = err ?: report_complete(&report);
	err = err ?: view_open(&report.view);
	err = err ?: report_show(&report);
	return view_close(&report.view, err);
}

const struct command report_command = {
	.name = "report",
	.summary = "show where the time went, by task, object and function",
	.usage = "[OPTIONS] [-g [HOW]] [-- COMMAND]",
	.details = "[k] marks the kernel's code, and [.] user code. A share is of the events\n"
		   "counted, so a sample that came late weighs more. -C, -p and -t filter a\n"
		   "recording too. Hits of the other events in -e follow, by task and stack.\n"
		   "\nHOW is a list of these, as in perf:\n"
		   "  caller    trees go down to what each function calls (the default)\n"
		   "  callee    trees go up to its callers (the default with --no-children)\n"
		   "  0.5       the least share of a branch\n"
		   "  srcline   tell calls apart by source line\n"
		   "  dwarf     when measuring live, copy user stacks\n"
		   "\nExamples:\n"
		   "  pmuread report --sort comm,context\n"
		   "  pmuread report -g callee --no-children --percent-limit 2\n"
		   "  pmuread report --symfs build/target --sort symbol,srcline\n"
		   "  pmuread report -- gzip big\n",
	.run = report_run,
};
