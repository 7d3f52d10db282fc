// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/latency.h"
#include "base/mem.h"
#include "base/order.h"
#include "cli/fold_args.h"
#include "cli/output.h"
#include "cli/view.h"
#include "render/export/chrome.h"
#include "render/export/incident_range.h"
#include "render/export/perf_data.h"
#include "render/export/pprof.h"
#include "render/format/unit.h"
#include "render/web/flame.h"
#include "render/web/page.h"

#define EXPORT_FORMATS "folded, perf, chrome, pprof or html"

struct export {
	const struct export_format *format;
	struct fold_args fold_args;
	uint64_t threshold_ns;
	bool arguments;
	struct output output;
	struct view view;
};

struct export_format {
	const char *name;
	const char *file;	/* without -o; NULL for stdout */
	struct error *(*write)(struct export *export);
	bool binary, json;
	bool folds;		/* it takes the options that choose stacks */
};

static struct error *export_fold(struct export *export, struct fold *fold)
{
	struct error *err;

	fold_init(fold, &export->fold_args.options);
	err = fold_args_read(fold, FOLD_NOW, export->view.reader, &export->fold_args.range);
	fold_finish(fold);
	return err;
}

static struct error *export_folded(struct export *export)
{
	struct fold fold;
	struct error *err = export_fold(export, &fold);

	if (!err)
		flame_folded(export->output.file, &fold);
	fold_free(&fold);
	return err;
}

#ifdef HAVE_PC_FEATURES
static struct error *export_pprof(struct export *export)
{
	struct fold fold;
	struct error *err = export_fold(export, &fold);

	if (!err)
		err = pprof_write(export->output.file, &fold, export->view.model);
	fold_free(&fold);
	return err;
}

static struct error *export_perf(struct export *export)
{
	const char *path = export->output.draft.name ? export->output.path : export->format->file;
	const struct event *event;
	struct perf_data *perf;
	struct error *err = perf_data_open(export->view.model, path, &perf);

	while (!err && (event = reader_next(export->view.reader)))
		if (time_range_holds(&export->fold_args.range, event->time_ns))
			perf_data_add(perf, event);
	if (!err && !export->view.reader->err)
		err = perf_data_write(perf, export->output.file);
	perf_data_free(perf);
	return err;
}

/* What the timeline formats gather in their one pass. */
struct export_pass {
	struct timeline timeline;
	struct latency *latency;	/* NULL unless the recording has IRQ entries and exits */
	struct incident_range incidents;
};

static void pass_begin(struct export_pass *pass, struct export *export,
		       void (*take)(void *context, const struct mark *mark), void *context)
{
	const uint64_t both = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT;
	const struct time_range *range = &export->fold_args.range;
	struct latency_options options = {
		.threshold_ns = export->threshold_ns,
		.on_incident = incident_range_add, .context = &pass->incidents,
	};
	struct model *model = export->view.model;

	*pass = (struct export_pass){
		.timeline = { take, context, model, range->from_ns, .to_ns = range->to_ns },
		.incidents = { range->from_ns, .to_ns = range->to_ns },
	};
	if ((model->setup.config.record & both) == both)
		pass->latency = latency_new(model, &options);
	timeline_begin(&pass->timeline);
}

static void pass_add(struct export_pass *pass, const struct event *event)
{
	timeline_add(&pass->timeline, event);
	if (pass->latency)
		latency_add(pass->latency, event);
}

static const struct findings *pass_end(struct export_pass *pass)
{
	timeline_end(&pass->timeline);
	if (!pass->latency)
		return NULL;
	return incident_range_finish(&pass->incidents, latency_finish(pass->latency));
}

static void pass_free(struct export_pass *pass)
{
	incident_range_free(&pass->incidents);
	latency_free(pass->latency);
}

static struct error *export_chrome(struct export *export)
{
	const struct findings *findings;
	const struct event *event;
	struct export_pass pass;
	struct chrome chrome;

	chrome_begin(&chrome, export->output.file, export->view.model);
	pass_begin(&pass, export, chrome_mark, &chrome);
	while (!ferror(export->output.file) && (event = reader_next(export->view.reader)))
		pass_add(&pass, event);
	findings = pass_end(&pass);
	for (size_t i = 0; findings && i < findings->worst.count; i++)
		chrome_incident(&chrome, findings->worst.items[i]);
	chrome_end(&chrome);
	pass_free(&pass);
	return NULL;
}

static struct error *export_page(struct export *export, struct page *page, struct fold *fold)
{
	const struct time_range *range = &export->fold_args.range;
	struct model *model = export->view.model;
	const struct findings *findings;
	const struct event *event;
	struct export_pass pass;
	struct error *err = NULL;

	pass_begin(&pass, export, page_mark, page);
	while (page->nr_marks <= PAGE_MAX_MARKS && (event = reader_next(export->view.reader))) {
		pass_add(&pass, event);
		if (!time_range_holds(range, event->time_ns))
			continue;
		page_contents_add(&page->contents, model, event);
		fold_add(fold, model, event);
	}
	findings = pass_end(&pass);
	page->from_ns = max_u64(model->start_ns, range->from_ns);
	page->to_ns = min_u64(model->end_ns, range->to_ns ?: UINT64_MAX);
	page->nr_incidents = pass.incidents.count;
	fold_end(fold, page->to_ns);
	fold_finish(fold);
	if (page->nr_marks > PAGE_MAX_MARKS)
		err = error_fix(error_new("a page holds %s spans and samples at most",
					  unit_count(PAGE_MAX_MARKS).text),
				"choose a part, such as --time %s,%s",
				unit_timestamp(page->from_ns).text,
				unit_timestamp(model->now_ns - (model->now_ns - page->from_ns) / 2).text);
	err = err ?: view_check_range(&export->view);
	if (!err)
		page_write(page, export->output.file, model, findings,
			   fold->root.total[FOLD_NOW] ? fold : NULL);
	pass_free(&pass);
	return err;
}

