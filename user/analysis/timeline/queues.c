// SPDX-License-Identifier: GPL-2.0
/* The edges that wake nobody: from the raise of a softirq, or the queueing of a work item. */
#include "analysis/timeline/timelines.h"
#include "base/hash.h"

#define QUEUED_WAYS		8
#define TIMER_SOFTIRQS		(1U << 1 | 1U << 8)
#define TASKLET_SOFTIRQS	(1U << 0 | 1U << 6)

void timelines_add_raise(struct timelines *timelines, const struct event *event)
{
	struct timelines_cpu *cpu = timelines_cpu(timelines, event->cpu);
	uint32_t vector = event->irq.number % TIMELINES_VECTORS;
	bool again = timelines->model->cpus[event->cpu].spans.softirq.number == vector;
	struct edge *raised = &cpu->raised[vector];

	if (timelines->looks && TIMER_SOFTIRQS >> vector & 1)
		cpu->pending_ns = event->time_ns;
	if (raised->kind)
		return;
	*raised = timelines_context(timelines, event);
	/* A tasklet that has done nothing yet goes on; any other round is a new start. */
	if (raised->kind == EDGE_SOFTIRQ && (cpu->served || (again && !(TASKLET_SOFTIRQS >> vector & 1))))
		*raised = (struct edge){ .since_ns = event->time_ns, .irq = INCIDENT_NO_IRQ };
	raised->kind = EDGE_SOFTIRQ;
}

void timelines_add_softirq(struct timelines *timelines, const struct event *event)
{
	struct timelines_cpu *cpu = timelines_cpu(timelines, event->cpu);
	uint32_t vector = event->irq.number % TIMELINES_VECTORS;

	cpu->serving[vector] = cpu->raised[vector];
	cpu->raised[vector].kind = EDGE_NONE;
	cpu->served = false;
	if (!cpu->serving[vector].kind)
		cpu->serving[vector] = (struct edge){
			.since_ns = event->time_ns, .irq = INCIDENT_NO_IRQ,
			.kind = TIMER_SOFTIRQS >> vector & 1 ? EDGE_TIMER : EDGE_SOFTIRQ,
		};
}

/* The slot of @work; or else of those near it a free one, or the oldest. */
static struct queued_work *queued_find(struct timelines *timelines, uint32_t work)
{
	size_t first = hash_mix(0, work) >> 32;
	struct queued_work *spare = NULL;

	for (size_t i = first; i < first + QUEUED_WAYS; i++) {
		struct queued_work *queued = &timelines->queued[i % TIMELINES_QUEUED];

		if (queued->work == work)
			return queued;
		if (!spare || (spare->edge.kind && (!queued->edge.kind || queued->edge.time_ns < spare->edge.time_ns)))
			spare = queued;
	}
	return spare;
}

void timelines_add_work(struct timelines *timelines, const struct event *event)
{
	uint32_t work = event->change.value;
	struct queued_work *queued = queued_find(timelines, work);
	struct callers function;
	struct interval *now;

	if (event->type == EVENT_WORK_QUEUE) {
		queued->work = work;
		queued->edge = timelines_context(timelines, event);
		timelines_cpu(timelines, event->cpu)->served = true;
		return;
	}
	now = timelines_rise(timelines, timelines_task(timelines, event, event->change.task.tid),
			     event->time_ns, event->cpu);
	now->work = NULL;
	if (event->type == EVENT_WORK_END)
		return;
	callers_read(&function, timelines->model, event);
	now->work = blame_function(&function, &timelines->model->names) ?: "";
	if (queued->work != work || !queued->edge.kind)
		return;
	now->edge = queued->edge;
	now->dequeued = true;
	queued->edge.kind = EDGE_NONE;
}
