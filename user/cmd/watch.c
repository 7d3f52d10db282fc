// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "analysis/keeper.h"
#include "base/clock.h"
#include "base/mem.h"
#include "cmd/view.h"
#include "cmd/vigil.h"
#include "render/metrics.h"
#include "render/notice.h"
#include "render/unit.h"
#include "render/verdict.h"

#define WATCH_DEFAULT_PATH	"watch.bin"
#define WATCH_DEFAULT_KEEP	10
#define WATCH_MAX_KEEP		1000
#define WATCH_MIN_HISTORY	(64U << 10)
#define WATCH_MAX_HISTORY	(256U << 20)

/* To spare the flash, and a serial console. */
#define SAVE_NS		(5 * NS_PER_S)
#define METRICS_NS	(15 * NS_PER_S)

struct watch {
	struct vigil vigil;
	const char *output, *metrics;
	uint64_t lead_ns, history_bytes;

	struct keeper *keeper;
	struct latency *latency;
	uint64_t worst_ns;
	uint64_t next_save_ns, next_metrics_ns;
	bool saved, complained;
};

#define AT(member) offsetof(struct watch, member)

static const struct option_spec watch_options[] = {
	{ 'o', "output", "FILE", "where to keep the incidents (" WATCH_DEFAULT_PATH ")",
	  option_set_text, AT(output) },
	{ 'n', "keep", "N", "how many of the worst to keep (10)", option_set_count,
	  AT(vigil.options.keep) },
	{ 0, "lead", "TIME", "how much to keep before each (2ms)", vigil_set_time, AT(lead_ns) },
	{ 0, "history", "SIZE", "memory for the latest events (512K)", option_set_bytes,
	  AT(history_bytes) },
	{ 0, "metrics", "FILE", "keep Prometheus metrics there", option_set_text, AT(metrics) },
	{}
};

static void watch_incident(void *context, const struct incident *incident)
{
	struct watch *watch = context;

	keeper_on_incident(watch->keeper, incident);
	if (incident->latency_ns < watch->worst_ns + watch->worst_ns / 8)
		return;
	watch->worst_ns = incident->latency_ns;
	notice("at %s, %s for %s: %s %s", unit_timestamp(incident->start_ns).text,
	       unit_duration(incident->latency_ns).text, incident->victim,
	       cause_name(incident->cause), incident->culprit);
}

/* By way of another file, so that a power cut leaves the incidents that were there. */
static struct error *watch_save(struct watch *watch)
{
	char *draft = mem_printf("%s.new", watch->output),
	     *old = mem_printf("%s.old", watch->output);
	struct error *err;

	unlink(draft);
	err = keeper_write(watch->keeper, draft);
	if (!err && !watch->saved)
		rename(watch->output, old);
	if (!err && rename(draft, watch->output))
		err = error_fix(error_errno(errno, "cannot write %s", watch->output),
				"name another file with -o");
	if (err)
		unlink(draft);
	watch->saved |= !err;
	free(old);
	free(draft);
	return err;
}

static struct error *watch_write(struct watch *watch, const struct model *model, bool last)
{
	struct error *err = NULL;

	if (keeper_changed(watch->keeper) && (last || model->end_ns >= watch->next_save_ns)) {
		watch->next_save_ns = model->end_ns + SAVE_NS;
		err = watch_save(watch);
	}
	if (watch->metrics && (last || model->end_ns >= watch->next_metrics_ns)) {
		watch->next_metrics_ns = model->end_ns + METRICS_NS;
		err = error_first(err, metrics_write(watch->metrics,
						     latency_findings(watch->latency), model));
	}
	return err;
}

/* A disk that is full today may have room tomorrow, and the incidents are still in memory. */
static void watch_follow(struct watch *watch, struct reader *reader)
{
	const struct event *event;
	struct error *err;

	vigil_round(&watch->vigil, reader);
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader))) {
			vigil_event(&watch->vigil, event);
			keeper_add(watch->keeper, event);
			latency_add(watch->latency, event);
		}
		vigil_round(&watch->vigil, reader);
		err = watch_write(watch, reader->model, false);
		if (err && !watch->complained)
			notice("%s; going on, and trying again", err->cause);
		watch->complained |= !!err;
		error_free(err);
	}
}

