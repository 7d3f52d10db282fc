// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/task_timeline.h"

#include "base/mem.h"
#include "base/order.h"

#define MAX_TASKS 384

void task_timelines_init(struct task_timelines *tasks, size_t size)
{
	*tasks = (struct task_timelines){
		.all = DICT(struct task_timeline, tid),
		.ring = mem_zalloc(TASK_INTERVALS * sizeof(*tasks->ring)),
	};
	tasks->all.item_size = size;
}

void task_timelines_free(struct task_timelines *tasks)
{
	dict_free(&tasks->all);
	free(tasks->ring);
}

struct task_timeline *task_timelines_get(struct task_timelines *tasks, const struct task *task)
{
	struct task_timeline *timeline = tasks->last;

	if (!timeline || timeline->tid != task->tid)
		timeline = dict_get(&tasks->all, &task->tid);
	tasks->last = timeline;
	timeline->actor = actor_of(task);
	timeline->pid = task->pid;
	timeline->flags = task->flags;
	return timeline;
}

struct trim {
	size_t left, room;
};

/* Those that stay are the latest to have come, and those with a habit. */
static bool task_timeline_stays(void *item, void *context)
{
	const struct task_timeline *task = item;
	struct trim *trim = context;

	if (trim->left-- <= MAX_TASKS / 8 || task->pins)
		return true;
	return (task->valued || task->irq_thread || task->polled ||
		task->rest.nr_jobs >= REST_JOBS) && trim->room && trim->room--;
}

void task_timelines_trim(struct task_timelines *tasks)
{
	if (dict_count(&tasks->all) < MAX_TASKS)
		return;
	tasks->last = NULL;
	dict_filter(&tasks->all, task_timeline_stays, &(struct trim){ dict_count(&tasks->all), MAX_TASKS / 3 });
}

static void interval_mark_names(const struct interval *interval, struct names *names)
{
	names_mark(names, interval->label);
	names_mark(names, interval->edge.disk);
}

void task_timelines_mark_names(const struct task_timelines *tasks, struct names *names)
{
	const struct task_timeline *task;

	dict_for_each(task, &tasks->all) {
		names_mark(names, task->actor.comm);
		names_mark(names, task->file);
		names_mark(names, task->disk);
		interval_mark_names(&task->now, names);
	}
	for (size_t i = 0; i < min_u64(tasks->nr_intervals + 1ULL, TASK_INTERVALS); i++)
		interval_mark_names(&tasks->ring[i], names);
}

struct interval *interval_before(const struct task_timelines *tasks, const struct interval *interval)
{
	struct interval *before = &tasks->ring[interval->prev % TASK_INTERVALS];

	/* The numbers wrap, long after the times have shown it. */
	return interval->prev && tasks->nr_intervals - interval->prev < TASK_INTERVALS &&
	       before->start_ns < interval->start_ns ? before : NULL;
}

const struct interval *interval_after(const struct task_timelines *tasks,
				      const struct task_timeline *task,
				      const struct interval *interval)
{
	if (interval == &task->now)
		return NULL;
	return interval->next ? &tasks->ring[interval->next % TASK_INTERVALS] : &task->now;
}

struct interval *task_timeline_split(struct task_timelines *tasks, struct task_timeline *task,
				     uint64_t now_ns)
{
	struct interval *now = &task->now, *before = interval_before(tasks, now);

	if (now_ns <= now->start_ns) {
		now->prio = task->actor.prio;
		return now;
	}
	tasks->nr_intervals += 1 + (tasks->nr_intervals == UINT32_MAX);
	if (before)
		before->next = tasks->nr_intervals;
	tasks->ring[tasks->nr_intervals % TASK_INTERVALS] = *now;
	now->prev = tasks->nr_intervals;
	now->start_ns = now_ns;
	now->prio = task->actor.prio;
	now->edge = (struct edge){};
	now->roused = false;
	now->dequeued = false;
	return now;
}

struct interval *task_timeline_enter(struct task_timelines *tasks, struct task_timeline *task,
				     enum interval_state state, uint64_t now_ns)
{
	struct interval *now = task_timeline_split(tasks, task, now_ns);

	now->state = state;
	now->label = NULL;
	now->site = 0;
	now->holder = 0;
	now->lock_id = 0;
	now->lock = APMU_LOCK_NONE;
	now->lost = false;
	now->vague = false;
	now->working = task->thread_depth;
	return now;
}
