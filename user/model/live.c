// SPDX-License-Identifier: GPL-2.0
#include "model/live.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "base/version.h"
#include "capture/device.h"
#include "capture/drain.h"
#include "capture/signals.h"
#include "capture/system.h"
#include "capture/workload.h"
#include "model/events.h"
#include "model/survey.h"

#define LIVE_RING_BYTES	(256 << 10)
#define LIVE_POLL_NS	(100 * NS_PER_MS)
#define LIVE_REFRESH_NS	(10 * NS_PER_S)

struct live {
	struct source source;
	const struct live_request *request;
	struct model *model;
	struct note_sink notes;		/* to the model and the writer */
	int fd;
	struct drain drain;
	struct workload workload;
	struct writer *writer;
	struct embedder embedder;
	struct survey survey;
	struct recap *recap;		/* NULL unless the recording is rotated */
	uint32_t files_filled;

	struct apmu_sync sync;		/* the latest */
	uint32_t module_ack;
	bool draining;			/* there is more before sync.horizon_ns */
	bool stop_wanted;
	uint64_t deadline_ns, wake_ns, refreshed_ns, round_ns;
	uint64_t cpu_ns;		/* ours, at the start */
	uint64_t stopped_ns;		/* 0 while it runs */
};

static void live_take_note(void *context, const struct note *note)
{
	struct live *live = context;

	model_note(live->model, note);
	if (live->writer)
		writer_note(live->writer, note);
}

static void live_take_fact(void *context, const char *key, const char *value)
{
	struct live *live = context;

	if (strcmp(facts_text(&live->model->facts, "%s", key), value) != 0)
		fact_send_text(&live->notes, value, "%s", key);
}

static struct system_probe live_probe(struct live *live)
{
	return (struct system_probe){ "", live_take_fact, live };
}

static struct error *live_set_up(struct live *live, struct setup *setup)
{
	const struct live_request *request = live->request;
	struct apmu_config *config = &setup->config;
	struct error *err = device_describe(live->fd, &setup->info, setup->cpus);

	*config = request->config;
	config->ring_bytes = config->ring_bytes ?: LIVE_RING_BYTES;
	memcpy(setup->counter_names, request->counter_names, sizeof(setup->counter_names));
	memcpy(setup->point_names, request->points.names, sizeof(setup->point_names));
	setup->nr_points = request->points.count;
	if (request->command && request->command_is_target && config->nr_targets < APMU_MAX_TARGETS)
		config->targets[config->nr_targets++] =
			(struct apmu_target){ live->workload.pid, 0 };
	for (size_t i = 0; !err && i < config->nr_counters && request->counter_names[i]; i++)
		err = events_bind(request->counter_names[i], setup,
				  (config->cpus ?: UINT64_MAX) & setup->info.online_cpus,
				  &config->counters[i]);
	err = err ?: device_setup(live->fd, &setup->info, config);
	err = err ?: points_request(live->fd, &request->points, request->config.record);
	err = err ?: device_describe(live->fd, &setup->info, setup->cpus);
	if (!err && request->hooks.prepare)
		err = request->hooks.prepare(request->hooks.context, live, setup);
	return err ?: drain_map(&live->drain, live->fd, config);
}

static void live_describe(struct live *live, const struct setup *setup)
{
	struct system_probe probe = live_probe(live);

	fact_send_text(&live->notes, PMUREAD_VERSION, "pmuread.version");
	fact_send_number(&live->notes, getpid(), "pmuread.pid");
	setup_send(setup, &live->notes);
	system_describe(&probe, setup->config.cpus);
	system_describe_modules(&probe);
	model_begin_round(live->model, 0);
	embed_init(&live->embedder, live->fd, live->model, live->notes);
	embed_all_irqs(&live->embedder, clock_now_ns());
	if (live->request->limit.files)
		live->recap = recap_new(live->model, live->writer);
	live->embedder.recap = live->recap;
	live->survey.embedder = &live->embedder;
	live->survey.writer = live->writer;
}

static struct error *live_start(struct live *live)
{
	uint64_t start_ns, duration_ns = live->request->duration_ns;
	struct error *err = live->writer ? writer_flush(live->writer) : NULL;

	start_ns = clock_now_ns();
	live->cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	fact_send_number(&live->notes, clock_read_ns(CLOCK_REALTIME), "time.wall_ns");
	fact_send_number(&live->notes, start_ns, "time.start_ns");
	model_begin_round(live->model, start_ns);
	err = err ?: device_call(live->fd, APMU_IOC_START, NULL, "start the session");
	live->refreshed_ns = start_ns;
	live->round_ns = start_ns;
	if (!duration_ns || __builtin_add_overflow(clock_now_ns(), duration_ns, &live->deadline_ns))
		live->deadline_ns = UINT64_MAX;
	if (!err && live->request->hooks.started)
		err = live->request->hooks.started(live->request->hooks.context);
	return err ?: workload_release(&live->workload);
}

