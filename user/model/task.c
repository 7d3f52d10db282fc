// SPDX-License-Identifier: GPL-2.0
#include "model/task.h"

#include <stdio.h>
#include <string.h>

#define TASK_IDLE_KEY	(1 << 24)
#define TASK_NORMAL_PRIO 120

struct ring_slots {
	uint32_t ring;
	uint32_t tids[APMU_TASK_SLOTS];
};

void tasks_init(struct tasks *tasks, struct names *names)
{
	*tasks = (struct tasks){
		.all = DICT(struct task, key),
		.slots = DICT(struct ring_slots, ring),
		.names = names,
	};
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
	dict_free(&tasks->slots);
}

static void task_init(struct tasks *tasks, struct task *task, int32_t tid)
{
	char comm[APMU_COMM_LEN];

	snprintf(comm, sizeof(comm), ":%d", tid);
	task->tid = tid;
	task->pid = tid;
	task->prio = TASK_NORMAL_PRIO;
	task->comm = names_intern_weakly(tasks->names, tid ? comm : "swapper");
}

struct task *tasks_get(struct tasks *tasks, uint32_t cpu, int32_t tid)
{
	uint32_t key = tid ? (uint32_t)tid : TASK_IDLE_KEY + cpu;
	struct task *task = tasks->last;

	if (tid == TASK_UNKNOWN_TID)
		return &tasks->unknown;
	if (!task || task->key != key)
		task = dict_get(&tasks->all, &key);
	tasks->last = task;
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
	task->comm = names_intern_weakly(tasks->names, comm);
	task->named = true;
	task->spared = true;
	tasks->namings++;
	task->named_ns = time_ns;
}

static void task_forget(struct tasks *tasks, const struct task *task)
{
	if (task->flags & APMU_TASK_NEW)
		*tasks_forgotten_byte(tasks, task) |= 1 << task->key % 8;
}

static bool task_survives(void *item, void *tasks)
{
	struct task *task = item;
	bool seen = task->seen;

	if (!seen)
		task_forget(tasks, task);
	task->seen = false;
	return seen;
}

void tasks_sweep(struct tasks *tasks)
{
	tasks->last = NULL;
	dict_filter(&tasks->all, task_survives, tasks);
}

void tasks_note_slot(struct tasks *tasks, uint32_t ring, int32_t tid)
{
	struct ring_slots *slots = dict_get(&tasks->slots, &ring);

	slots->tids[(uint32_t)tid % APMU_TASK_SLOTS] = tid;
}

static bool task_is_spared(void *item, void *context)
{
	struct task *task = item;
	struct tasks *tasks = context;
	bool spared = task->spared || task_is_idle(task);
	const struct ring_slots *slots;

	dict_for_each(slots, &tasks->slots)
		spared |= slots->tids[task->key % APMU_TASK_SLOTS] == task->key;
	if (spared)
		names_mark(tasks->names, task->comm);
	else
		task_forget(tasks, task);
	task->spared = false;
	return spared;
}

void tasks_shed(struct tasks *tasks)
{
	tasks->last = NULL;
	dict_filter(&tasks->all, task_is_spared, tasks);
	tasks->namings = 0;
}
