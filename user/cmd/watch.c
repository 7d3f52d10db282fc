// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "analysis/latency/incident_log.h"
#include "base/clock.h"
#include "base/order.h"
#include "capture/saver.h"
#include "capture/signals.h"
#include "cli/latency_mode.h"
#include "cli/output.h"
#include "cli/watch_status.h"
#include "render/export/metrics.h"
#include "render/format/notice.h"
#include "render/format/unit.h"
#include "render/text/verdict.h"

#define WATCH_DEFAULT_PATH	"watch.bin"
#define WATCH_DEFAULT_KEEP	10
#define WATCH_DEFAULT_LEAD_NS	(2 * NS_PER_MS)
#define WATCH_MAX_KEEP		1000
#define WATCH_MIN_HISTORY	(64U << 10)
#define WATCH_MAX_HISTORY	(256U << 20)

/* To spare the flash. Only a new worst cannot wait, as a reset may well follow it. */
#define SAVE_NS		(5 * NS_PER_S)
#define SAVE_WORST_NS	(500 * NS_PER_MS)
#define METRICS_NS	(15 * NS_PER_S)

/* A response that has been open for this long is kept as it stands: it may never end. */
#define STUCK_NS	(500 * NS_PER_MS)

struct watch {
	struct latency_mode mode;
	const char *output, *metrics;
	uint64_t lead_ns, history_bytes;
	bool status;

	const struct model *model;
	struct incident_log *log;
	enum place place;	/* of the output */
	bool continues;		/* that file's incidents are among those kept */
	uint64_t worst_ns, told_ns, saved_worst_ns;
	uint64_t saved_ns, next_metrics_ns;	/* 0 until the first try */
	struct saver incident_saver, metrics_saver;
	bool unsaved;		/* there is news that no save has taken on */
	bool saved, incidents_failed, metrics_failed, complained;
};

#define AT(member) offsetof(struct watch, member)

static const struct option_spec watch_options[] = {
	{ 'o', "output", "FILE", "where to keep the incidents (" WATCH_DEFAULT_PATH ")",
	  option_set_text, AT(output) },
	{ 'n', "keep", "N", "how many of the worst to keep, with earlier runs' (10)", option_set_count,
	  AT(mode.options.keep) },
	{ 0, "lead", "TIME", "how much to keep before each (2ms)", option_set_latency, AT(lead_ns) },
	{ 0, "history", "SIZE", "memory for the latest events (512K)", option_set_bytes,
	  AT(history_bytes) },
	{ 0, "metrics", "FILE", "keep Prometheus metrics there", option_set_text, AT(metrics) },
	{ 0, "status", NULL, "instead, exit with 0 only if a watch runs and is healthy",
	  option_set_flag, AT(status) },
	{}
};

static void watch_incident(void *context, const struct incident *incident)
{
	struct watch *watch = context;

	incident_log_on_incident(watch->log, incident);
	watch->worst_ns = max_u64(watch->worst_ns, incident->latency_ns);
	/* To spare a serial console. */
	if (incident->latency_ns < watch->told_ns + watch->told_ns / (incident->unfinished ? 1 : 8))
		return;
	watch->told_ns = incident->latency_ns;
	notice("at %s, %s%s for %s: %s %s",
	       (incident->wall_ns ? unit_date(incident->wall_ns) : unit_timestamp(incident->start_ns)).text,
	       incident_is_lower_bound(incident) ? "at least " : "",
	       unit_duration(incident->latency_ns).text, incident->victim,
	       cause_name(incident->cause), incident->culprit);
}

static bool watch_is_due(const struct watch *watch, uint64_t now_ns)
{
	/* A device cannot be written again from its start. */
	return watch->place <= PLACE_FILE &&
	       (!watch->saved_ns || now_ns - watch->saved_ns >=
		(watch->worst_ns > watch->saved_worst_ns ? SAVE_WORST_NS : SAVE_NS));
}

static struct error *watch_write_incidents(void *context)
{
	const struct watch *watch = context;

	return incident_log_write(watch->log, latency_options_of(watch->mode.latency), watch->output,
				  !watch->saved && !watch->continues);
}

static struct error *watch_write_metrics(void *context)
{
	const struct watch *watch = context;
	struct output output = { .path = watch->metrics };
	struct error *err = output_open(&output, watch->output);

	if (!err)
		metrics_print(output.file, latency_findings(watch->mode.latency), watch->model);
	return output_close(&output, err);
}

