// SPDX-License-Identifier: GPL-2.0
#include "cli/watched_tasks.h"

#include <stdio.h>
#include <unistd.h>

#include "analysis/timeline/incident.h"
#include "base/clock.h"
#include "base/order.h"
#include "capture/proc_tasks.h"
#include "render/format/notice.h"

#define FIRST_SCAN_NS	(4 * NS_PER_MS)
#define SCAN_NS		(2 * NS_PER_S)

struct scan {
	const struct watched_tasks *tasks;
	int32_t self;
	ARRAY(struct watched_task) found;	/* the highest in priority first */
	uint32_t choices;			/* that some task meets */
	uint32_t living;			/* of the first tasks, those whose process is there */
};

void watched_tasks_init(struct watched_tasks *tasks, struct live *live,
			const struct choices *choices, const struct setup *setup)
{
	*tasks = (struct watched_tasks){
		.live = live,
		.choices = choices,
		.sees_wake_ups = setup->config.record & APMU_RECORD_WAKE,
	};
}

/* Those that the user named, or else every real-time task that is a program's. */
static bool watched_tasks_want(const struct watched_tasks *tasks, uint32_t choices,
			       bool only_by_name, int32_t prio)
{
	return tasks->choices->count ? choices : !only_by_name && prio_is_realtime(prio);
}

static void scan_visit(void *context, const struct proc_tasks_thread *thread)
{
	struct scan *scan = context;
	const struct watched_tasks *tasks = scan->tasks;
	struct watched_task task = {
		thread->tid, thread->pid, thread->prio,
		choices_of_task(tasks->choices, thread->tid, thread->pid, thread->comm), ""
	};

	for (size_t i = 0; i < tasks->nr_first; i++)
		scan->living |= (uint32_t)(tasks->first[i].pid == thread->pid) << i;
	if (!watched_tasks_want(tasks, task.choices, thread->kernel || thread->pid == scan->self,
				thread->prio))
		return;
	snprintf(task.comm, sizeof(task.comm), "%s", thread->comm);
	*array_push(&scan->found) = task;
	scan->choices |= task.choices;
}

static int scan_compare(const void *left, const void *right)
{
	const struct watched_task *a = left, *b = right;

	return a->prio - b->prio ?: a->tid - b->tid;
}

static void scan_run(struct scan *scan, struct watched_tasks *tasks)
{
	*scan = (struct scan){ .tasks = tasks, .self = getpid() };
	proc_tasks_walk(scan_visit, scan);
	array_sort(&scan->found, scan_compare);
	array_for_each(task, &scan->found) {
		for (size_t i = 0; i < tasks->choices->count; i++) {
			if (!(task->choices >> i & 1))
				continue;
			if (!tasks->met[i].tid)
				fact_send_number(live_notes(tasks->live), 1, "latency.found.%s",
						 tasks->choices->items[i]);
			tasks->met[i] = *task;
		}
	}
}

static struct error *watched_tasks_set(struct watched_tasks *tasks, const struct scan *scan)
{
	size_t unwatched;

	tasks->count = min_u64(scan->found.count, APMU_MAX_WATCHED);
	for (size_t i = 0; i < tasks->count; i++)
		tasks->tids[i] = scan->found.items[i].tid;
	unwatched = scan->found.count - tasks->count;
	if (unwatched > tasks->most_unwatched && !tasks->sees_wake_ups) {
		if (!tasks->most_unwatched)
			notice("watching the %d highest of %zu tasks; --task chooses others",
			       APMU_MAX_WATCHED, scan->found.count);
		tasks->most_unwatched = unwatched;
		fact_send_number(live_notes(tasks->live), unwatched, "latency.unwatched");
	}
	return live_watch(tasks->live, tasks->tids, tasks->count);
}

/* Often at first, while the programs under test start. One may soon starve the reader. */
static void watched_tasks_plan(struct watched_tasks *tasks, uint64_t now_ns, uint64_t elapsed_ns)
{
	tasks->next_scan_ns = now_ns + min_u64(SCAN_NS, max_u64(elapsed_ns, FIRST_SCAN_NS));
	if (live_command_pid(tasks->live))
		live_wake_at(tasks->live, tasks->next_scan_ns + NS_PER_MS);
}

struct error *watched_tasks_start(struct watched_tasks *tasks)
{
	struct error *err;
	struct scan scan;

	scan_run(&scan, tasks);
	watched_tasks_plan(tasks, clock_now_ns(), 0);
	err = watched_tasks_set(tasks, &scan);
	for (size_t i = 0; i < tasks->count; i++)
		if (scan.found.items[i].pid != live_command_pid(tasks->live))
			tasks->first[tasks->nr_first++] = scan.found.items[i];
	array_free(&scan.found);
	return err;
}

static void watched_task_send_exit(const struct watched_task *task, const struct note_sink *notes,
				   unsigned int index)
{
	fact_send_number(notes, task->tid, "latency.exit.%u.tid", index);
	fact_send_number(notes, task->pid, "latency.exit.%u.pid", index);
	fact_send_text(notes, task->comm, "latency.exit.%u.comm", index);
}

/* A daemon's threads may come and go, and so may all that a command starts. */
static void watched_tasks_end(struct watched_tasks *tasks, const struct scan *scan)
{
	const struct note_sink *notes = live_notes(tasks->live);
	uint32_t told = scan->choices, was_there = 0;
	unsigned int count = 0;

	tasks->ended = true;
	for (size_t i = 0; i < tasks->nr_first; i++) {
		was_there |= tasks->first[i].choices;
		if (scan->living >> i & 1)
			continue;
		watched_task_send_exit(&tasks->first[i], notes, count++);
		told |= tasks->first[i].choices;
	}
	for (size_t i = 0; i < tasks->choices->count; i++)
		if (tasks->met[i].tid && !(told >> i & 1) &&
		    (was_there >> i & 1 || !live_command_pid(tasks->live)))
			watched_task_send_exit(&tasks->met[i], notes, count++);
}

void watched_tasks_round(struct watched_tasks *tasks, struct reader *reader)
{
	uint64_t now_ns = reader->model->end_ns, elapsed_ns = model_duration_ns(reader->model);
	struct scan scan;

	if (!tasks->live || tasks->ended ||
	    (now_ns < tasks->next_scan_ns && !tasks->hurried && !live_stopped_ns(tasks->live)))
		return;
	watched_tasks_plan(tasks, now_ns, elapsed_ns);
	tasks->hurried = false;
	scan_run(&scan, tasks);
	if (live_stopped_ns(tasks->live))
		watched_tasks_end(tasks, &scan);
	else
		reader->err = error_first(reader->err, watched_tasks_set(tasks, &scan));
	array_free(&scan.found);
}

void watched_tasks_event(struct watched_tasks *tasks, const struct event *event)
{
	const struct task *task = event->task;

	if ((event->type != EVENT_RUNNING && event->type != EVENT_SWITCH) || !tasks->live ||
	    tasks->hurried || tasks->count == APMU_MAX_WATCHED)
		return;
	if (!watched_tasks_want(tasks, choices_of_task(tasks->choices, task->tid, task->pid, task->comm),
				task->flags & APMU_TASK_KTHREAD, task->prio))
		return;
	for (size_t i = 0; i < tasks->count; i++)
		if (tasks->tids[i] == task->tid)
			return;
	tasks->hurried = true;
}
