// SPDX-License-Identifier: GPL-2.0
#include "recorder/live.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "base/version.h"
#include "capture/device.h"
#include "capture/drain.h"
#include "capture/memory.h"
#include "capture/signals.h"
#include "capture/system.h"
#include "capture/workload.h"
#include "model/pmu_events.h"
#include "recorder/round_survey.h"
#include "recorder/stack_copies.h"

#define LIVE_RING_BYTES	(256 << 10)
#define LIVE_POLL_NS	(100 * NS_PER_MS)
#define LIVE_REFRESH_NS	(10 * NS_PER_S)
#define LIVE_WEIGH_NS	(50 * NS_PER_MS)

/* Copies of stacks come at up to 32 MB a second, and a busy CPU makes the reader wait its turn. */
#define LIVE_RING_COPIES 256

/* Packing those may take half a CPU, which the reader must get among any number of programs. */
#define LIVE_COPIES_NICE (-15)

/*
 * The rounds come this soon, then ever later: after a new file, to name its code while it lasts,
 * and after a new driver, to hook the IRQs that it goes on to request.
 */
#define LIVE_FIRST_POLL_NS (4 * NS_PER_MS)

/* After a round with little but routine jobs and our own doings in it, a patient reader waits longer. */
#define LIVE_IDLE_BYTES		16384
#define LIVE_IDLE_POLL_NS	(250 * NS_PER_MS)

/* Tracepoints follow a new task without its help. It must still leave watch time to save within a second. */
#define LIVE_TRACED_POLL_NS	(400 * NS_PER_MS)

/* A board may learn the date only some time after it has booted. */
#define LIVE_CLOCK_STEP_NS (100 * NS_PER_MS)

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
	struct stack_copies copies;
	struct survey survey;
	struct rotation_state *rotation;		/* NULL unless the recording is rotated */
	uint32_t files_filled;
	bool committed, in_ram;
	uint64_t weighed_bytes, weighed_ns;	/* as they were when RAM was last looked at */
	uint64_t crowded_ns;

	struct apmu_sync sync;		/* the latest */
	uint32_t module_ack;
	bool draining;			/* there is more before sync.horizon_ns */
	bool stop_wanted, unsaved, patient;
	bool unwinds;			/* as has been noted */
	size_t round_bytes;		/* of the latest */
	uint64_t deadline_ns, wake_ns, refreshed_ns, round_ns;
	uint64_t cpu_ns;		/* ours, at the start */
	uint64_t switches;		/* the kernel's count, at the start */
	uint64_t wall_ns;		/* the date at the start, as last noted */
	uint32_t overwritten;		/* as last noted */
	uint64_t stopped_ns;		/* 0 while it runs */
	struct note_end end;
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

static struct system_reader live_system_reader(struct live *live)
{
	return (struct system_reader){ "", live_take_fact, live };
}

static uint32_t live_default_ring(const struct apmu_config *config)
{
	uint32_t bytes = LIVE_RING_BYTES;

	while (bytes < config->stack_copy_bytes * LIVE_RING_COPIES)
		bytes *= 2;
	return bytes;
}

static struct error *live_set_up(struct live *live, struct setup *setup)
{
	const struct live_request *request = live->request;
	struct apmu_config *config = &setup->config;
	struct error *err = device_describe(live->fd, &setup->info, setup->cpus);

	*config = request->config;
	config->ring_bytes = config->ring_bytes ?: live_default_ring(config);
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
	for (size_t i = 0; !err && i < config->nr_counters; i++)
		err = events_check_alive(setup, config->cpus, config->counters[i].event);
	if (!err && request->hooks.prepare)
		err = request->hooks.prepare(request->hooks.context, live, setup);
	return err ?: drain_map(&live->drain, live->fd, config);
}

static void live_describe(struct live *live, const struct setup *setup)
{
	struct system_reader system = live_system_reader(live);

	fact_send_text(&live->notes, PMUREAD_VERSION, "pmuread.version");
	fact_send_number(&live->notes, getpid(), "pmuread.pid");
	if (live->request->command)
		fact_send_text(&live->notes, live->request->command[0], "command.program");
	if (live->request->duration_ns)
		fact_send_number(&live->notes, live->request->duration_ns, "time.planned_ns");
	fact_send_number(&live->notes, system_instructions_khz(), "instructions_khz");
	setup_send(setup, &live->notes);
	system_describe(&system, setup->config.cpus);
	system_describe_modules(&system);
	model_begin_round(live->model, 0);
	embed_init(&live->embedder, live->fd, live->model, live->notes);
	if (live->request->names_on_demand)
		embed_on_demand(&live->embedder);
	embed_all_irqs(&live->embedder, clock_now_ns());
	if (live->request->limit.files)
		live->rotation = rotation_state_new(live->model, live->writer);
	live->embedder.rotation = live->rotation;
	live->copies = (struct stack_copies){ .model = live->model, .files = &live->embedder.files };
	live->survey.embedder = &live->embedder;
	live->survey.writer = live->writer;
}

