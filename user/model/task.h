/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that a recording has mentioned lately. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "base/dict.h"
#include "base/names.h"
#include "stream/event.h"

#define TASK_UNKNOWN_TID (-1)

/*
 * A task that no event mentions for a minute or two is freed. To remember one
 * for longer, copy @tid and @comm, or set the model's @keep_all.
 */
struct task {
	uint32_t key;
	int32_t tid, pid;	/* both 0 for a CPU's idle task, of which each CPU has one */
	int32_t prio;		/* as last seen */
	uint32_t flags;		/* APMU_TASK_* */
	const char *comm;	/* interned; ":TID" until it is named */
	uint64_t named_ns;
	bool named;
	bool seen;		/* since the last sweep */
	bool spared;		/* by the next tasks_shed() */

	/* Where switches are inferred. */
	bool counted;		/* @switches is known */
	bool sighted;
	uint32_t switches;
	uint32_t runtime;	/* as a record last gave it, or 0 */
};

struct tasks {
	struct dict all;
	struct task *last;	/* to be asked for, or NULL; most events name it again */
	struct names *names;
	struct task unknown;	/* runs on a CPU until an event tells better */
	uint8_t forgotten[4096];	/* a bit for each TID, modulo its size */
	struct dict slots;	/* by ring: the tasks that it need not name again */
	size_t namings;		/* since the last tasks_shed() */
};

void tasks_init(struct tasks *tasks, struct names *names);
void tasks_free(struct tasks *tasks);

/* @cpu matters only for TID 0. */
struct task *tasks_get(struct tasks *tasks, uint32_t cpu, int32_t tid);

void tasks_name(struct tasks *tasks, struct task *task, int32_t pid, uint32_t flags,
		const char *comm, uint64_t time_ns);

/* Frees the tasks unseen since the sweep before. */
void tasks_sweep(struct tasks *tasks);

/* @ring has just named @tid. */
void tasks_note_slot(struct tasks *tasks, uint32_t ring, int32_t tid);

/* Frees the tasks that every ring will name again, unless named lately; marks the others' names. */
void tasks_shed(struct tasks *tasks);

static inline bool task_is_idle(const struct task *task)
{
	return !task->tid;
}

static inline bool task_is_known(const struct task *task)
{
	return task->tid != TASK_UNKNOWN_TID;
}

#endif
