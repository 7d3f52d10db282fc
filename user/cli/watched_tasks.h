/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tasks that the module watches in latency mode: those that the user chose, or
 * else the real-time ones. Without tracepoints, it also watches those that may pass a
 * job on to them: other real-time tasks, the kernel's workers and timer threads and, if the user has named
 * a victim, the normal programs that sleep most often.
 * What is found of them goes into the recording as facts.
 */
#ifndef CLI_WATCHED_TASKS_H
#define CLI_WATCHED_TASKS_H

#include "analysis/latency/latency_options.h"
#include "recorder/reader.h"

struct watched_task {
	int32_t tid, pid, prio;
	uint32_t choices;
	char comm[APMU_COMM_LEN];
	uint64_t sleeps;	/* a normal peer's */
};

/* All zeroes, as for a recording, watches none. */
struct watched_tasks {
	struct live *live;
	const struct choices *choices;
	bool sees_wake_ups;	/* of all tasks, watched or not */
	bool with_peers, with_normal_peers, with_timer_threads;

	uint64_t next_scan_ns;
	bool hurried;		/* a task worth watching has turned up */
	bool ended;
	size_t most_unwatched;
	struct apmu_watch watch;
	ARRAY(struct apmu_thread) threads;	/* of the last scan */

	/* Those that were there at the start, and a task for each choice that has been met. */
	size_t nr_first;
	struct watched_task first[APMU_MAX_WATCHED], met[CHOICES_MAX];
};

void watched_tasks_init(struct watched_tasks *tasks, struct live *live,
			const struct latency_options *options, const struct setup *setup);
void watched_tasks_free(struct watched_tasks *tasks);

/* Once the session runs, and before its command does. */
struct error *watched_tasks_start(struct watched_tasks *tasks);

/* These keep the module's list current. Call them for each event, and after each round. */
void watched_tasks_event(struct watched_tasks *tasks, struct model *model, const struct event *event);
void watched_tasks_round(struct watched_tasks *tasks, struct reader *reader);

#endif