static struct error *export_html(struct export *export)
{
	const struct fold_options *options = &export->fold_args.options;
	struct page page;
	struct fold fold;
	struct error *err = NULL;

	page_init(&page);
	fold_init(&fold, options);
	if (export->view.model->setup.config.nr_counters || options->off_cpu || options->event)
		err = fold_begin(&fold, export->view.model, FOLD_NOW);
	err = err ?: export_page(export, &page, &fold);
	fold_free(&fold);
	page_free(&page);
	return err;
}
#else
#define export_perf	NULL
#define export_chrome	NULL
#define export_pprof	NULL
#define export_html	NULL
#endif

static const struct export_format export_formats[] = {
	{ "folded", NULL, export_folded, .folds = true },
	{ "perf", "perf.data", export_perf, .binary = true },
	{ "chrome", "trace.json", export_chrome, .json = true },
	{ "pprof", "profile.pb.gz", export_pprof, .binary = true, .folds = true },
	{ "html", "trace.html", export_html, .folds = true },
};

static struct error *export_set_format(void *field, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(export_formats); i++) {
		if (!strcasecmp(text, export_formats[i].name)) {
			*(const struct export_format **)field = &export_formats[i];
			return NULL;
		}
	}
	return error_usage("'%s' is not " EXPORT_FORMATS, text);
}

#define AT(member) offsetof(struct export, member)

static const struct option_spec export_options[] = {
	{ 'f', "format", "NAME", EXPORT_FORMATS, export_set_format, AT(format) },
	{ 'o', "output", "FILE", "the file, if not the one named below; - is stdout",
	  option_set_text, AT(output.path) },
	{ 0, "threshold", "TIME", "what counts as an incident, for chrome and html", option_set_latency,
	  AT(threshold_ns) },
	{ 0, "arguments", NULL, "give the recorded command line, which may hold secrets",
	  option_set_flag, AT(arguments) },
	{}
};

static struct error *export_check(const struct export *export)
{
	const struct fold_options *stacks = &export->fold_args.options;

	if (!export->format)
		return error_fix(error_usage("no format was given"),
				 "add --format " EXPORT_FORMATS);
	if (!export->format->write)
		return output_needs_pc(export->format->name);
	if (export->view.format != FORMAT_TEXT && !export->format->json)
		return error_fix(error_usage("--json does not go with --format %s",
					     export->format->name), "chrome is the JSON format");
	if (!export->format->folds &&
	    (stacks->event || stacks->tasks.count || stacks->off_cpu || stacks->by_samples))
		return error_fix(error_usage("--format %s does not choose among stacks",
					     export->format->name),
				 "leave out --off-cpu, --of, --task and --samples");
	return NULL;
}

/* An export is made to be passed on. */
static void export_hide_arguments(struct facts *facts)
{
	const char *program = facts_text(facts, "command.program");
	char *line = mem_printf("pmuread%s%s", *program ? " -- " : "", program);

	facts_set(facts, "command", line);
	free(line);
}

static struct error *export_write(struct export *export)
{
	struct error *err;

	export->output.fallback = export->format->file;
	export->output.piped = !export->format->binary;
	export->output.binary = export->format->binary;
	export->view.range = &export->fold_args.range;
	err = view_open(&export->view);
	if (!err && !export->arguments)
		export_hide_arguments(&export->view.model->facts);
	err = err ?: output_open(&export->output, export->view.input);
	return err ?: export->format->write(export);
}

static struct error *export_run(int argc, char **argv)
{
	struct export export = { .view = { .file_only = true, .no_csv = true } };
	const struct option_group groups[] = {
		{ export_options, &export }, { fold_args_options, &export.fold_args }, {}
	};
	struct error *err = view_parse_groups(&export.view, &export_command, argc, argv, groups);

	err = err ?: export_check(&export);
	err = err ?: export_write(&export);
	return output_close(&export.output, view_close(&export.view, err));
}

const struct command export_command = {
	.name = "export",
	.summary = "write a page to look at, or another tool's format",
	.usage = "--format NAME [OPTIONS]",
	.details = "  html    trace.html     the verdict, a timeline and a flame graph\n"
		   "  chrome  trace.json     for Perfetto's UI, Chromium and speedscope\n"
		   "  perf    perf.data      for perf report; the names go in FILE.symbols/\n"
		   "  pprof   profile.pb.gz  for go tool pprof\n"
		   "  folded  (stdout)       for flamegraph.pl\n"
		   "\nWithout -o, html and chrome go to stdout if it is redirected. The build for a\n"
		   "board writes only folded.\n"
		   "\nExamples:\n"
		   "  pmuread export --format html -o trace.html\n"
		   "  pmuread export --format perf -o perf.data && perf report\n"
		   "  pmuread export --format folded | flamegraph.pl >cpu.svg\n",
	.run = export_run,
};
