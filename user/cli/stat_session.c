// SPDX-License-Identifier: GPL-2.0
#include "cli/stat_session.h"

#include "base/clock.h"
#include "base/order.h"
#include "capture/device.h"
#include "cli/event_selector.h"
#include "model/pmu_events.h"
#include "render/format/notice.h"
#include "render/format/unit.h"

static bool total_is_metered(const struct total *total)
{
	return total->supported && !total->is_trace;
}

/* A raw code is taken at its word. */
static struct error *stat_session_bind(struct total *total, const struct setup *setup,
				       uint64_t cpus)
{
	struct error *err, *dead;

	if (total->is_trace) {
		total->supported = selector_is_recorded(total->name, &setup->config);
		return NULL;
	}
	err = events_bind(total->name, setup, cpus, &total->counter);
	total->supported = events_is_software(total->counter.event) ||
			   (setup->cpus[__builtin_ctzll(cpus)].cycles_khz &&
			    (events_is_raw(total->name) || events_counted(&total->counter, setup, cpus)));
	dead = events_check_alive(setup, cpus, total->counter.event);
	if (dead)
		notice("%s: %s; %s", total->name, dead->cause, dead->fix);
	total->supported &= !dead;
	error_free(dead);
	return err;
}

static struct error *stat_session_prepare(void *context, struct live *live,
					  const struct setup *setup)
{
	struct stat_session *counting = context;
	struct totals *totals = counting->totals;
	struct stat_backend_request request = {
		.device = live_fd(live),
		.config = setup->config,
		.cpus = counting->cpus ?: setup->config.cpus,
		.command_pid = live_command_pid(live),
	};
	const struct stat_backend_ops *ops = setup->config.record & APMU_RECORD_TALLY ?
					     &stat_backend_module_ops : &stat_backend_perf_ops;
	struct error *err = device_check_cpus(&setup->info, request.cpus);

	counting->cpus = request.cpus;
	counting->by_task = setup->config.nr_targets;
	for (struct total *total = totals->items; !err && total < totals->items + totals->count;
	     total++) {
		err = stat_session_bind(total, setup, request.cpus);
		if (total_is_metered(total))
			request.events[request.nr_events++] = total->counter;
	}
	return err ?: ops->open(&request, &counting->backend);
}

static struct error *stat_session_started(void *context)
{
	struct stat_session *counting = context;
	struct error *err = counting->backend->ops->read(counting->backend, counting->taken);

	counting->start_ns = clock_now_ns();
	counting->taken_ns = counting->start_ns;
	return err;
}

static struct error *stat_session_read(void *context)
{
	struct stat_session *counting = context;

	return counting->backend->ops->read(counting->backend, counting->latest);
}

struct error *stat_session_open(struct stat_session *counting, struct live_args *session)
{
	session->request.config.record |= APMU_RECORD_TALLY;
	session->request.hooks = (struct live_hooks){
		stat_session_prepare, stat_session_started, stat_session_read, .context = counting
	};
	return live_args_open(session, &counting->reader);
}

static void stat_session_count(struct stat_session *counting, const struct event *event)
{
	const struct totals *totals = counting->totals;

	if (!(counting->cpus >> event->cpu & 1) || event->time_ns < counting->start_ns ||
	    (counting->by_task && !(event->task->flags & APMU_TASK_TARGET)))
		return;
	for (size_t i = 0; i < totals->count; i++)
		counting->hits[i] += totals->items[i].is_trace &&
				  selector_matches(totals->items[i].name, counting->reader->model,
						   event);
}

bool stat_session_run(struct stat_session *counting, uint64_t until_ns)
{
	struct reader *reader = counting->reader;
	const struct event *event;

	live_wake_at(reader->live, until_ns);
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader)))
			stat_session_count(counting, event);
		if (live_stopped_ns(reader->live))
			continue;
		if (clock_now_ns() >= until_ns)
			return true;
		/* A read lets the module forget the tasks that have died. */
		if (counting->backend->ops == &stat_backend_module_ops)
			error_free(stat_session_read(counting));
	}
	return false;
}

static void stat_session_take_reading(struct total *total, const struct reading *now,
				      struct reading *taken)
{
	total_add(total, &(struct reading){
		now->value - taken->value, now->enabled_ns - taken->enabled_ns,
		now->running_ns - taken->running_ns
	});
	*taken = *now;
}

struct error *stat_session_take(struct stat_session *counting)
{
	uint64_t now_ns = live_stopped_ns(counting->reader->live) ?: clock_now_ns();
	uint64_t elapsed_ns = max_u64(now_ns, counting->taken_ns) - counting->taken_ns;
	struct totals *totals = counting->totals;
	struct stat_backend *backend = counting->backend;
	struct error *err = live_stopped_ns(counting->reader->live) ? NULL :
			    stat_session_read(counting);

	if (err)
		return err;
	totals->source = backend->source;
	totals->switch_source = backend->switch_source;
	average_add(&totals->elapsed_ns, elapsed_ns);
	counting->taken_ns = now_ns;
	for (size_t i = 0, metered = 0; i < totals->count; i++) {
		struct total *total = &totals->items[i];

		if (total_is_metered(total)) {
			total->inferred = counting->by_task &&
					  !events_is_software(total->counter.event) &&
					  backend->switch_source == APMU_SOURCE_INFERRED;
			stat_session_take_reading(total, &counting->latest[metered],
						  &counting->taken[metered]);
			metered++;
		} else if (total->supported) {
			total_add(total,
				  &(struct reading){ counting->hits[i], elapsed_ns, elapsed_ns });
			counting->hits[i] = 0;
		}
	}
	return NULL;
}

struct error *stat_session_close(struct stat_session *counting, const struct live_args *session)
{
	uint64_t lost = counting->reader ? counts_lost(&counting->reader->model->counts) : 0;

	if (lost)
		notice("%s events were lost to full rings, and are not counted; raise -m",
		       unit_count(lost).text);
	if (counting->backend && counting->backend->untracked)
		notice("tasks came too fast to follow: the software counts are too low");
	if (counting->backend)
		counting->backend->ops->close(counting->backend);
	if (!counting->reader)
		return NULL;
	live_args_report_end(session, counting->reader);
	return reader_close(counting->reader);
}
