// SPDX-License-Identifier: GPL-2.0
#include "cli/watched_tasks.h"

#include <string.h>
#include <unistd.h>

#include "analysis/timeline/incident.h"
#include "base/clock.h"
#include "base/order.h"
#include "capture/device.h"
#include "render/format/notice.h"

#define FIRST_SCAN_NS	(4 * NS_PER_MS)
#define SCAN_NS		(2 * NS_PER_S)

/* After this, a scan waits for the next round. */
#define URGENT_SCANS_NS	(250 * NS_PER_MS)

/* Each one makes every look longer. */
#define MAX_NORMAL_PEERS	8

struct scan {
	const struct watched_tasks *tasks;
	int32_t self;
	const char *timer_threads;		/* how their names start, if they are to be watched */
	ARRAY(struct watched_task) found;	/* the highest in priority first */
	ARRAY(struct watched_task) peers;	/* likewise */
	size_t nr_normal_peers;
	struct apmu_watch watch;
	uint32_t choices;			/* that some task meets */
	uint32_t living;			/* of the first tasks, those whose process is there */
};

void watched_tasks_init(struct watched_tasks *tasks, struct live *live,
			const struct latency_options *options, const struct setup *setup)
{
	*tasks = (struct watched_tasks){
		.live = live,
		.choices = &options->tasks,
		.sees_wake_ups = setup->config.record & APMU_RECORD_WAKE,
		.with_peers = setup->config.record & APMU_RECORD_LOOKS,
		.with_timer_threads = setup->config.record & APMU_RECORD_LOOKS && setup->info.kernel & APMU_KERNEL_RT,
		.with_normal_peers = setup->config.record & APMU_RECORD_LOOKS && latency_options_choose(options),
	};
}

/* Those that the user named, or else every real-time task that is a program's. */
static bool watched_tasks_want(const struct watched_tasks *tasks, uint32_t choices,
			       bool only_by_name, int32_t prio)
{
	return tasks->choices->count ? choices : !only_by_name && prio_is_realtime(prio);
}

static bool watched_tasks_want_peer(const struct watched_tasks *tasks, bool kernel, int32_t prio)
{
	return tasks->with_peers && !kernel && prio_is_realtime(prio);
}

static bool name_starts(const char *name, const char *start)
{
	return !strncmp(name, start, strlen(start));
}

static bool watched_tasks_want_worker(const struct watched_tasks *tasks, bool kernel, const char *comm)
{
	/* kworker/R is a rescuer. */
	return tasks->with_peers && kernel &&
	       (name_starts(comm, "kworker/") ? !name_starts(comm, "kworker/R") : name_starts(comm, "ksoftirqd/"));
}

static void scan_visit(struct scan *scan, const struct apmu_thread *thread)
{
	const struct watched_tasks *tasks = scan->tasks;
	struct watched_task task = {
		thread->tid, thread->pid, thread->prio,
		choices_of_task(tasks->choices, thread->tid, thread->pid, thread->comm), "", 0
	};
	bool kernel = thread->flags & APMU_TASK_KTHREAD, only_by_name = kernel || task.pid == scan->self;

	for (size_t i = 0; i < tasks->nr_first; i++)
		scan->living |= (uint32_t)(tasks->first[i].pid == task.pid) << i;
	if (watched_tasks_want(tasks, task.choices, only_by_name, thread->prio)) {
		memcpy(task.comm, thread->comm, sizeof(task.comm));
		*array_push(&scan->found) = task;
		scan->choices |= task.choices;
	} else if (kernel && scan->timer_threads && name_starts(thread->comm, scan->timer_threads)) {
		task.prio = INT8_MIN;
		*array_push(&scan->peers) = task;
	} else if (watched_tasks_want_peer(tasks, only_by_name, thread->prio)) {
		*array_push(&scan->peers) = task;
	} else if (tasks->with_normal_peers && !only_by_name) {
		task.sleeps = thread->sleeps + 1;
		*array_push(&scan->peers) = task;
		scan->nr_normal_peers++;
	} else if (watched_tasks_want_worker(tasks, kernel, thread->comm) &&
		   scan->watch.nr_workers < APMU_MAX_WORKERS) {
		scan->watch.workers[scan->watch.nr_workers++] = thread->tid;
	}
}

static int scan_compare(const void *left, const void *right)
{
	const struct watched_task *a = left, *b = right;

	if (a->sleeps && b->sleeps)
		return order_u64(b->sleeps, a->sleeps) ?: a->tid - b->tid;
	return a->prio - b->prio ?: a->tid - b->tid;
}

static struct error *watched_tasks_list(struct watched_tasks *tasks)
{
	for (;;) {
		struct apmu_threads list = { .address = (uintptr_t)tasks->threads.items, .room = tasks->threads.room };
		struct error *err = device_call(live_fd(tasks->live), APMU_IOC_THREADS, &list, "list the tasks");

		if (err || list.count <= list.room) {
			tasks->threads.count = err ? 0 : list.count;
			return err;
		}
		while (tasks->threads.count < list.count)
			array_push(&tasks->threads);
	}
}