static void live_note_date(struct live *live, uint64_t start_ns)
{
	uint64_t wall_ns = clock_read_ns(CLOCK_REALTIME) - (clock_now_ns() - start_ns);

	if (live->wall_ns && wall_ns - live->wall_ns + LIVE_CLOCK_STEP_NS < 2 * LIVE_CLOCK_STEP_NS)
		return;
	live->wall_ns = wall_ns;
	fact_send_number(&live->notes, wall_ns, "time.wall_ns");
}

static bool live_infers_switches(const struct live *live)
{
	const struct setup *setup = &live->model->setup;

	return setup->config.switch_source == APMU_SOURCE_INFERRED &&
	       setup->config.cpus == setup->info.online_cpus;
}

/* The kernel lets a module ask only for a middling priority. musl has no call for it. */
static struct error *live_raise_poller(struct live *live)
{
	const struct sched_param top = { .sched_priority = sched_get_priority_max(SCHED_FIFO) };
	struct apmu_sync sync = {};
	struct error *err;

	if (!(live->model->setup.config.record & APMU_RECORD_LOCK_POLL))
		return NULL;
	err = device_call(live->fd, APMU_IOC_SYNC, &sync, "read from the module");
	if (sync.poller)
		syscall(SYS_sched_setscheduler, sync.poller, SCHED_FIFO, &top);
	return err;
}

static struct error *live_start(struct live *live)
{
	uint64_t start_ns, duration_ns = live->request->duration_ns;
	struct error *err = live->writer ? writer_flush(live->writer) : NULL;

	if (live_infers_switches(live))
		live->switches = system_count_switches();
	start_ns = clock_now_ns();
	live->cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	live_note_date(live, start_ns);
	fact_send_number(&live->notes, start_ns, "time.start_ns");
	model_begin_round(live->model, start_ns);
	err = err ?: device_call(live->fd, APMU_IOC_START, NULL, "start the session");
	err = err ?: live_raise_poller(live);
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

/* Sets the reason if it is. A signal is the planned end of a session that has no other. */
static bool live_is_over(struct live *live)
{
	const struct live_request *request = live->request;
	bool ran_out = clock_now_ns() >= live->deadline_ns;
	bool ended = (signals_take_child() || !live->workload.running) && workload_has_ended(&live->workload);

	if (signals_want_stop()) {
		if (!ran_out && (request->duration_ns || request->command))
			live->end = (struct note_end){ 0, END_BY_SIGNAL, signals_want_stop() };
		return true;
	}
	if (ended && live->workload.status)
		live->end = (struct note_end){ 0, END_COMMAND_FAILED, live->workload.status };
	if (ended || ran_out || live->stop_wanted)
		return true;
	if (!live_targets_are_gone(live))
		return false;
	live->end.reason = request->duration_ns ? END_TARGETS_GONE : END_AS_PLANNED;
	return true;
}

static uint64_t live_poll_ns(const struct live *live, uint64_t now_ns)
{
	uint64_t news_ns = max_u64(live->embedder.files.met_ns, live->embedder.modules_ns);
	uint64_t since_ns = now_ns - min_u64(now_ns, news_ns);
	bool idle = live->patient && live->round_bytes < LIVE_IDLE_BYTES;
	bool traced = live->model->setup.config.switch_source == APMU_SOURCE_TRACEPOINT;

	return min_u64(max_u64(since_ns, LIVE_FIRST_POLL_NS),
		       !idle ? LIVE_POLL_NS : traced ? LIVE_TRACED_POLL_NS : LIVE_IDLE_POLL_NS);
}

/* On PREEMPT_RT our hrtimer would be a soft one, whose queue the kernel then reads at each timer's interrupt. */
static struct error *live_sleep(struct live *live, uint64_t poll_ns, uint64_t left_ns)
{
	struct pollfd device = { .fd = live->fd, .events = POLLIN };
	struct timespec timeout = { .tv_nsec = min_u64(left_ns, poll_ns) };