/* A disk that is full today may have room tomorrow, and the incidents are still in memory. */
static bool watch_bear(struct watch *watch, struct error *err)
{
	bool failed = err;

	if (failed && !watch->complained)
		notice("%s; going on, and trying again", err->cause);
	watch->complained |= failed;
	error_free(err);
	return failed;
}

static void watch_reap(struct watch *watch, bool wait)
{
	struct error *err;

	if (saver_reap(&watch->incident_saver, wait, &err)) {
		watch->incidents_failed = watch_bear(watch, err);
		watch->saved |= !watch->incidents_failed;
	}
	if (saver_reap(&watch->metrics_saver, wait, &err))
		watch->metrics_failed = watch_bear(watch, err);
	watch->unsaved |= incident_log_take_news(watch->log) ||
			  (watch->incidents_failed && !watch->incident_saver.pid);
}

static void watch_save(struct watch *watch, struct live *live)
{
	uint64_t now_ns = watch->model->end_ns;
	int device = live ? live_fd(live) : -1;

	watch_reap(watch, false);
	if (watch->unsaved && !watch->incident_saver.pid && watch_is_due(watch, now_ns)) {
		watch->saved_ns = now_ns;
		watch->saved_worst_ns = watch->worst_ns;
		watch->unsaved = false;
		watch->incidents_failed |= watch_bear(watch, saver_start(&watch->incident_saver, device,
									 watch_write_incidents, watch));
	}
	if (watch->metrics && !watch->metrics_saver.pid && now_ns >= watch->next_metrics_ns) {
		watch->next_metrics_ns = now_ns + METRICS_NS;
		watch->metrics_failed |= watch_bear(watch, saver_start(&watch->metrics_saver, device,
								       watch_write_metrics, watch));
	}
	if (!live)
		return;
	live_set_unsaved(live, watch->incidents_failed || watch->metrics_failed);
	/* What is, or may turn out to be, a new worst is owed to the disk within a second. */
	live_set_patient(live, !latency_has_undecided(watch->mode.latency) &&
			 (watch->place > PLACE_FILE || watch->worst_ns <= watch->saved_worst_ns));
}

static struct error *watch_save_last(struct watch *watch)
{
	struct error *err = NULL;

	watch_reap(watch, true);
	if (watch->unsaved) {
		err = watch_write_incidents(watch);
		watch->saved |= !err;
	}
	return error_first(err, watch->metrics ? watch_write_metrics(watch) : NULL);
}

static void watch_follow(struct watch *watch, struct reader *reader)
{
	struct latency_mode *mode = &watch->mode;
	const struct event *event;

	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader))) {
			watched_tasks_event(&mode->tasks, reader->model, event);
			incident_log_add(watch->log, event);
			latency_add(mode->latency, event);
		}
		watched_tasks_round(&mode->tasks, reader);
		latency_peek(mode->latency, STUCK_NS);
		latency_end_round(mode->latency);
		watch_save(watch, reader->live);
	}
}

static void watch_print(const struct watch *watch, const struct view *view)
{
	const struct findings *findings = latency_findings(watch->mode.latency);
	struct incident_log_counts counts = incident_log_counts(watch->log);
	struct json json = { .out = stdout };

	if (view->format == FORMAT_JSON) {
		json_open_object(&json, NULL);
		verdict_json(&json, findings, view->model);
		json_close(&json);
	} else if (view->format == FORMAT_CSV) {
		verdict_csv(stdout, findings);
	} else {
		verdict_print(stdout, findings, view->model, 0);
	}
	fflush(stdout);
	if (watch->saved && !counts.earlier)
		notice("kept the worst %zu in %s", counts.kept, watch->output);
	else if (counts.earlier)
		notice("kept the worst %zu in %s, %zu of them from earlier runs", counts.kept,
		       watch->output, counts.earlier);
	if (counts.cut)
		notice("%zu of them lack their first events; raise --history for those", counts.cut);
}