/* On PREEMPT_RT they run every timerfd. Before there was ktimers, ksoftirqd did. */
static const char *watched_tasks_timer_threads(const struct watched_tasks *tasks)
{
	if (!tasks->with_timer_threads)
		return NULL;
	array_for_each(thread, &tasks->threads)
		if (thread->flags & APMU_TASK_KTHREAD && name_starts(thread->comm, "ktimers/"))
			return "ktimers/";
	return "ksoftirqd/";
}

static struct error *scan_run(struct scan *scan, struct watched_tasks *tasks)
{
	struct error *err = watched_tasks_list(tasks);

	*scan = (struct scan){ .tasks = tasks, .self = getpid() };
	tasks->hurried = false;
	scan->timer_threads = watched_tasks_timer_threads(tasks);
	array_for_each(thread, &tasks->threads)
		scan_visit(scan, thread);
	array_sort(&scan->found, scan_compare);
	array_sort(&scan->peers, scan_compare);
	scan->peers.count -= scan->nr_normal_peers - min_u64(scan->nr_normal_peers, MAX_NORMAL_PEERS);
	for (size_t i = 0; i < min_u64(scan->found.count + scan->peers.count, APMU_MAX_WATCHED); i++)
		scan->watch.tids[scan->watch.nr_tids++] = i < scan->found.count ? scan->found.items[i].tid :
							  scan->peers.items[i - scan->found.count].tid;
	array_free(&scan->peers);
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
	return err;
}

static struct error *watched_tasks_set(struct watched_tasks *tasks, const struct scan *scan)
{
	size_t unwatched = scan->found.count - min_u64(scan->found.count, APMU_MAX_WATCHED);

	tasks->watch = scan->watch;
	if (unwatched > tasks->most_unwatched && !tasks->sees_wake_ups) {
		if (!tasks->most_unwatched)
			notice("watching the %d highest of %zu tasks; --task chooses others",
			       APMU_MAX_WATCHED, scan->found.count);
		tasks->most_unwatched = unwatched;
		fact_send_number(live_notes(tasks->live), unwatched, "latency.unwatched");
	}
	return live_watch(tasks->live, &tasks->watch);
}

/* Often at first, while the programs under test start. One may soon starve the reader. */
static void watched_tasks_plan(struct watched_tasks *tasks, uint64_t now_ns, uint64_t elapsed_ns)
{
	tasks->next_scan_ns = now_ns + min_u64(SCAN_NS, max_u64(elapsed_ns, FIRST_SCAN_NS));
	if (live_command_pid(tasks->live))
		live_wake_at(tasks->live, elapsed_ns < URGENT_SCANS_NS ? tasks->next_scan_ns + NS_PER_MS : 0);
}

void watched_tasks_free(struct watched_tasks *tasks)
{
	array_free(&tasks->threads);
}

struct error *watched_tasks_start(struct watched_tasks *tasks)
{
	struct scan scan;
	struct error *err = scan_run(&scan, tasks) ?: watched_tasks_set(tasks, &scan);

	watched_tasks_plan(tasks, clock_now_ns(), 0);
	for (size_t i = 0; i < min_u64(scan.found.count, APMU_MAX_WATCHED); i++)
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
	struct error *err;
	struct scan scan;

	if (!tasks->live || tasks->ended ||
	    (now_ns < tasks->next_scan_ns && !tasks->hurried && !live_stopped_ns(tasks->live)))
		return;
	watched_tasks_plan(tasks, now_ns, elapsed_ns);
	err = scan_run(&scan, tasks);
	if (!err && live_stopped_ns(tasks->live))
		watched_tasks_end(tasks, &scan);
	else if (!err)
		err = watched_tasks_set(tasks, &scan);
	reader->err = error_first(reader->err, err);
	array_free(&scan.found);
}

static bool tids_have(const uint32_t *tids, size_t count, uint32_t tid)
{
	while (count--)
		if (tids[count] == tid)
			return true;
	return false;
}

/* The task that has got a CPU, or is about to; or else one with no number. */
static struct event_task event_newcomer(const struct event *event)
{
	if (event->type == EVENT_RUNNING || event->type == EVENT_SWITCH)
		return (struct event_task){ event->task->tid, event->task->prio };
	return event->type == EVENT_TIMER_DUE ? event->timer_due.task : (struct event_task){};
}

void watched_tasks_event(struct watched_tasks *tasks, struct model *model, const struct event *event)
{
	const struct apmu_watch *watch = &tasks->watch;
	struct event_task newcomer = event_newcomer(event);
	const struct task *task;
	uint32_t choices = 0;
	bool kernel;

	if (newcomer.tid <= 0 || !tasks->live || tasks->hurried ||
	    tids_have(watch->tids, watch->nr_tids, newcomer.tid))
		return;
	task = model_task(model, event->cpu, newcomer.tid);
	kernel = task->flags & APMU_TASK_KTHREAD;
	if (tasks->choices->count)
		choices = choices_of_task(tasks->choices, task->tid, task->pid, task->comm);
	if (watched_tasks_want(tasks, choices, kernel, newcomer.prio) ||
	    watched_tasks_want_peer(tasks, kernel, newcomer.prio))
		tasks->hurried = watch->nr_tids < APMU_MAX_WATCHED;
	else if (kernel && !tids_have(watch->workers, watch->nr_workers, task->tid) &&
		 watched_tasks_want_worker(tasks, kernel, task->comm))
		tasks->hurried = watch->nr_workers < APMU_MAX_WORKERS;
}