	if (poll_ns == LIVE_TRACED_POLL_NS && left_ns > 2 * poll_ns)
		return device_call(live->fd, APMU_IOC_WAIT, (void *)(uintptr_t)(poll_ns / NS_PER_MS), "wait for the module");
	ppoll(&device, 1, &timeout, NULL);
	return NULL;
}

static struct error *live_wait(struct live *live)
{
	const struct live_hooks *hooks = &live->request->hooks;
	uint64_t until_ns = min_u64(live->deadline_ns, live->wake_ns ?: UINT64_MAX);
	uint64_t now_ns = clock_now_ns(), left_ns = until_ns - min_u64(until_ns, now_ns);
	struct error *err = live_is_over(live) ? NULL : live_sleep(live, live_poll_ns(live, now_ns), left_ns);

	if (err || !live_is_over(live))
		return err;
	/* The events end at once, but taking the hooks down may last tens of milliseconds. */
	live->stopped_ns = clock_now_ns();
	if (live->switches && !live->files_filled)
		fact_send_number(&live->notes, system_count_switches() - live->switches,
				 "kernel.switches");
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
	const struct setup *setup = &live->model->setup;
	struct apmu_sync sync = { .flags = live->unsaved ? APMU_SYNC_UNSAVED : 0, .module_ack = live->module_ack };
	struct system_reader system = live_system_reader(live);
	struct error *err;

	if (!live->refreshed_ns || live->round_ns - live->refreshed_ns >= LIVE_REFRESH_NS) {
		live->refreshed_ns = live->round_ns;
		sync.flags |= APMU_SYNC_REFRESH;
		system_describe_clocks(&system, setup->config.cpus);
		embed_refresh(&live->embedder);
		survey_refresh(&live->survey);
		if (live->rotation)
			rotation_state_refresh(live->rotation);
	}
	err = device_call(live->fd, APMU_IOC_SYNC, &sync, "read from the module");
	if (err)
		return err;
	if (sync.flags & APMU_SYNC_STOPPED && !live->stopped_ns) {
		live->stopped_ns = sync.horizon_ns;
		live->end.reason = END_WATCH_GONE;
	}
	live_note_loss(live, live->sync.maps_lost, sync.maps_lost, "lost.maps");
	live_note_loss(live, live->sync.irqs_unseen, sync.irqs_unseen, "lost.irqs_unseen");
	live_note_loss(live, live->sync.lines_stuck, sync.lines_stuck, "lost.lines_stuck");
	live_note_loss(live, live->sync.poller_late_ms, sync.poller_late_ms, "lost.poller_ms");
	if (sync.probe_cost_ns > setup->probe_cost_ns + setup->probe_cost_ns / 16)
		fact_send_number(&live->notes, sync.probe_cost_ns, "probe.cost_ns");
	live_note_date(live, live->model->start_ns);
	live->sync = sync;
	embed_maps(&live->embedder, sync.horizon_ns);
	return NULL;
}

/* The kernel is waiting to free a module's code, whose symbols have now been looked up. */
static struct error *live_release_module(struct live *live)
{
	struct system_reader system = live_system_reader(live);
	struct error *err;

	live->module_ack = live->sync.module_seq;
	embed_module_change(&live->embedder, live->sync.horizon_ns + 1);
	err = live_sync(live);
	system_describe_modules(&system);
	return err;
}

static struct error *live_advance(struct live *live)
{
	if (live->sync.module_seq != live->module_ack)
		return live_release_module(live);
	return live_wait(live) ?: live_sync(live);
}

static struct error *live_commit(struct live *live)
{
	const struct live_hooks *hooks = &live->request->hooks;

	if (!live->writer || live->committed)
		return NULL;
	if (outfile_displaces(writer_file(live->writer)) && hooks->is_sound &&
	    !hooks->is_sound(hooks->context))
		return NULL;
	live->committed = true;
	return outfile_commit(writer_file(live->writer), true);
}

static struct error *live_end(struct live *live)
{
	struct system_reader system = live_system_reader(live);

	live->source.ended = true;
	system_describe_idle_use(&system, live->model->setup.config.cpus);
	if (!live->files_filled)
		fact_send_number(&live->notes,
				 clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - live->cpu_ns,
				 "pmuread.cpu_ns");
	live->end.time_ns = live->round_ns;
	model_note(live->model, &(struct note){ NOTE_END, .end = live->end });
	return live->writer ? writer_end(live->writer, live->end) : NULL;
}

/* A recording in RAM ends once it has taken as much of that as is left. */
static struct error *live_spare_memory(struct live *live)
{
	const struct writer_limit *limit = &live->request->limit;
	uint64_t earlier = min_u64(live->files_filled, limit->files - 1) * limit->bytes;
	struct error *err;

