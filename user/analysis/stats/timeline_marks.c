// SPDX-License-Identifier: GPL-2.0
#include "analysis/stats/timeline_marks.h"

#include "analysis/stats/timeline_waits.h"
#include "base/order.h"
#include "model/resolve.h"

/* A timer's handler that takes over this share of the probe's period has done more than probe. */
#define PROBE_SHARE 4

void timeline_begin(struct timeline *timeline)
{
	timeline_waits_begin(timeline);
}

/* A mark that ends with @event. */
static struct mark mark_up_to(const struct event *event, enum mark_kind kind, uint64_t ns,
			      const char *name, uint64_t number)
{
	return (struct mark){
		kind, event->cpu, kind == MARK_IRQ ? event->irq.depth : 0,
		event->time_ns - min_u64(ns, event->time_ns), event->time_ns, name, .number = number
	};
}

static void timeline_leave(struct timeline *timeline, uint32_t index, uint64_t time_ns)
{
	struct timeline_cpu *cpu = &timeline->cpus[index];

	if (cpu->comm && cpu->tid && time_ns > cpu->since_ns)
		timeline_mark(timeline, &(struct mark){
			MARK_TASK, index, 0, cpu->since_ns, time_ns, cpu->comm, cpu->tid,
			.inferred = timeline_is_inferred(timeline->model)
		});
	cpu->comm = NULL;
	cpu->since_ns = max_u64(cpu->since_ns, time_ns);
}

/* An inferred switch is put where the model has it, as far as the wake-up allows. */
static void timeline_switch(struct timeline *timeline, const struct event *event,
			    const struct task *next)
{
	const struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	uint64_t earliest_ns = max_u64(cpu->since_ns, timeline_woken_ns(timeline, next->tid));
	uint64_t window_ns = 0, time_ns;

	if (event->type == EVENT_RUNNING && earliest_ns < event->time_ns)
		window_ns = min_u64(event->running.window_ns, event->time_ns - earliest_ns);
	time_ns = event->time_ns - (window_ns ? min_u64(event->running.ago_ns, window_ns) : 0);
	timeline_waits_leave(timeline, event, cpu->tid, time_ns);
	timeline_leave(timeline, event->cpu, time_ns);
	if (window_ns)
		timeline_mark(timeline, &(struct mark){
			MARK_WINDOW, event->cpu, 0,
			time_ns - min_u64(event->running.error_ns,
					  time_ns - (event->time_ns - window_ns)),
			min_u64(time_ns + event->running.error_ns, event->time_ns), next->comm,
			.number = next->tid
		});
	timeline_waits_arrive(timeline, event, next->tid, time_ns);
}

static void timeline_run(struct timeline *timeline, const struct event *event,
			 const struct task *task)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];

	if (!task_is_known(task))
		return;
	if (cpu->comm && cpu->tid != task->tid)
		timeline_switch(timeline, event, task);
	else if (!cpu->comm)
		timeline_waits_arrive(timeline, event, task->tid, cpu->since_ns);
	cpu->tid = task->tid;
	cpu->comm = task->comm;
}

static void timeline_lose(struct timeline *timeline, const struct event *event)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	struct counts counts = {};

	counts_add_lost(&counts, event->lost.events);
	timeline_mark(timeline, &(struct mark){
		MARK_LOSS, event->cpu, 0, cpu->last_ns, event->time_ns, "lost",
		.number = counts_lost(&counts)
	});
	cpu->handlers = 0;
	if (!event->lost.events[APMU_LOSS_SWITCHES])
		return;
	timeline_leave(timeline, event->cpu, cpu->last_ns);
	cpu->since_ns = event->time_ns;
	timeline_waits_end(timeline, cpu->last_ns);
}