static bool live_targets_are_gone(const struct live *live)
{
	const struct apmu_config *config = &live->request->config;

	for (size_t i = 0; i < config->nr_targets; i++)
		if (!kill(config->targets[i].id, 0) || errno != ESRCH)
			return false;
	return config->nr_targets && !live->request->command;
}

static bool live_is_over(struct live *live)
{
	return workload_has_ended(&live->workload) || live->stop_wanted || signals_want_stop() ||
	       clock_now_ns() >= live->deadline_ns || live_targets_are_gone(live);
}

static struct error *live_wait(struct live *live)
{
	const struct live_hooks *hooks = &live->request->hooks;
	struct pollfd device = { .fd = live->fd, .events = POLLIN };
	uint64_t until_ns = min_u64(live->deadline_ns, live->wake_ns ?: UINT64_MAX);
	uint64_t left_ns = until_ns - min_u64(until_ns, clock_now_ns());
	struct timespec timeout = { .tv_nsec = min_u64(left_ns, LIVE_POLL_NS) };

	if (!live_is_over(live))
		ppoll(&device, 1, &timeout, NULL);
	if (!live_is_over(live))
		return NULL;
	/* The events end at once, but taking the hooks down may last tens of milliseconds. */
	live->stopped_ns = clock_now_ns();
	return (hooks->stopping ? hooks->stopping(hooks->context) : NULL) ?:
	       device_call(live->fd, APMU_IOC_STOP, NULL, "stop the session");
}

static void live_note_loss(struct live *live, uint32_t before, uint32_t now, const char *key)
{
	if (now != before)
		fact_send_number(&live->notes, now, "%s", key);
}

static struct error *live_sync(struct live *live)
{
	struct apmu_sync sync = { .module_ack = live->module_ack };
	struct error *err;

	if (!live->refreshed_ns || live->round_ns - live->refreshed_ns >= LIVE_REFRESH_NS) {
		live->refreshed_ns = live->round_ns;
		sync.flags = APMU_SYNC_REFRESH;
		embed_refresh(&live->embedder);
		survey_refresh(&live->survey);
		if (live->recap)
			recap_refresh(live->recap);
	}
	err = device_call(live->fd, APMU_IOC_SYNC, &sync, "read from the module");
	if (err)
		return err;
	live_note_loss(live, live->sync.maps_lost, sync.maps_lost, "lost.maps");
	live_note_loss(live, live->sync.irqs_unseen, sync.irqs_unseen, "lost.irqs_unseen");
	live_note_loss(live, live->sync.lines_stuck, sync.lines_stuck, "lost.lines_stuck");
	live->sync = sync;
	embed_maps(&live->embedder, sync.horizon_ns);
	return NULL;
}

/* The kernel is waiting to free a module's code, whose symbols have now been looked up. */
static struct error *live_release_module(struct live *live)
{
	struct system_probe probe = live_probe(live);
	struct error *err;

	live->module_ack = live->sync.module_seq;
	embed_module_change(&live->embedder, live->sync.horizon_ns + 1);
	err = live_sync(live);
	system_describe_modules(&probe);
	return err;
}

static struct error *live_advance(struct live *live)
{
	if (live->sync.module_seq != live->module_ack)
		return live_release_module(live);
	return live_wait(live) ?: live_sync(live);
}

static struct error *live_end(struct live *live)
{
	live->source.ended = true;
	if (!live->files_filled)
		fact_send_number(&live->notes,
				 clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - live->cpu_ns,
				 "pmuread.cpu_ns");
	model_note(live->model, &(struct note){ NOTE_END, .time_ns = live->round_ns });
	return live->writer ? writer_end(live->writer, live->round_ns) : NULL;
}

static struct error *live_rotate(struct live *live, const struct round *round)
{
	struct error *err = writer_end(live->writer, live->round_ns) ?: writer_rotate(live->writer);

	if (err)
		return err;
	recap_begin(live->recap, live->round_ns);
	embed_restart(&live->embedder);
	survey_refresh(&live->survey);
	/* An early refresh keeps down the names that the next file must carry. */
	live->refreshed_ns = 0;
	survey_round(&live->survey, round);
	err = writer_round(live->writer, round);
	if (err || !writer_is_full(live->writer))
		return err;
	return error_fix(error_new("--max-size is too small for even one batch of events"),
			 "raise it, or record less with -e or -F");
}