	if (!live->in_ram || live->stopped_ns)
		return NULL;
	/* Others take memory too, and what is held for the next write grows meanwhile. */
	if (live->weighed_bytes == live->source.bytes && live->round_ns - live->weighed_ns < LIVE_WEIGH_NS)
		return NULL;
	live->weighed_ns = live->round_ns;
	live->weighed_bytes = live->source.bytes;
	if (!memory_is_crowded_by(earlier + live->source.bytes))
		return NULL;
	live->in_ram = false;
	live->crowded_ns = max_u64(live->round_ns - live->model->start_ns, 1);
	if (!live->request->outlasts_output) {
		live->end.reason = END_MEMORY_SHORT;
		return live_end(live);
	}
	err = writer_end(live->writer, (struct note_end){ live->round_ns, END_MEMORY_SHORT, 0 });
	err = error_first(err, writer_close(live->writer));
	live->writer = NULL;
	live->survey.writer = NULL;
	return err;
}

static struct error *live_rotate(struct live *live, const struct round *round)
{
	struct error *err = writer_end(live->writer, (struct note_end){ .time_ns = live->round_ns }) ?:
			    writer_rotate(live->writer);

	if (err)
		return err;
	rotation_state_begin(live->rotation, live->round_ns);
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
	if (live->rotation)
		return live_rotate(live, round);
	live->end.reason = END_FILE_FULL;
	return live_end(live);
}

static void live_hurry(void)
{
	if (getpriority(PRIO_PROCESS, 0) == 0)
		setpriority(PRIO_PROCESS, 0, LIVE_COPIES_NICE);
}

/* Copies that were asked for go into the file, for a PC that has the debug frames. */
static void live_unwind(struct live *live, struct round *round)
{
	const struct apmu_config *config = &live->model->setup.config;

	if (!(config->record & APMU_RECORD_SAMPLE_STACK) || config->stack_copy_bytes)
		return;
	stack_copies_unwind(&live->copies, round);
	if (!live->copies.records.size || live->unwinds)
		return;
	live->unwinds = true;
	fact_send_number(&live->notes, 1, "pmuread.unwinds");
	live_hurry();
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
	live->round_bytes = 0;
	for (size_t i = 0; i < round->nr_sections; i++)
		live->round_bytes += round->sections[i].size;
	live_unwind(live, round);
	err = live_write(live, round);
	live_note_loss(live, live->overwritten, live->embedder.files.overwritten, "lost.files");
	live->overwritten = live->embedder.files.overwritten;
	if (live->rotation)
		rotation_state_round(live->rotation, round);
	live->round_ns = round->end_ns;
	return err;
}

static struct error *live_next(struct source *source, struct round *round)
{
	struct live *live = (struct live *)source;
	struct error *err = live_commit(live) ?: live_spare_memory(live);

	drain_release(&live->drain);
	if (!err && !source->ended && !live->draining)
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
	stack_copies_free(&live->copies);
	embed_free(&live->embedder);
	rotation_state_free(live->rotation);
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
	if (request->config.stack_copy_bytes)
		live_hurry();
	err = err ?: device_open(&live->fd);
	err = err ?: live_set_up(live, &setup);
	if (!err && request->output)
		err = writer_open(request->output, request->limit, &live->writer);
	live->in_ram = live->writer && outfile_is_in_ram(writer_file(live->writer));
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
	live->patient = request->patient;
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

void live_set_unsaved(struct live *live, bool unsaved)
{
	live->unsaved = unsaved;
}

void live_set_patient(struct live *live, bool patient)
{
	live->patient = patient;
}

const struct note_sink *live_notes(const struct live *live)
{
	return &live->notes;
}

uint64_t live_crowded_ns(const struct live *live)
{
	return live->crowded_ns;
}

uint64_t live_stopped_ns(const struct live *live)
{
	return live->stopped_ns;
}

void live_wake_at(struct live *live, uint64_t time_ns)
{
	live->wake_ns = time_ns;
}

struct error *live_watch(struct live *live, struct apmu_watch *watch)
{
	return device_call(live->fd, APMU_IOC_WATCH, watch, "follow those tasks");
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
