// SPDX-License-Identifier: GPL-2.0
#include "cli/view.h"

#include <unistd.h>

#include "base/clock.h"
#include "render/format/notice.h"
#include "render/format/unit.h"

static struct error *view_set_json(void *field, const char *text)
{
	(void)text;
	*(enum format *)field = FORMAT_JSON;
	return NULL;
}

static struct error *view_set_csv(void *field, const char *text)
{
	(void)text;
	*(enum format *)field = FORMAT_CSV;
	return NULL;
}

static struct error *view_add_debug_dir(void *field, const char *text)
{
	struct debuginfo_options *options = field;

	if (options->nr_dirs == DEBUGINFO_MAX_DIRS)
		return error_usage("more than %d folders", DEBUGINFO_MAX_DIRS);
	options->dirs[options->nr_dirs++] = text;
	return NULL;
}

/* perf's takes no value, and opreport's one of these. */
static struct error *view_set_demangle(void *field, const char *text)
{
	*(bool *)field = text && !strcmp(text, "none");
	return !text || *(bool *)field || !strcmp(text, "normal") || !strcmp(text, "smart") ? NULL :
	       error_usage("'%s' is not none, normal or smart", text);
}

#define AT(member) offsetof(struct view, member)

static const struct option_spec view_options[] = {
	{ 'i', "input", "FILE", "the recording to read (" VIEW_DEFAULT_PATH "); - is stdin",
	  option_set_text, AT(input) },
	{ 0, "json", NULL, "print JSON", view_set_json, AT(format) },
	/* perf reads another user's file only when forced. */
	{ 'f', "force", NULL, NULL, option_ignore, 0 },
	{}
};

static const struct option_spec view_csv_options[] = {
	{ 0, "csv", NULL, "print CSV", view_set_csv, AT(format) },
	{}
};

static const struct option_spec view_symbol_options[] = {
	{ 0, "symfs", "DIR", "a copy of the board's files, best not stripped", option_set_text,
	  AT(symbols.symfs) },
	{ 0, "debug-dir", "DIR", "another folder of debug files", view_add_debug_dir, AT(symbols) },
	{ 'k', "vmlinux", "FILE", "the kernel's ELF file", option_set_text, AT(symbols.vmlinux) },
	{ 0, "kallsyms", "FILE", "a System.map, or a copy of /proc/kallsyms", option_set_text,
	  AT(symbols.kallsyms) },
	{ 0, "no-demangle", NULL, "leave C++ and Rust names as they are in the file", option_set_flag,
	  AT(mangled) },
	{ 0, "demangle", "[HOW]", NULL, view_set_demangle, AT(mangled) },
	{}
};

static const struct option_spec view_live_options[] = {
	{ 'o', "output", "FILE", "when measuring live, keep a recording too",
	  option_set_text, AT(session.request.output) },
	{}
};

bool view_is_live(const struct view *view)
{
	const struct live_request *request = &view->session.request;

	return request->duration_ns || request->command || (view->always_live && !view->input);
}

static bool view_has_live_options(const struct view *view, const struct live_args *before)
{
	const struct live_args *after = &view->session;
	struct apmu_config config = after->request.config;

	if (view->filters) {
		config.cpus = 0;
		config.nr_targets = 0;
		memset(config.targets, 0, sizeof(config.targets));
	}
	return memcmp(&before->request.config, &config, sizeof(config)) != 0 ||
	       before->request.output != after->request.output ||
	       before->frequency != after->frequency || before->period != after->period;
}

static struct error *view_check(const struct view *view, const struct live_args *before)
{
	const char *output = view->session.request.output;

	if (view->input && view_is_live(view))
		return error_fix(error_usage("-i reads a recording, but -d or a command measures live"),
				 "give one or the other");
	if (!view_is_live(view) && view_has_live_options(view, before))
		return error_fix(error_usage("an option for measuring live was given for a recording"),
				 "%sleave that option out",
				 view->input ? "" : "add -d SECONDS or '-- COMMAND', or ");
	if (output && !strcmp(output, "-"))
		return error_fix(error_usage("the results and the recording cannot share stdout"),
				 "name a file with -o, or use 'pmuread record -o -'");
	return NULL;
}

static struct error *view_take_operand(struct view *view)
{
	const char *path = view->operands.items[0];

	if (!path || (view->claims_operand && *view->claims_operand && access(path, F_OK)))
		return NULL;
	view->operands.items[0] = NULL;
	if (view->input || (strcmp(path, "-") != 0 && access(path, F_OK)))
		return error_fix(error_usage("unexpected argument '%s'%s", path,
					     view->input ? "" : ": there is no such file"),
				 "name one recording%s", view->file_only ? "" : ", or a command after '--'");
	view->input = path;
	return NULL;
}

