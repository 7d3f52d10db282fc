// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/sched_stats.h"

#include <string.h>

#include "base/order.h"
#include "model/inferred_switch.h"

void sched_stats_init(struct sched_stats *stats)
{
	*stats = (struct sched_stats){ .rows = DICT(struct sched_row, key) };
}

void sched_stats_free(struct sched_stats *stats)
{
	dict_free(&stats->rows);
}

static struct sched_row *sched_row(struct sched_stats *stats, struct model *model,
				   const struct event *event, int32_t tid)
{
	const struct task *task = model_task(model, event->cpu, tid);
	struct sched_row *row = dict_get(&stats->rows, (int32_t[]){ tid, task->pid });

	row->comm = tid ? task->comm : "(idle)";
	row->prio = task->prio;
	return row;
}

static void sched_woken(struct sched_stats *stats, struct sched_row *row, uint64_t time_ns)
{
	for (size_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		if (stats->cpus[cpu].task == row)
			return;
	if (row->ready_ns)
		return;
	row->ready_ns = time_ns;
	row->woken = true;
}

static void sched_ran(struct sched_row *row, uint64_t time_ns)
{
	row->delayed = row->ready_ns;
	if (!row->delayed)
		return;
	row->last_delay_ns = time_ns - min_u64(row->ready_ns, time_ns);
	row->wakes += row->woken;
	row->delays++;
	row->delay_ns += row->last_delay_ns;
	if (row->last_delay_ns >= row->max_delay_ns) {
		row->max_delay_ns = row->last_delay_ns;
		row->max_delay_at_ns = row->ready_ns;
	}
	row->ready_ns = 0;
}

static void sched_leave(struct sched_stats *stats, struct sched_row *row, struct stay *stay)
{
	stay->task = row;
	stay->run_ns = stay->end_ns - min_u64(stats->cpus[stay->cpu].since_ns, stay->end_ns);
	stay->waited_ns = row->waited_ns;
	stay->delayed = row->delayed;
	stay->delay_ns = row->last_delay_ns;
	row->switches++;
	row->left_ns = stay->end_ns;
}

static void sched_arrive(struct sched_stats *stats, struct sched_row *row, uint32_t cpu,
			 uint64_t time_ns)
{
	row->waited_ns = row->left_ns && row->key.tid ? time_ns - min_u64(row->left_ns, time_ns) :
							0;
	stats->cpus[cpu].task = row;
	stats->cpus[cpu].since_ns = time_ns;
	stats->cpus[cpu].charged_ns = time_ns;
}

static void sched_switch(struct sched_stats *stats, struct model *model, const struct event *event,
			 struct stay *stay)
{
	struct sched_row *prev = sched_row(stats, model, event, event->sched.prev.tid);
	struct sched_row *next = sched_row(stats, model, event, event->sched.next.tid);

	if (!stats->cpus[event->cpu].since_ns)
		stats->cpus[event->cpu].since_ns = model->start_ns;
	stay->state = event_state_letter(event->sched.state);
	sched_leave(stats, prev, stay);
	prev->run_ns += stay->run_ns;
	if (prev->key.tid && event->sched.state == APMU_STATE_RUNNABLE) {
		prev->preempted++;
		prev->ready_ns = event->time_ns;
		prev->woken = false;
	}
	sched_ran(next, event->time_ns);
	sched_arrive(stats, next, event->cpu, event->time_ns);
}

/* The scheduler's own account has the stays that went unseen. What it adds, idle loses. */
static void sched_charge(struct sched_stats *stats, struct sched_row *next,
			 const struct event *event, uint64_t end_ns)
{
	const struct event_running *running = &event->running;
	__auto_type cpu = &stats->cpus[event->cpu];
	uint64_t placed_ns = end_ns - min_u64(cpu->charged_ns, end_ns);

	next->run_ns += running->unseen_ns;
	stats->from_idle_ns += running->unseen_ns;
	cpu->charged_ns = max_u64(cpu->charged_ns, end_ns);
	if (!cpu->task)
		return;
	if (running->prev_timed) {
		cpu->task->run_ns += running->prev_ran_ns;
		stats->from_idle_ns += running->prev_ran_ns - placed_ns;
	} else {
		cpu->task->run_ns += placed_ns;
		cpu->task->error_ns += cpu->task->key.tid ? running->error_ns : 0;
	}
}

static bool sched_running(struct sched_stats *stats, struct model *model, const struct event *event,
			  struct stay *stay)
{
	struct sched_row *next = sched_row(stats, model, event, event->running.task.tid);
	struct sched_row *prev = stats->cpus[event->cpu].task;
	bool slept = next->sleeps != event->running.sleeps;

	next->sleeps = event->running.sleeps;
	next->switches += event->running.missed;
	stay->error_ns = event->running.error_ns;
	stay->end_ns -= event->running.ago_ns;
	sched_charge(stats, next, event, stay->end_ns);
	if (prev == next)
		return false;
	stay->state = '?';
	if (prev)
		sched_leave(stats, prev, stay);
	next->delayed = false;
	if (next->key.tid && next->left_ns && !slept) {
		next->ready_ns = next->left_ns;
		next->woken = false;
		sched_ran(next, stay->end_ns);
	}
	sched_arrive(stats, next, event->cpu, stats->cpus[event->cpu].since_ns ? stay->end_ns :
										 model->start_ns);
	return prev;
}

static void sched_forget(struct sched_stats *stats, const struct event *event)
{
	struct sched_row *row;

	dict_for_each(row, &stats->rows) {
		row->ready_ns = 0;
		row->sleeps = UINT32_MAX;
	}
	for (uint32_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++) {
		if (event->type == EVENT_LOST && cpu != event->cpu)
			continue;
		stats->cpus[cpu].task = NULL;
		stats->cpus[cpu].since_ns = event->time_ns;
	}
}

bool sched_stats_add(struct sched_stats *stats, struct model *model, const struct event *event,
		     struct stay *stay)
{
	bool inferred = model->setup.config.switch_source == APMU_SOURCE_INFERRED;
	struct sched_row *row;

	*stay = (struct stay){ .cpu = event->cpu, .end_ns = event->time_ns };
	switch (event->type) {
	case EVENT_SWITCH:
		sched_switch(stats, model, event, stay);
		return true;
	case EVENT_RUNNING:
		return sched_running(stats, model, event, stay);
	case EVENT_WAKE:
		sched_woken(stats, sched_row(stats, model, event, event->wake.task.tid),
			    event->time_ns);
		break;
	case EVENT_TIMER_DUE:
		if (!inferred)
			sched_woken(stats,
				    sched_row(stats, model, event, event->timer_due.task.tid),
				    event->time_ns);
		break;
	case EVENT_THREAD_WAKE:
		row = sched_row(stats, model, event, event->thread.task.tid);
		sched_woken(stats, row, event->time_ns);
		break;
	case EVENT_THREAD_START:
		if (inferred)
			sched_ran(sched_row(stats, model, event, event->thread.task.tid),
				  event->time_ns);
		break;
	case EVENT_LOST:
	case EVENT_GAP:
		sched_forget(stats, event);
		break;
	default:
		break;
	}
	return false;
}

static int sched_compare_run(const void *left, const void *right)
{
	const struct sched_row *a = left, *b = right;

	return order_u64(b->run_ns, a->run_ns) ?: a->key.tid - b->key.tid;
}

static int sched_compare_delay(const void *left, const void *right)
{
	const struct sched_row *a = left, *b = right;

	return order_u64(b->max_delay_ns, a->max_delay_ns) ?: sched_compare_run(a, b);
}

/* A task may have run before its first sighting and after its last. Idle has all their errors. */
static void sched_finish_inferred(struct sched_stats *stats, const struct model *model)
{
	struct sched_row *row, *idle = dict_find(&stats->rows, (int32_t[]){ 0, 0 });

	dict_for_each(row, &stats->rows) {
		if (row == idle)
			continue;
		row->error_ns += 2 * inferred_switch_blind_ns(&model->setup);
		if (idle)
			idle->error_ns += row->error_ns;
	}
	if (idle)
		idle->run_ns = stats->from_idle_ns < (int64_t)idle->run_ns ?
			       idle->run_ns - stats->from_idle_ns : 0;
}

void sched_stats_finish(struct sched_stats *stats, const struct model *model, bool by_delay)
{
	for (size_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		if (stats->cpus[cpu].task && model->end_ns > stats->cpus[cpu].charged_ns)
			stats->cpus[cpu].task->run_ns += model->end_ns - stats->cpus[cpu].charged_ns;
	if (model->setup.config.switch_source == APMU_SOURCE_INFERRED)
		sched_finish_inferred(stats, model);
	dict_sort(&stats->rows, by_delay ? sched_compare_delay : sched_compare_run);
}