static void watch_print(const struct watch *watch, const struct view *view)
{
	const struct findings *findings = latency_findings(watch->latency);
	struct json json = { .out = stdout };

	if (view->format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		verdict_json(&json, findings, view->model);
		json_close(&json);
	} else if (view->format == FORMAT_CSV) {
		verdict_csv(stdout, findings);
	} else {
		verdict_print(stdout, findings, view->model);
	}
	fflush(stdout);
	if (watch->saved)
		notice("kept the worst %zu in %s", keeper_count(watch->keeper), watch->output);
	if (keeper_cut(watch->keeper))
		notice("%zu of them lack their beginning; raise --history",
		       keeper_cut(watch->keeper));
}

static struct error *watch_show(struct watch *watch, struct view *view)
{
	struct latency_options *options = &watch->vigil.options;
	struct error *err;

	options->on_incident = watch_incident;
	options->context = watch;
	watch->keeper = keeper_new(view->model, options->keep, watch->lead_ns,
				   watch->history_bytes);
	watch->latency = latency_new(view->model, options);
	if (options->irq && !latency_found_irq(watch->latency) && view->reader->live)
		notice("there is no IRQ '%s' yet", options->irq);
	watch_follow(watch, view->reader);
	latency_finish(watch->latency);
	err = watch_write(watch, view->model, true);
	watch_print(watch, view);
	err = error_first(err, vigil_check(&watch->vigil, watch->latency));
	latency_free(watch->latency);
	keeper_free(watch->keeper);
	return err;
}

/* Now, and not when the spike comes next week. */
static struct error *watch_check_folder(const char *path)
{
	char *folder = mem_strdup(path), *slash = strrchr(folder, '/');
	struct error *err = NULL;

	if (slash)
		slash[1] = '\0';
	if (access(slash ? folder : ".", W_OK | X_OK))
		err = error_fix(error_errno(errno, "cannot write %s", path),
				"name a file in a folder that is writable");
	free(folder);
	return err;
}

static struct error *watch_check(const struct watch *watch)
{
	if (watch->vigil.options.keep > WATCH_MAX_KEEP)
		return error_usage("--keep: at most %d", WATCH_MAX_KEEP);
	if (watch->history_bytes < WATCH_MIN_HISTORY || watch->history_bytes > WATCH_MAX_HISTORY)
		return error_usage("--history: from 64K to 256M");
	if (!strcmp(watch->output, "-"))
		return error_fix(error_usage("the incidents are rewritten as worse ones come"),
				 "name a file with -o");
	return watch_check_folder(watch->output) ?:
	       (watch->metrics ? watch_check_folder(watch->metrics) : NULL);
}

static struct error *watch_run(int argc, char **argv)
{
	struct view view = { .always_live = true, .no_sampling = true };
	struct watch watch = {
		.vigil.options.keep = WATCH_DEFAULT_KEEP,
		.output = WATCH_DEFAULT_PATH,
		.lead_ns = KEEPER_DEFAULT_LEAD_NS,
		.history_bytes = KEEPER_DEFAULT_BYTES,
	};
	const struct option_group groups[] = {
		{ vigil_options, &watch.vigil }, { watch_options, &watch }, {}
	};
	struct error *err = view_parse_groups(&view, &watch_command, argc, argv, groups);

	vigil_request(&watch.vigil, &view.session);
	err = err ?: watch_check(&watch);
	err = err ?: view_open(&view);
	err = err ?: watch_show(&watch, &view);
	return view_close(&view, err);
}

const struct command watch_command = {
	.name = "watch",
	.summary = "wait for a rare spike, and keep the worst with their lead-up",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "It runs until Ctrl-C or SIGTERM in fixed memory, and writes no recording while\n"
		   "all is well. The file is whole at every moment, and any view reads it.\n"
		   "\nExamples:\n"
		   "  pmuread watch --irq radio --threshold 2ms -o /data/spikes.bin &\n"
		   "  pmuread latency -i /data/spikes.bin\n"
		   "  pmuread watch --metrics /run/node_exporter/pmuread.prom\n",
	.run = watch_run,
};
