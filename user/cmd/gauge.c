// SPDX-License-Identifier: GPL-2.0
#include "cmd/gauge.h"

#include "base/clock.h"
#include "base/order.h"
#include "capture/device.h"
#include "cmd/selector.h"
#include "model/events.h"
#include "render/notice.h"
#include "render/unit.h"

static bool total_is_metered(const struct total *total)
{
	return total->supported && !total->is_trace;
}

/* A raw code is taken at its word. */
static struct error *gauge_bind(struct total *total, const struct setup *setup, uint64_t cpus)
{
	struct error *err;

	if (total->is_trace) {
		total->supported = selector_is_recorded(total->name, &setup->config);
		return NULL;
	}
	err = events_bind(total->name, setup, cpus, &total->counter);
	total->supported = events_is_software(total->counter.event) ||
			   (setup->cpus[__builtin_ctzll(cpus)].cycles_khz &&
			    (events_is_raw(total->name) || events_counted(&total->counter, setup, cpus)));
	return err;
}

static struct error *gauge_prepare(void *context, struct live *live, const struct setup *setup)
{
	struct gauge *gauge = context;
	struct totals *totals = gauge->totals;
	struct meter_request request = {
		.device = live_fd(live),
		.config = setup->config,
		.cpus = gauge->cpus ?: setup->config.cpus,
		.command_pid = live_command_pid(live),
	};
	const struct meter_ops *ops = setup->config.record & APMU_RECORD_TALLY ? &meter_module_ops :
										 &meter_perf_ops;
	struct error *err = device_check_cpus(&setup->info, request.cpus);

	gauge->cpus = request.cpus;
	gauge->by_task = setup->config.nr_targets;
	for (struct total *total = totals->items; !err && total < totals->items + totals->count;
	     total++) {
		err = gauge_bind(total, setup, request.cpus);
		if (total_is_metered(total))
			request.events[request.nr_events++] = total->counter;
	}
	return err ?: ops->open(&request, &gauge->meter);
}

static struct error *gauge_started(void *context)
{
	struct gauge *gauge = context;
	struct error *err = gauge->meter->ops->read(gauge->meter, gauge->taken);

	gauge->start_ns = clock_now_ns();
	gauge->taken_ns = gauge->start_ns;
	return err;
}

static struct error *gauge_read(void *context)
{
	struct gauge *gauge = context;

	return gauge->meter->ops->read(gauge->meter, gauge->latest);
}

struct error *gauge_open(struct gauge *gauge, struct session *session)
{
	session->request.config.record |= APMU_RECORD_TALLY;
	session->request.hooks = (struct live_hooks){
		gauge_prepare, gauge_started, gauge_read, .context = gauge
	};
	return session_open(session, &gauge->reader);
}

static void gauge_count(struct gauge *gauge, const struct event *event)
{
	const struct totals *totals = gauge->totals;

	if (!(gauge->cpus >> event->cpu & 1) || event->time_ns < gauge->start_ns ||
	    (gauge->by_task && !(event->task->flags & APMU_TASK_TARGET)))
		return;
	for (size_t i = 0; i < totals->count; i++)
		gauge->hits[i] += totals->items[i].is_trace &&
				  selector_matches(totals->items[i].name, gauge->reader->model,
						   event);
}

bool gauge_run(struct gauge *gauge, uint64_t until_ns)
{
	struct reader *reader = gauge->reader;
	const struct event *event;

	live_wake_at(reader->live, until_ns);
	while (reader_next_round(reader)) {
		while ((event = reader_next_in_round(reader)))
			gauge_count(gauge, event);
		if (live_stopped_ns(reader->live))
			continue;
		if (clock_now_ns() >= until_ns)
			return true;
		/* A read lets the module forget the tasks that have died. */
		if (gauge->meter->ops == &meter_module_ops)
			error_free(gauge_read(gauge));
	}
	return false;
}

static void gauge_take_reading(struct total *total, const struct reading *now,
			       struct reading *taken)
{
	total_add(total, &(struct reading){
		now->value - taken->value, now->enabled_ns - taken->enabled_ns,
		now->running_ns - taken->running_ns
	});
	*taken = *now;
}

struct error *gauge_take(struct gauge *gauge)
{
	uint64_t now_ns = live_stopped_ns(gauge->reader->live) ?: clock_now_ns();
	uint64_t elapsed_ns = max_u64(now_ns, gauge->taken_ns) - gauge->taken_ns;
	struct totals *totals = gauge->totals;
	struct meter *meter = gauge->meter;
	struct error *err = live_stopped_ns(gauge->reader->live) ? NULL : gauge_read(gauge);

	if (err)
		return err;
	totals->source = meter->source;
	totals->switch_source = meter->switch_source;
	average_add(&totals->elapsed_ns, elapsed_ns);
	gauge->taken_ns = now_ns;
	for (size_t i = 0, metered = 0; i < totals->count; i++) {
		struct total *total = &totals->items[i];

		if (total_is_metered(total)) {
			total->inferred = gauge->by_task &&
					  !events_is_software(total->counter.event) &&
					  meter->switch_source == APMU_SOURCE_INFERRED;
			gauge_take_reading(total, &gauge->latest[metered], &gauge->taken[metered]);
			metered++;
		} else if (total->supported) {
			total_add(total,
				  &(struct reading){ gauge->hits[i], elapsed_ns, elapsed_ns });
			gauge->hits[i] = 0;
		}
	}
	return NULL;
}

struct error *gauge_close(struct gauge *gauge, const struct session *session)
{
	uint64_t lost = gauge->reader ? counts_lost(&gauge->reader->model->counts) : 0;

	if (lost)
		notice("%s events were lost to full rings, and are not counted; raise -m",
		       unit_count(lost).text);
	if (gauge->meter && gauge->meter->untracked)
		notice("tasks came too fast to follow: the software counts are too low");
	if (gauge->meter)
		gauge->meter->ops->close(gauge->meter);
	if (!gauge->reader)
		return NULL;
	session_report_end(session, gauge->reader);
	return reader_close(gauge->reader);
}