struct error *view_parse_groups(struct view *view, const struct command *command, int argc,
				char **argv, const struct option_group *groups)
{
	ARRAY(struct option_group) all = {};
	struct live_args before = view->session;
	bool names_input = !view->operands.max && !view->operands.bare_command;
	struct error *err;

	for (; groups->specs; groups++)
		*array_push(&all) = *groups;
	*array_push(&all) = (struct option_group){ view_options, view };
	if (!view->no_csv)
		*array_push(&all) = (struct option_group){ view_csv_options, view };
	if (!view->no_symbols)
		*array_push(&all) = (struct option_group){ view_symbol_options, view };
	if (!view->file_only) {
		*array_push(&all) = (struct option_group){ live_args_options, &view->session };
		*array_push(&all) = (struct option_group){ view_live_options, view };
	}
	if (!view->file_only && !view->no_sampling)
		*array_push(&all) =
			(struct option_group){ live_args_sampling_options, &view->session };
	array_push(&all);
	view->operands.takes_command = !view->file_only;
	view->operands.max += names_input;
	err = option_parse(command, argc, argv, all.items, &view->operands);
	if (!err && names_input)
		err = view_take_operand(view);
	view->session.request.command = view->operands.command;
	array_free(&all);
	return err ?: view_check(view, &before);
}

struct error *view_parse(struct view *view, const struct command *command, int argc, char **argv,
			 const struct option_spec *specs, void *base)
{
	const struct option_group groups[] = { { specs, base }, {} };

	return view_parse_groups(view, command, argc, argv, groups);
}

struct error *view_open(struct view *view)
{
	struct error *err;

	if (view->format != FORMAT_TEXT)
		view->session.request.command_to_stderr = true;
	view->session.request.outlasts_output = !view->only_records;
	if (view_is_live(view))
		err = live_args_open(&view->session, &view->reader);
	else
		err = reader_open_file(view->input ?: VIEW_DEFAULT_PATH, &view->reader);
	if (err)
		return err;
	view->model = view->reader->model;
	view->model->mangled = view->mangled;
	return debuginfo_attach(view->model, &view->symbols);
}

void view_record(struct view *view)
{
	notice_progress("recording; Ctrl-C ends it");
	while (reader_next_round(view->reader))
		;
	if (!view->reader->err)
		notice("%s, %s lost; %s in %s", unit_duration(model_duration_ns(view->model)).text,
		       unit_count(counts_lost(live_counts(view->reader->live))).text,
		       unit_bytes(view->reader->source->bytes).text, view->session.request.output);
}

static void view_warn(const struct reader *reader)
{
	uint64_t lost = counts_lost(&reader->model->counts);
	uint64_t damaged = reader->source->damaged_chunks;
	uint64_t overwritten = facts_number(&reader->model->facts, "lost.files");
	uint64_t poller_ms = facts_number(&reader->model->facts, "lost.poller_ms");
	struct error *warning;

	while ((warning = debuginfo_next_warning(reader->model->debuginfo))) {
		notice("%s%s%s", warning->cause, warning->fix ? "; " : "", warning->fix ?: "");
		error_free(warning);
	}
	if (lost)
		notice("%s events were lost to full rings; record %s", unit_count(lost).text,
		       reader->model->setup.config.ring_bytes < APMU_MAX_RING_BYTES ?
		       "with a larger -m" : "fewer events");
	if (overwritten)
		notice("%s file%s written over while being recorded: some code has no name",
		       unit_count(overwritten).text, overwritten == 1 ? " was" : "s were");
	if (poller_ms)
		notice("the poll was held up for %s in all: waits in that time are missed",
		       unit_duration(poller_ms * NS_PER_MS).text);
	if (damaged)
		notice("skipped %s damaged chunk%s", unit_count(damaged).text,
		       damaged == 1 ? "" : "s");
	if (!reader->live && reader->source->ended && !reader->model->complete)
		notice("the recording is incomplete: it ends after %s",
		       unit_duration(model_duration_ns(reader->model)).text);
}

struct error *view_check_range(const struct view *view)
{
	const struct time_range *range = view->range;
	const struct model *model = view->model;

	if (!range || view->reader->err ||
	    ((!view->reader->source->ended || range->from_ns <= model->end_ns) &&
	     (!range->to_ns || range->to_ns >= model->start_ns)))
		return NULL;
	while (reader_next_round(view->reader))
		;
	return error_fix(error_new("--time lies outside the recording"),
			 "it runs from %s to %s, on the kernel's clock",
			 unit_timestamp(model->start_ns).text, unit_timestamp(model->end_ns).text);
}

struct error *view_close(struct view *view, struct error *err)
{
	struct reader *reader = view->reader;

	fflush(stdout);
	if (reader && reader->live)
		live_args_report_end(&view->session, reader);
	if (reader && !reader->err && !view->quiet)
		view_warn(reader);
	if (reader) {
		err = error_first(view_check_range(view), err);
		err = error_first(reader_close(reader), err);
	}
	live_args_free(&view->session);
	view->reader = NULL;
	view->model = NULL;
	return err;
}
