// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile/hotspots.h"
#include "base/nearest.h"
#include "cli/sample_filter.h"
#include "render/format/notice.h"
#include "render/format/text.h"
#include "render/format/unit.h"
#include "render/text/annotation.h"
#include "symbols/objdump.h"

struct annotate {
	struct view view;
	struct sample_filter filters;
	const char *symbol, *dso, *objdump;
	struct hotspots hotspots;
	ARRAY(struct annotated) lines;
};

#define AT(member) offsetof(struct annotate, member)

static const struct option_spec annotate_options[] = {
	{ 's', "symbol", "NAME", "the function; the same as the argument", option_set_text,
	  AT(symbol) },
	{ 0, "dsos", "NAME", "the object that it is in", option_set_text, AT(dso) },
	{ 0, "objdump", "PROGRAM", "the objdump to use", option_set_text, AT(objdump) },
	{ 0, "stdio", NULL, NULL, option_ignore, 0 },
	{}
};

static struct error *annotate_choose(const struct annotate *annotate, const struct hotspot **chosen)
{
	struct nearest nearest = { .typed = annotate->symbol };
	const struct hotspot *hotspot;
	struct error *err;

	dict_for_each(hotspot, &annotate->hotspots.all) {
		if (annotate->dso && strcmp(annotate->dso, hotspot->key.dso->name) != 0)
			continue;
		*chosen = hotspot;
		if (!annotate->symbol || !strcmp(annotate->symbol, hotspot->key.symbol))
			return NULL;
		nearest_offer(&nearest, hotspot->key.symbol);
	}
	err = error_new("no sample fell in '%s'", annotate->symbol ?: annotate->dso ?: "any function");
	return nearest.best ? error_fix(err, "did you mean '%s'?", nearest.best) :
			      error_fix(err, "'pmuread report' lists the functions that have some");
}

static void annotate_add(struct annotate *annotate, const struct hotspot *hotspot,
			 uint64_t position, uint64_t address, const char *instruction)
{
	const struct spot *spot = dict_find(&hotspot->spots, &position);
	struct annotated *line = array_push(&annotate->lines);

	line->address = address;
	line->instruction = instruction;
	debuginfo_lines(annotate->view.model->debuginfo, hotspot->key.dso, position, &line->source,
			1);
	if (spot) {
		line->samples = spot->samples;
		line->percent = 100.0 * spot->weight / (hotspot->weight ?: 1);
	}
}

static struct error *annotate_disassemble(struct annotate *annotate, const struct hotspot *hotspot,
					  struct disassembly *disassembly)
{
	struct debuginfo *debuginfo = annotate->view.model->debuginfo;
	uint64_t position = ((const struct spot *)hotspot->spots.all.items[0])->position, address;
	struct dso *dso = hotspot->key.dso;
	struct objdump_code code;
	struct error *err;

	if (!debuginfo_code(debuginfo, dso, position, &code, &address))
		return debuginfo_cure(debuginfo, dso,
				      error_new("the code of %s is not at hand", dso->name));
	err = objdump_read(annotate->objdump, &code, disassembly);
	array_for_each(instruction, &disassembly->instructions)
		annotate_add(annotate, hotspot, instruction->address - address + position,
			     instruction->address, instruction->text);
	return err;
}

static void annotate_print_head(const struct annotate *annotate, const struct hotspot *hotspot)
{
	text_put_cut(stdout, hotspot->key.symbol, TEXT_COLUMNS);
	printf("\n%s samples, %.2f%% of ", unit_count(hotspot->samples).text,
	       100.0 * hotspot->weight / (annotate->hotspots.weight ?: 1));
	text_put_cut(stdout, model_counter_name(annotate->view.model, 0), 20);
	fputs(", in ", stdout);
	text_put_cut(stdout, hotspot->key.dso->name, 24);
	fputs("\n\n", stdout);
}

static void annotate_print(struct annotate *annotate, const struct hotspot *hotspot)
{
	struct disassembly disassembly = {};
	struct error *err = annotate_disassemble(annotate, hotspot, &disassembly);
	const struct spot *spot;

	if (err) {
		notice("only addresses are shown: %s%s%s", err->cause, err->fix ? "; " : "",
		       err->fix ?: "");
		dict_for_each(spot, &hotspot->spots)
			annotate_add(annotate, hotspot, spot->position,
				     dso_link_address(hotspot->key.dso, spot->position), NULL);
	}
	if (annotate->view.format == FORMAT_TEXT)
		annotate_print_head(annotate, hotspot);
	annotation_print(annotate->lines.items, annotate->lines.count, annotate->view.format,
			 stdout);
	array_free(&annotate->lines);
	disassembly_free(&disassembly);
	error_free(err);
}

static struct error *annotate_show(struct annotate *annotate)
{
	struct reader *reader = annotate->view.reader;
	const struct hotspot *hotspot = NULL;
	const struct event *event;
	struct error *err;

	hotspots_init(&annotate->hotspots);
	while ((event = reader_next(reader)))
		if (event_is_profile(event) && !event->sample.counter &&
		    sample_filter_passes(&annotate->filters, event))
			hotspots_add(&annotate->hotspots, resolve_sample(reader->model, event),
				     event->sample.weight);
	hotspots_sort(&annotate->hotspots);
	err = annotate_choose(annotate, &hotspot);
	if (!err && hotspot && !reader->err)
		annotate_print(annotate, hotspot);
	hotspots_free(&annotate->hotspots);
	return err;
}

static struct error *annotate_run(int argc, char **argv)
{
	struct annotate annotate = { .view = { .operands.max = 1,
					       .session.default_events = "cycles" } };
	const struct option_group groups[] = {
		{ annotate_options, &annotate },
		{ sample_filter_time_options, &annotate.filters }, {}
	};
	struct error *err = view_parse_groups(&annotate.view, &annotate_command, argc, argv,
					      groups);

	annotate.symbol = annotate.view.operands.items[0] ?: annotate.symbol;
	err = err ?: view_open(&annotate.view);
	err = err ?: annotate_show(&annotate);
	return view_close(&annotate.view, err);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "show a function's instructions and source, with their shares",
	.usage = "[OPTIONS] [SYMBOL] [-- COMMAND]",
	.details = "With no SYMBOL it takes the hottest. Shares are of the function's samples of the\n"
		   "first event. A sample lands an instruction or a few after its cause.\n"
		   "It tries ${CROSS_COMPILE}objdump, then aarch64-linux-gnu-objdump\n"
		   "or, for a 32-bit file, arm-linux-gnueabihf-objdump.\n"
		   "With none, as on a board, it shows addresses alone.\n"
		   "\nExamples:\n"
		   "  pmuread annotate --symfs build/target crc32_update\n"
		   "  pmuread annotate --vmlinux vmlinux __arch_copy_to_user\n"
		   "  pmuread annotate --debug-dir build/driver radio_poll\n",
	.run = annotate_run,
};
