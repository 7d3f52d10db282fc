// SPDX-License-Identifier: GPL-2.0
#include "cmd/vigil.h"

#include <string.h>
#include <unistd.h>

#include "analysis/choice.h"
#include "base/clock.h"
#include "base/order.h"
#include "capture/roster.h"
#include "render/notice.h"

#define MIN_THRESHOLD_NS	1000
#define SCAN_NS			(2 * NS_PER_S)

/* A probe leaves two or three records, and the reader may be kept off the CPU for a while. */
#define RING_BYTES		(512U << 10)

struct error *vigil_set_time(void *field, const char *text)
{
	struct error *err = option_set_duration(field, text);

	if (!err && !text[strspn(text, "0123456789.")])
		return error_fix(error_usage("'%s' has no unit", text), "write %sus or %sms", text,
				 text);
	if (!err && *(uint64_t *)field < MIN_THRESHOLD_NS)
		return error_usage("it must be 1us or more");
	return err;
}

#define AT(member) offsetof(struct vigil, member)

const struct option_spec vigil_options[] = {
	{ 0, "irq", "NAME", "follow only this IRQ, by name or number", option_set_text,
	  AT(options.irq) },
	{ 0, "task", "NAME|PID", "follow only this task, whatever its priority", option_set_text,
	  AT(options.task) },
	{ 0, "threshold", "TIME", "a longer response is an incident (500us)", vigil_set_time,
	  AT(options.threshold_ns) },
	{ 0, "deep-idle", NULL, "let idle CPUs sleep, and measure their waking", option_set_flag,
	  AT(deep_idle) },
	{}
};

void vigil_request(const struct vigil *vigil, struct session *session)
{
	struct apmu_config *config = &session->request.config;
	uint64_t threshold_ns = vigil->options.threshold_ns ?: LATENCY_DEFAULT_THRESHOLD_NS;

	config->record |= SESSION_DEFAULT_RECORD | APMU_RECORD_SOFTIRQ | APMU_RECORD_WAKE |
			  APMU_RECORD_COUNTS | (vigil->deep_idle ? APMU_RECORD_DEEP_IDLE : 0);
	config->probe_ns = min_u64(max_u64(threshold_ns / LATENCY_PROBES_PER_THRESHOLD,
					   APMU_MIN_PROBE_NS), NS_PER_S);
	config->ring_bytes = config->ring_bytes ?: RING_BYTES;
}

static bool vigil_wants(const struct vigil *vigil, const struct roster_thread *thread)
{
	if (vigil->options.task)
		return choice_is_task(vigil->options.task, thread->tid, thread->pid, thread->comm);
	return !thread->kernel && prio_is_realtime(thread->prio) && thread->pid != getpid();
}

struct scan {
	const struct vigil *vigil;
	ARRAY(struct roster_thread) found;
};

static void scan_visit(void *context, const struct roster_thread *thread)
{
	struct scan *scan = context;

	if (vigil_wants(scan->vigil, thread))
		*array_push(&scan->found) = *thread;
}

static int scan_compare(const void *left, const void *right)
{
	const struct roster_thread *a = left, *b = right;

	return a->prio - b->prio ?: a->tid - b->tid;
}

void vigil_round(struct vigil *vigil, struct reader *reader)
{
	uint64_t now_ns = reader->model->end_ns, start_ns = reader->model->start_ns;
	struct scan scan = { .vigil = vigil };

	if (!reader->live || (now_ns < vigil->next_scan_ns && !vigil->hurried))
		return;
	/* Often at first, while the programs under test start. */
	vigil->next_scan_ns = now_ns +
			      min_u64(SCAN_NS, now_ns > start_ns ? (now_ns - start_ns) / 2 : 0);
	vigil->hurried = false;
	roster_walk(scan_visit, &scan);
	array_sort(&scan.found, scan_compare);
	if (scan.found.count > APMU_MAX_WATCHED && !vigil->warned)
		notice("watching the %d highest of %zu tasks; --task chooses others",
		       APMU_MAX_WATCHED, scan.found.count);
	vigil->warned |= scan.found.count > APMU_MAX_WATCHED;
	vigil->nr_watched = min_u64(scan.found.count, APMU_MAX_WATCHED);
	for (size_t i = 0; i < vigil->nr_watched; i++)
		vigil->watched[i] = scan.found.items[i].tid;
	reader->err = error_first(reader->err,
				  live_watch(reader->live, vigil->watched, vigil->nr_watched));
	array_free(&scan.found);
}

void vigil_event(struct vigil *vigil, const struct event *event)
{
	const struct task *task = event->task;

	if (event->type != EVENT_RUNNING || vigil->nr_watched == APMU_MAX_WATCHED ||
	    !vigil_wants(vigil,
			 &(struct roster_thread){ task->tid, task->pid, task->prio,
						  task->flags & APMU_TASK_KTHREAD, task->comm }))
		return;
	for (size_t i = 0; i < vigil->nr_watched; i++)
		if (vigil->watched[i] == task->tid)
			return;
	vigil->hurried = true;
}

struct error *vigil_check(const struct vigil *vigil, const struct latency *latency)
{
	if (vigil->options.irq && !latency_found_irq(latency))
		return error_fix(error_new("there is no IRQ '%s'", vigil->options.irq),
				 "'pmuread irq' and /proc/interrupts list their names");
	if (vigil->options.task && !latency_found_task(latency))
		return error_fix(error_new("no task '%s' was seen", vigil->options.task),
				 "'pmuread sched' lists those that ran");
	return NULL;
}
