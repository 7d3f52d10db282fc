// SPDX-License-Identifier: GPL-2.0
#include "model/task.h"

#include <stdio.h>
#include <string.h>

#define TASK_IDLE_KEY	(1 << 24)
#define TASK_NORMAL_PRIO 120

void tasks_init(struct tasks *tasks, struct names *names)
{
	*tasks = (struct tasks){ .all = DICT(struct task, key), .names = names };
	tasks->unknown = (struct task){
		.tid = TASK_UNKNOWN_TID,
		.pid = TASK_UNKNOWN_TID,
		.prio = TASK_NORMAL_PRIO,
		.comm = names_intern(names, "[unknown]"),
	};
}

void tasks_free(struct tasks *tasks)
{
	dict_free(&tasks->all);
}

static void task_init(struct tasks *tasks, struct task *task, int32_t tid)
{
	char comm[APMU_COMM_LEN];

	snprintf(comm, sizeof(comm), ":%d", tid);
	task->tid = tid;
	task->pid = tid;
	task->prio = TASK_NORMAL_PRIO;
	task->comm = names_intern(tasks->names, tid ? comm : "swapper");
}

struct task *tasks_get(struct tasks *tasks, uint32_t cpu, int32_t tid)
{
	uint32_t key = tid ? (uint32_t)tid : TASK_IDLE_KEY + cpu;
	struct task *task;

	if (tid == TASK_UNKNOWN_TID)
		return &tasks->unknown;
	task = dict_get(&tasks->all, &key);
	if (!task->comm)
		task_init(tasks, task, tid);
	task->seen = true;
	return task;
}

static uint8_t *tasks_forgotten_byte(struct tasks *tasks, const struct task *task)
{
	return &tasks->forgotten[task->key / 8 % sizeof(tasks->forgotten)];
}

/*
 * All the switches of a task born in the session belong to the recording. One
 * that was forgotten has had some counted already, and starts from its next sighting.
 */
static void task_start_life(struct tasks *tasks, struct task *task, uint32_t flags)
{
	bool forgotten = *tasks_forgotten_byte(tasks, task) >> task->key % 8 & 1;

	task->sighted = false;
	task->switches = 0;
	task->counted = (flags & APMU_TASK_NEW) && !forgotten;
}

void tasks_name(struct tasks *tasks, struct task *task, int32_t pid, uint32_t flags,
		const char *comm, uint64_t time_ns)
{
	bool reused = task->named && (task->pid != pid || (flags & ~task->flags & APMU_TASK_NEW));

	if (reused || (!task->named && !task->sighted))
		task_start_life(tasks, task, flags);
	task->pid = pid;
	task->flags = flags;
	task->comm = names_intern(tasks->names, comm);
	task->named = true;
	task->named_ns = time_ns;
}

static bool task_survives(void *item, void *tasks)
{
	struct task *task = item;
	bool seen = task->seen;

	if (!seen && (task->flags & APMU_TASK_NEW))
		*tasks_forgotten_byte(tasks, task) |= 1 << task->key % 8;
	task->seen = false;
	return seen;
}

void tasks_sweep(struct tasks *tasks)
{
	dict_filter(&tasks->all, task_survives, tasks);
}