/* Takes in what an earlier run kept. Any other file there becomes FILE.old at the first save. */
static void watch_recall(struct watch *watch)
{
	struct reader *reader = NULL;
	uint32_t keep = watch->mode.options.keep;
	bool whole;

	if (watch->place == PLACE_FILE)
		error_free(reader_open_file(watch->output, &reader));
	if (!keep && reader)
		keep = min_u64(reader->model->incidents.count, WATCH_MAX_KEEP);
	if (!watch->mode.options.keep)
		watch->mode.options.keep = max_u64(keep, WATCH_DEFAULT_KEEP);
	watch->log = incident_log_new(watch->mode.options.keep, watch->lead_ns,
				      watch->history_bytes);
	if (!reader)
		return;
	whole = facts_number(&reader->model->facts, "excerpt");
	if (whole) {
		struct latency *latency = incident_log_read(watch->log, reader,
							    (struct latency_options){});

		incident_log_leave(watch->log, latency_options_of(latency)->threshold_ns);
		latency_free(latency);
	}
	watch->continues = whole && !reader->err && reader->model->complete &&
			   !reader->model->damaged_chunks;
	error_free(reader_close(reader));
}

static struct error *watch_show(struct watch *watch, struct view *view)
{
	struct error *err;

	watch->model = view->model;
	incident_log_follow(watch->log, view->model);
	watch_follow(watch, view->reader);
	latency_finish(watch->mode.latency);
	err = watch_save_last(watch);
	if (latency_mode_has_result(watch->mode.latency))
		watch_print(watch, view);
	return error_first(err, latency_mode_conclude(watch->mode.latency, view->model));
}

/* Now, and not when the spike comes next week. */
static struct error *watch_check_file(const char *path, const char *input, enum place *place)
{
	struct error *err = output_check(&(struct output){ .path = path }, input);

	if (!err && strcmp(path, "-") != 0)
		err = draft_check(path, place);
	if (err || (strcmp(path, "-") != 0 && *place != PLACE_STREAM))
		return err;
	return error_fix(error_usage("%s cannot be rewritten as worse incidents come", path),
			 "name a file, or /dev/null");
}

static struct error *watch_check(struct watch *watch, const char *input)
{
	enum place place = PLACE_FREE;

	if (watch->mode.options.keep > WATCH_MAX_KEEP)
		return error_usage("--keep: at most %d", WATCH_MAX_KEEP);
	if (watch->history_bytes < WATCH_MIN_HISTORY || watch->history_bytes > WATCH_MAX_HISTORY)
		return error_usage("--history: from 64K to 256M");
	if (draft_same_place(watch->output, watch->metrics))
		return error_fix(error_usage("-o and --metrics both name %s", watch->output),
				 "give each a file of its own");
	return watch_check_file(watch->output, input, &watch->place) ?:
	       (watch->metrics ? watch_check_file(watch->metrics, input, &place) : NULL);
}

static struct error *watch_run(int argc, char **argv)
{
	struct view view = { .always_live = true, .no_sampling = true };
	struct watch watch = {
		.mode.options = {
			.dated = true, .prompt = true, .on_incident = watch_incident, .context = &watch,
		},
		.output = WATCH_DEFAULT_PATH,
		.lead_ns = WATCH_DEFAULT_LEAD_NS,
		.history_bytes = INCIDENT_LOG_DEFAULT_BYTES,
	};
	const struct option_group groups[] = {
		{ latency_mode_options, &watch.mode }, { watch_options, &watch }, {}
	};
	struct error *err = view_parse_groups(&view, &watch_command, argc, argv, groups);

	if (!err && watch.status)
		return view_close(&view, watch_status_print(view.format == FORMAT_JSON));
	view.session.request.config.record |= APMU_RECORD_SHARED;
	view.session.request.patient = true;
	signals_outlive_terminal();
	err = err ?: watch_check(&watch, view.input);
	if (!err)
		watch_recall(&watch);
	err = err ?: latency_mode_open(&watch.mode, &view);
	err = err ?: watch_show(&watch, &view);
	latency_mode_free(&watch.mode);
	incident_log_free(watch.log);
	return view_close(&view, err);
}

const struct command watch_command = {
	.name = "watch",
	.summary = "wait for a rare spike, and keep the worst with their lead-up",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details = "It runs until Ctrl-C or SIGTERM in fixed memory, outlives its terminal, and\n"
		   "writes no recording while all is well. The file is whole at every moment, any\n"
		   "view reads it, and a later run adds to it. One of top, record, latency and\n"
		   "doctor can run beside it at a time.\n"
		   "\nExamples:\n"
		   "  pmuread watch --irq radio --threshold 2ms -o /data/spikes.bin &\n"
		   "  pmuread latency -i /data/spikes.bin\n"
		   "  pmuread watch --status || echo dead\n"
		   "  pmuread watch --metrics /run/node_exporter/pmuread.prom\n",
	.run = watch_run,
};
