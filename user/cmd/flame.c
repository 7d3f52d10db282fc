// SPDX-License-Identifier: GPL-2.0
#include "render/web/flame.h"

#include "cli/fold_args.h"
#include "cli/output.h"
#include "cli/view.h"

#define FLAME_MIN_WIDTH		300
#define FLAME_MAX_WIDTH		100000
#define FLAME_MIN_HEIGHT	4
#define FLAME_MAX_HEIGHT	100

struct flame_args {
	struct fold_args fold_args;
	struct flame_style style;
	struct output output;
	const char *before;
};

#define AT(member) offsetof(struct flame_args, member)

static const struct option_spec flame_options[] = {
	{ 'o', "output", "FILE", "the graph (stdout; flame.svg if that is a terminal)",
	  option_set_text, AT(output.path) },
	{ 0, "diff", "OLD", "colour by the change since an earlier recording", option_set_text,
	  AT(before) },
	{ 0, "width", "PIXELS", "of the picture (1200)", option_set_count, AT(style.width) },
	{ 0, "height", "PIXELS", "of each frame (16)", option_set_count, AT(style.frame_height) },
	{ 0, "title", "TEXT", "the heading", option_set_text, AT(style.title) },
	{}
};

static struct error *flame_check(const struct flame_style *style)
{
	if (style->width < FLAME_MIN_WIDTH || style->width > FLAME_MAX_WIDTH)
		return error_fix(error_usage("--width: %u is out of range", style->width),
				 "give %d to %d pixels", FLAME_MIN_WIDTH, FLAME_MAX_WIDTH);
	if (style->frame_height < FLAME_MIN_HEIGHT || style->frame_height > FLAME_MAX_HEIGHT)
		return error_fix(error_usage("--height: %u is out of range", style->frame_height),
				 "give %d to %d pixels: it is the height of one frame",
				 FLAME_MIN_HEIGHT, FLAME_MAX_HEIGHT);
	return NULL;
}

/* Where switches are inferred, it is the IRQs' hooks that see them. */
static void flame_request(struct live_args *session, const struct flame_args *args)
{
	session->stacks = true;
	session->request.command_to_stderr = true;
	if (args->fold_args.options.off_cpu)
		session->default_record = LIVE_ARGS_DEFAULT_RECORD | APMU_RECORD_SWITCH_STACK;
	else
		session->default_events = "cycles";
}

static struct error *flame_show(struct view *view, struct view *before, struct flame_args *args)
{
	struct fold fold;
	struct error *err;

	fold_init(&fold, &args->fold_args.options);
	err = fold_args_read(&fold, FOLD_NOW, view->reader, &args->fold_args.range);
	if (!err && before->reader)
		err = fold_args_read(&fold, FOLD_BEFORE, before->reader, &(struct time_range){});
	fold_finish(&fold);
	if (!err && view->format == FORMAT_TEXT)
		flame_svg(args->output.file, &fold, &args->style);
	else if (!err)
		flame_rows(args->output.file, &fold, view->format, args->style.differential);
	fold_free(&fold);
	return err;
}

static struct error *flame_run(int argc, char **argv)
{
	struct flame_args args = {
		.style = { .width = FLAME_DEFAULT_WIDTH, .frame_height = FLAME_DEFAULT_HEIGHT },
		.output.piped = true,
	};
	const struct option_group groups[] = {
		{ flame_options, &args }, { fold_args_options, &args.fold_args }, {}
	};
	struct view view = {}, before = {};
	struct error *err = view_parse_groups(&view, &flame_command, argc, argv, groups);

	err = err ?: flame_check(&args.style);
	flame_request(&view.session, &args);
	args.style.differential = args.before;
	args.output.fallback = view.format == FORMAT_TEXT ? "flame.svg" : NULL;
	before.input = args.before;
	/* An earlier recording may be of another kernel; user files are checked one by one. */
	before.symbols = view.symbols;
	before.symbols.vmlinux = NULL;
	before.symbols.kallsyms = NULL;
	if (!err && args.before)
		err = view_open(&before);
	view.range = &args.fold_args.range;
	err = err ?: output_check(&args.output, args.before);
	err = err ?: output_open(&args.output, view.input);
	err = err ?: view_open(&view);
	err = err ?: flame_show(&view, &before, &args);
	return output_close(&args.output, view_close(&view, view_close(&before, err)));
}

const struct command flame_command = {
	.name = "flame",
	.summary = "draw a flame graph, as one SVG file with zoom and search",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "A frame's width is its share of the events, with its callees above it. Open the\n"
		   "file in a browser: a click zooms, / searches, and Esc resets.\n"
		   "\nExamples:\n"
		   "  pmuread flame -d 10 -o cpu.svg\n"
		   "  pmuread record -F 49 -a -g -d 60 && pmuread flame --width 1600 >cpu.svg\n"
		   "  pmuread flame --off-cpu --task radiod -d 10 -o waits.svg\n"
		   "  pmuread flame --diff trace.bin.old -o change.svg\n",
	.run = flame_run,
};