static struct error *live_write(struct live *live, const struct round *round)
{
	struct survey before;
	struct error *err;

	if (live->request->limit.bytes)
		before = live->survey;
	survey_round(&live->survey, round);
	err = live->writer ? writer_round(live->writer, round) : NULL;
	if (err || !live->request->limit.bytes || !writer_is_full(live->writer))
		return err;
	live->survey = before;
	live->files_filled++;
	return live->recap ? live_rotate(live, round) : live_end(live);
}

static struct error *live_take_round(struct live *live, struct round *round)
{
	struct drain_batch batch = { .sections = round->sections };
	uint64_t limit_ns = live->stopped_ns ? UINT64_MAX : live->sync.horizon_ns;
	struct error *err = drain_take(&live->drain, limit_ns, &batch);

	if (err)
		return err;
	live->draining = batch.more;
	if (batch.end_ns == UINT64_MAX)
		batch.end_ns = max_u64(live->stopped_ns, drain_latest_ns(&live->drain));
	round->end_ns = max_u64(live->round_ns, batch.end_ns);
	round->nr_sections = batch.nr_sections;
	err = live_write(live, round);
	if (live->recap)
		recap_round(live->recap, round);
	live->round_ns = round->end_ns;
	return err;
}

static struct error *live_next(struct source *source, struct round *round)
{
	struct live *live = (struct live *)source;
	struct error *err = NULL;

	drain_release(&live->drain);
	if (!live->draining)
		err = live->stopped_ns ? live_end(live) : live_advance(live);
	if (!err && !source->ended)
		err = live_take_round(live, round);
	if (live->writer)
		source->bytes = writer_bytes(live->writer);
	return err;
}

static struct error *live_close(struct source *source)
{
	struct live *live = (struct live *)source;
	struct error *err;

	drain_unmap(&live->drain);
	if (live->fd >= 0)
		close(live->fd);
	embed_free(&live->embedder);
	recap_free(live->recap);
	err = live->writer ? writer_close(live->writer) : NULL;
	workload_finish(&live->workload);
	signals_restore();
	free(live);
	return err;
}

static const struct source_ops live_ops = { live_next, live_close };

static struct error *live_prepare(struct live *live)
{
	const struct live_request *request = live->request;
	bool piped = request->output && !strcmp(request->output, "-");
	struct setup setup = {};
	struct error *err = NULL;

	/* Forked first, so that it never holds the device open. */
	if (request->command)
		err = workload_start(&live->workload, request->command,
				     piped || request->command_to_stderr);
	signals_catch();
	err = err ?: device_open(&live->fd);
	err = err ?: live_set_up(live, &setup);
	if (!err && request->output)
		err = writer_open_limited(request->output, request->limit, &live->writer);
	if (!err)
		live_describe(live, &setup);
	return err;
}

struct error *live_open(const struct live_request *request, struct model *model,
			struct live **opened)
{
	struct live *live = mem_zalloc(sizeof(*live));
	struct error *err;

	live->source.ops = &live_ops;
	live->request = request;
	live->model = model;
	live->notes = (struct note_sink){ live_take_note, live };
	live->fd = -1;
	err = live_prepare(live) ?: live_start(live);
	if (err)
		return error_first(err, live_close(&live->source));
	*opened = live;
	return NULL;
}

struct source *live_source(struct live *live)
{
	return &live->source;
}

void live_stop(struct live *live)
{
	live->stop_wanted = true;
}

uint64_t live_stopped_ns(const struct live *live)
{
	return live->stopped_ns;
}

void live_wake_at(struct live *live, uint64_t time_ns)
{
	live->wake_ns = time_ns;
}

struct error *live_watch(struct live *live, const int32_t *tids, size_t count)
{
	struct apmu_watch watch = { .nr_tids = count };

	if (count > APMU_MAX_WATCHED)
		return error_fix(error_new("cannot follow more than %d tasks", APMU_MAX_WATCHED),
				 "name fewer");
	for (size_t i = 0; i < count; i++)
		watch.tids[i] = tids[i];
	return device_call(live->fd, APMU_IOC_WATCH, &watch, "follow those tasks");
}

int live_fd(const struct live *live)
{
	return live->fd;
}

const struct counts *live_counts(const struct live *live)
{
	return &live->survey.counts;
}

uint32_t live_files_filled(const struct live *live)
{
	return live->files_filled;
}

int32_t live_command_pid(const struct live *live)
{
	return live->workload.pid;
}

int live_command_status(const struct live *live)
{
	int status = live->workload.status;

	/* Ctrl-C reaches the command too, and that is no failure of its own. */
	return signals_want_stop() ? 0 : status;
}
