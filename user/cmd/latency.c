// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/clock.h"
#include "cmd/view.h"
#include "cmd/vigil.h"
#include "render/notice.h"
#include "render/unit.h"
#include "render/verdict.h"

struct latency_args {
	struct vigil vigil;
	const char *compare;
	uint64_t max_ns;
};

#define AT(member) offsetof(struct latency_args, member)

static const struct option_spec latency_options[] = {
	{ 0, "compare", "OLD", "set the result beside that of an earlier recording",
	  option_set_text, AT(compare) },
	{ 0, "max", "TIME", "exit with 3 if any latency is longer", vigil_set_time, AT(max_ns) },
	{ 0, "keep", "N", "incidents to list in JSON and CSV (100)", option_set_count,
	  AT(vigil.options.keep) },
	{}
};

static struct latency *latency_read(struct reader *reader, struct vigil *vigil)
{
	struct latency *latency = latency_new(reader->model, &vigil->options);
	const struct event *event;

	if (reader->live)
		notice_progress("measuring; Ctrl-C ends it early");
	vigil_round(vigil, reader);
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader))) {
			vigil_event(vigil, event);
			latency_add(latency, event);
		}
		vigil_round(vigil, reader);
	}
	if (reader->live)
		notice_progress("%s", "");
	latency_finish(latency);
	return latency;
}

static void latency_print(const struct view *view, const struct findings *findings,
			  const struct reader *old_reader, const struct findings *old)
{
	struct json json = { .out = stdout };

	if (view->format == FORMAT_CSV) {
		verdict_csv(stdout, findings);
	} else if (view->format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		verdict_json(&json, findings, view->model);
		if (old) {
			json_open_object(&json, "before");
			verdict_json(&json, old, old_reader->model);
			json_close(&json);
		}
		json_close(&json);
	} else if (old) {
		verdict_print_change(stdout, old, findings);
	} else {
		verdict_print(stdout, findings, view->model);
	}
}

static struct error *latency_check_limit(const struct findings *findings, uint64_t max_ns)
{
	const struct victim *worst =
		dict_count(&findings->victims) ? findings->victims.all.items[0] : NULL;
	struct error *err;

	if (!max_ns || !worst || worst->worst_ns <= max_ns)
		return NULL;
	err = error_new("%s reached %s, over the limit of %s", worst->key.name,
			unit_duration(worst->worst_ns).text, unit_duration(max_ns).text);
	err->kind = ERROR_LIMIT;
	return err;
}

static struct error *latency_check_recording(const struct model *model)
{
	if (model->setup.config.record & APMU_RECORD_IRQ_EXIT &&
	    model->setup.config.record & APMU_RECORD_IRQ_ENTRY)
		return NULL;
	return error_fix(error_new("the recording does not have IRQ entries and exits"),
			 "record without -e, or with 'pmuread latency -d 60 -o FILE'");
}

static struct error *latency_show(struct view *view, struct latency_args *args,
				  struct reader *old_reader)
{
	struct latency *latency = latency_read(view->reader, &args->vigil), *old = NULL;
	const struct findings *findings = latency_findings(latency);
	struct error *err = vigil_check(&args->vigil, latency);

	args->vigil.options.threshold_ns = findings->threshold_ns;
	if (old_reader)
		old = latency_read(old_reader, &args->vigil);
	if (!err && !view->reader->err && !(old && old_reader->err)) {
		latency_print(view, findings, old_reader, old ? latency_findings(old) : NULL);
		err = latency_check_limit(findings, args->max_ns);
	}
	latency_free(old);
	latency_free(latency);
	return err;
}

static struct error *latency_run(int argc, char **argv)
{
	struct view view = { .no_sampling = true };
	struct latency_args args = {};
	const struct option_group groups[] = {
		{ vigil_options, &args.vigil }, { latency_options, &args }, {}
	};
	struct error *err = view_parse_groups(&view, &latency_command, argc, argv, groups);
	struct latency_options *options = &args.vigil.options;
	struct reader *old = NULL;

	/* Whatever breaks the limit must be explained. */
	if (args.max_ns && args.max_ns < LATENCY_DEFAULT_THRESHOLD_NS && !options->threshold_ns)
		options->threshold_ns = args.max_ns;
	if (!err && args.compare)
		err = reader_open_file(args.compare, &old) ?: latency_check_recording(old->model);
	vigil_request(&args.vigil, &view.session);
	err = err ?: view_open(&view);
	err = err ?: latency_check_recording(view.model);
	err = err ?: latency_show(&view, &args, old);
	if (old)
		err = error_first(reader_close(old), err);
	return view_close(&view, err);
}

const struct command latency_command = {
	.name = "latency",
	.summary = "find the late responses, and name their cause",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "It follows each device interrupt to the end of its thread and on to the task\n"
		   "that it wakes, and each real-time task from wake-up to CPU. Measuring live is\n"
		   "finer than reading a plain recording, and -o keeps that detail.\n"
		   "\nExamples:\n"
		   "  pmuread latency -d 60 -o before.bin\n"
		   "  pmuread latency -d 60 --compare before.bin\n"
		   "  pmuread latency --irq eth0 --threshold 200us -d 10\n"
		   "  pmuread latency --task cyclictest --max 1ms -- cyclictest -p 80 -D 60\n",
	.run = latency_run,
};
