// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/timeline_marks.h"

#include "base/order.h"
#include "model/resolve.h"

/* A task that has been woken, and has not run yet. */
struct timeline_wake {
	int32_t tid;
	uint32_t cpu;
	uint64_t time_ns;	/* 0 once it has */
};

void timeline_begin(struct timeline *timeline)
{
	timeline->wakes = DICT(struct timeline_wake, tid);
}

static void timeline_mark(const struct timeline *timeline, const struct mark *mark)
{
	if (mark->end_ns >= timeline->from_ns && mark->start_ns <= mark->end_ns &&
	    (!timeline->to_ns || mark->start_ns <= timeline->to_ns))
		timeline->take(timeline->context, mark);
}

/* A mark that ends with @event. */
static void timeline_mark_up_to(const struct timeline *timeline, const struct event *event,
				enum mark_kind kind, uint64_t ns, const char *name, uint64_t number)
{
	timeline_mark(timeline, &(struct mark){
		kind, event->cpu, kind == MARK_IRQ ? event->irq.depth : 0,
		event->time_ns - min_u64(ns, event->time_ns), event->time_ns, name, number
	});
}

static void timeline_leave(struct timeline *timeline, uint32_t index, uint64_t time_ns)
{
	struct timeline_cpu *cpu = &timeline->cpus[index];

	if (cpu->comm && cpu->tid && time_ns > cpu->since_ns)
		timeline_mark(timeline, &(struct mark){
			MARK_TASK, index, 0, cpu->since_ns, time_ns, cpu->comm, cpu->tid
		});
	cpu->comm = NULL;
	cpu->since_ns = max_u64(cpu->since_ns, time_ns);
}

static void timeline_wake(struct timeline *timeline, const struct event *event, int32_t tid,
			  uint64_t ago_ns)
{
	struct timeline_wake *wake;

	for (const struct timeline_cpu *cpu = timeline->cpus; cpu < timeline->cpus + APMU_MAX_CPUS;
	     cpu++)
		if (cpu->comm && cpu->tid == tid)
			return;
	wake = dict_get(&timeline->wakes, &tid);
	if (!wake->time_ns)
		*wake = (struct timeline_wake){
			tid, event->cpu, event->time_ns - min_u64(ago_ns, event->time_ns)
		};
}

/* An inferred switch is put where the model has it, as far as the wake-up allows. */
static void timeline_switch(struct timeline *timeline, const struct event *event,
			    const struct task *next)
{
	struct timeline_wake *wake = dict_find(&timeline->wakes, &next->tid);
	uint64_t woken_ns = wake ? wake->time_ns : 0, window_ns = 0, time_ns;
	uint64_t earliest_ns = max_u64(timeline->cpus[event->cpu].since_ns, woken_ns);

	if (event->type == EVENT_RUNNING && earliest_ns < event->time_ns)
		window_ns = min_u64(event->running.window_ns, event->time_ns - earliest_ns);
	time_ns = event->time_ns - (window_ns ? min_u64(event->running.ago_ns, window_ns) : 0);
	timeline_leave(timeline, event->cpu, time_ns);
	if (window_ns)
		timeline_mark(timeline, &(struct mark){
			MARK_WINDOW, event->cpu, 0,
			time_ns - min_u64(event->running.error_ns,
					  time_ns - (event->time_ns - window_ns)),
			min_u64(time_ns + event->running.error_ns, event->time_ns), next->comm,
			next->tid
		});
	if (!woken_ns)
		return;
	timeline_mark(timeline, &(struct mark){
		MARK_WAKE, event->cpu, 0, woken_ns, time_ns, next->comm, wake->cpu
	});
	wake->time_ns = 0;
}

static void timeline_run(struct timeline *timeline, const struct event *event,
			 const struct task *task)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];

	if (!task_is_known(task))
		return;
	if (cpu->comm && cpu->tid != task->tid)
		timeline_switch(timeline, event, task);
	cpu->tid = task->tid;
	cpu->comm = task->comm;
}