/* The recording has nothing from the last event up to @time_ns. */
static void timeline_skip(struct timeline *timeline, uint64_t time_ns)
{
	timeline_waits_end(timeline, timeline->last_ns);
	for (uint32_t cpu = 0; cpu < APMU_MAX_CPUS; cpu++) {
		timeline_leave(timeline, cpu, timeline->last_ns);
		timeline->cpus[cpu].since_ns = max_u64(timeline->cpus[cpu].since_ns, time_ns);
		timeline->cpus[cpu].last_ns = time_ns;
		timeline->cpus[cpu].handlers = 0;
		if (timeline->model->setup.config.cpus >> cpu & 1 && time_ns > timeline->last_ns)
			timeline_mark(timeline, &(struct mark){
				MARK_LOSS, cpu, 0, timeline->last_ns, time_ns, .name = "not in the file"
			});
	}
	timeline->last_ns = time_ns;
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

/* The probe shares the timer's IRQ, so one that was short and woke nothing is taken for its. */
static bool timeline_is_probe(const struct timeline *timeline, const struct event *event)
{
	const struct setup *setup = &timeline->model->setup;
	uint32_t flags = model_irq(timeline->model, event->irq.number)->flags;

	if (flags & APMU_IRQ_OURS)
		return true;
	return flags & APMU_IRQ_TIMER && event->irq.paired && !timeline->cpus[event->cpu].woke &&
	       setup->config.probe_source == APMU_SOURCE_TIMER &&
	       event->irq.duration_ns < setup_probe_ns(setup) / PROBE_SHARE;
}

static void timeline_irq(struct timeline *timeline, const struct event *event, uint64_t ns)
{
	uint32_t number = event->irq.number;
	struct mark mark = mark_up_to(event, MARK_IRQ, ns, model_irq(timeline->model, number)->name,
				      number);

	mark.probe = timeline_is_probe(timeline, event);
	timeline_mark(timeline, &mark);
}

static void timeline_enter(struct timeline *timeline, const struct event *event)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];

	if (event->type == EVENT_IRQ_ENTRY &&
	    !(timeline->model->setup.config.record & APMU_RECORD_IRQ_EXIT))
		return timeline_irq(timeline, event, 0);
	cpu->handlers++;
	cpu->irq = event->type == EVENT_IRQ_ENTRY ? event->irq.number : 0;
	cpu->thread = 0;
	cpu->woke = false;
}

static void timeline_exit(struct timeline *timeline, const struct event *event)
{
	struct timeline_cpu *cpu = &timeline->cpus[event->cpu];
	const struct event_irq *irq = &event->irq;
	struct mark mark;

	cpu->handlers -= !!cpu->handlers;
	cpu->irq = 0;
	if (!irq->paired)
		return;
	if (event->type == EVENT_IRQ_EXIT)
		return timeline_irq(timeline, event, irq->duration_ns);
	mark = mark_up_to(event, MARK_SOFTIRQ, irq->duration_ns, event_softirq_name(irq->number),
			  irq->number);
	timeline_mark(timeline, &mark);
}

static void timeline_sample(struct timeline *timeline, const struct event *event)
{
	struct mark mark = mark_up_to(event, MARK_SAMPLE, event->sample.late_ns,
				      resolve_sample(timeline->model, event)->symbol,
				      event->sample.counter);

	mark.inferred = event->sample.late_kind != LATE_EXACT;
	timeline_mark(timeline, &mark);
}

static void timeline_add_payload(struct timeline *timeline, const struct event *event)
{
	switch (event->type) {
	case EVENT_SAMPLE:
		timeline_sample(timeline, event);
		break;
	case EVENT_IRQ_ENTRY:
	case EVENT_SOFTIRQ_ENTRY:
		timeline_enter(timeline, event);
		break;
	case EVENT_IRQ_EXIT:
	case EVENT_SOFTIRQ_EXIT:
		timeline_exit(timeline, event);
		break;
	case EVENT_WAKE:
	case EVENT_THREAD_WAKE:
	case EVENT_TIMER_DUE:
	case EVENT_SOFTIRQ_RAISE:
		timeline->cpus[event->cpu].woke = true;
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

bool timeline_sees_tasks(const struct model *model)
{
	const struct apmu_config *config = &model->setup.config;
	const uint64_t looks = APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT | APMU_RECORD_SIGHTINGS;

	return config->record & APMU_RECORD_SWITCH &&
	       (!timeline_is_inferred(model) || config->record & looks || config->nr_counters ||
		config->probe_ns);
}

void timeline_add(struct timeline *timeline, const struct event *event)
{
	if (!timeline->last_ns)
		timeline_start(timeline, event->time_ns);
	if (timeline_sees_tasks(timeline->model)) {
		timeline_run(timeline, event, event->task);
		timeline_run(timeline, event, timeline->model->cpus[event->cpu].task);
	}
	timeline_waits_add(timeline, event);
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