static void timeline_lose(struct timeline *timeline, const struct event *event)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	struct counts counts = {};

	counts_add_lost(&counts, event->lost.events);
	timeline_mark(timeline, &(struct mark){
		MARK_LOSS, event->cpu, 0, cpu->last_ns, event->time_ns, "lost", counts_lost(&counts)
	});
	if (!event->lost.events[APMU_LOSS_SWITCHES])
		return;
	timeline_leave(timeline, event->cpu, cpu->last_ns);
	cpu->since_ns = event->time_ns;
	dict_free(&timeline->wakes);
}

/* The recording has nothing from the last event up to @time_ns. */
static void timeline_skip(struct timeline *timeline, uint64_t time_ns)
{
	for (uint32_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++) {
		timeline_leave(timeline, cpu, timeline->last_ns);
		timeline->cpus[cpu].since_ns = max_u64(timeline->cpus[cpu].since_ns, time_ns);
		timeline->cpus[cpu].last_ns = time_ns;
		if (timeline->model->setup.config.cpus >> cpu & 1 && time_ns > timeline->last_ns)
			timeline_mark(timeline, &(struct mark){
				MARK_LOSS, cpu, 0, timeline->last_ns, time_ns, "not in the file", 0
			});
	}
	timeline->last_ns = time_ns;
	dict_free(&timeline->wakes);
}

static bool timeline_is_excerpt(const struct timeline *timeline)
{
	return facts_number(&timeline->model->facts, "excerpt");
}

static void timeline_start(struct timeline *timeline, uint64_t first_ns)
{
	timeline->last_ns = min_u64(timeline->model->start_ns, first_ns);
	timeline_skip(timeline, timeline_is_excerpt(timeline) ? first_ns : timeline->last_ns);
}

static void timeline_handler(struct timeline *timeline, const struct event *event)
{
	bool has_exits = timeline->model->setup.config.record & APMU_RECORD_IRQ_EXIT;
	const struct event_irq *irq = &event->irq;

	if (event->type == EVENT_SOFTIRQ_EXIT && irq->paired)
		timeline_mark_up_to(timeline, event, MARK_SOFTIRQ, irq->duration_ns,
				    event_softirq_name(irq->number), irq->number);
	else if (event->type == EVENT_IRQ_ENTRY ? !has_exits : irq->paired)
		timeline_mark_up_to(timeline, event, MARK_IRQ, has_exits ? irq->duration_ns : 0,
				    model_irq(timeline->model, irq->number)->name, irq->number);
}

static void timeline_add_payload(struct timeline *timeline, const struct event *event)
{
	switch (event->type) {
	case EVENT_SAMPLE:
		timeline_mark_up_to(timeline, event, MARK_SAMPLE, event->sample.late_ns,
				    resolve_sample(timeline->model, event)->symbol,
				    event->sample.counter);
		break;
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
	case EVENT_SOFTIRQ_EXIT:
		timeline_handler(timeline, event);
		break;
	case EVENT_WAKE:
		timeline_wake(timeline, event, event->wake.task.tid, 0);
		break;
	case EVENT_THREAD_WAKE:
		timeline_wake(timeline, event, event->thread.task.tid, 0);
		break;
	case EVENT_TIMER_DUE:
		timeline_wake(timeline, event, event->timer_due.task.tid, event->timer_due.late_ns);
		break;
	case EVENT_LOST:
		timeline_lose(timeline, event);
		break;
	case EVENT_GAP:
		timeline_skip(timeline, event->time_ns);
		break;
	default:
		break;
	}
}

void timeline_add(struct timeline *timeline, const struct event *event)
{
	if (!timeline->last_ns)
		timeline_start(timeline, event->time_ns);
	if (timeline->model->setup.config.record & APMU_RECORD_SWITCH) {
		timeline_run(timeline, event, event->task);
		timeline_run(timeline, event, timeline->model->cpus[event->cpu].task);
	}
	timeline_add_payload(timeline, event);
	timeline->cpus[event->cpu].last_ns = event->time_ns;
	timeline->last_ns = event->time_ns;
}

void timeline_end(struct timeline *timeline)
{
	uint64_t end_ns = max_u64(timeline->model->end_ns, timeline->last_ns);

	if (!timeline_is_excerpt(timeline))
		timeline->last_ns = end_ns;
	timeline_skip(timeline, end_ns);
}
