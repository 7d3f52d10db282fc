// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"
#include "model/debuginfo.h"
#include "model/inferred_switch.h"

#define MODEL_SWEEP_NS		(60 * NS_PER_S)
#define MODEL_SHED_NAMINGS	512
#define MODEL_MAX_INCIDENTS	4096

struct model *model_new(void)
{
	struct model *model = mem_zalloc(sizeof(*model));

	facts_init(&model->facts, &model->names);
	code_init(&model->code, &model->names);
	tasks_init(&model->tasks, &model->names);
	setup_load(&model->setup, &model->facts);
	model->irqs = DICT(struct irq, number);
	for (int cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		model->cpus[cpu].task = &model->tasks.unknown;
	return model;
}

void model_free(struct model *model)
{
	array_for_each(incident, &model->incidents)
		buffer_free(&incident->notes);
	array_free(&model->incidents);
	debuginfo_free(model->debuginfo);
	free(model->resolve_cache);
	dict_free(&model->irqs);
	tasks_free(&model->tasks);
	code_free(&model->code);
	facts_free(&model->facts);
	names_free(&model->names);
	free(model);
}

struct task *model_task(struct model *model, uint32_t cpu, int32_t tid)
{
	if (cpu < APMU_MAX_CPUS && model->cpus[cpu].task->tid == tid)
		return model->cpus[cpu].task;
	return tasks_get(&model->tasks, cpu, tid);
}

const struct irq *model_irq(struct model *model, uint32_t number)
{
	struct irq *irq = model->last_irq;
	char name[24];

	if (!irq || irq->number != number)
		irq = dict_get(&model->irqs, &number);
	model->last_irq = irq;
	if (!irq->name) {
		snprintf(name, sizeof(name), "irq %u", number);
		irq->name = names_intern(&model->names, name);
		irq->chip = names_intern(&model->names, "");
	}
	return irq;
}

const char *model_counter_name(const struct model *model, uint32_t counter)
{
	if (counter == APMU_SAMPLE_PROBE)
		return "probe";
	if (counter == APMU_SAMPLE_HELD_IRQ)
		return "held-irq";
	return counter < APMU_MAX_COUNTERS ? model->setup.counter_names[counter] : "unknown";
}

const char *model_point_name(const struct model *model, uint32_t point)
{
	return point < model->setup.nr_points ? model->setup.point_names[point] : "unknown";
}

static void irq_set_handler(struct irq *irq, struct model *model, const char *text)
{
	char function[64], module[64], end = 0;
	int found = sscanf(text, "%63s [%63[^]]%c", function, module, &end);

	irq->handler = found > 0 ? names_intern(&model->names, function) : NULL;
	irq->module = end ? names_intern(&model->names, module) : NULL;
}

static void model_note_irq(struct model *model, const struct note_irq *note)
{
	uint32_t number = (uint16_t)note->number, thread = note->thread;
	struct irq *irq = dict_get(&model->irqs, &number);

	irq->flags = note->flags;
	irq->name = note->name && *note->name ? names_intern(&model->names, note->name) : NULL;
	model_irq(model, number);
	irq->chip = names_intern(&model->names, note->chip ?: "");
	irq_set_handler(irq, model, note->handler ?: "");
	irq->hwirq = note->hwirq;
	irq->affinity = note->affinity;
	irq->thread = (struct event_task){ APMU_TASK_TID(thread), APMU_TASK_PRIO(thread) };
}

/* It repeats a TASK record, and is news only if that record's chunk was damaged. */
static void model_note_task(struct model *model, const struct note_task *note)
{
	struct task *task = tasks_get(&model->tasks, note->cpu % APMU_MAX_CPUS,
				      APMU_TASK_TID(note->tid));

	if (!task->named || note->time_ns > task->named_ns)
		tasks_name(&model->tasks, task, APMU_TASK_TID(note->pid), note->flags, note->comm,
			   note->time_ns);
}

static void model_note_incident(struct model *model, const struct note *note)
{
	struct model_incident *last;

	if (note->type == NOTE_INCIDENT && model->incidents.count < MODEL_MAX_INCIDENTS) {
		last = array_push(&model->incidents);
		last->start_ns = note->incident.start_ns;
		last->told_ns = note->incident.told_ns;
		note_encode(&last->notes, note);
	} else if (note->type == NOTE_INCIDENT_PART && model->incidents.count) {
		last = &model->incidents.items[model->incidents.count - 1];
		if (last->start_ns == note->part.start_ns)
			note_encode(&last->notes, note);
	}
}

void model_note(struct model *model, const struct note *note)
{
	switch (note->type) {
	case NOTE_FACT:
		facts_set(&model->facts, note->fact.key, note->fact.value);
		break;
	case NOTE_IRQ:
		model_note_irq(model, &note->irq);
		break;
	case NOTE_TASK:
		model_note_task(model, &note->task);
		break;
	case NOTE_END:
		model->complete = true;
		model->end = note->end;
		model->end_ns = note->end.time_ns;
		break;
	case NOTE_INCIDENT:
	case NOTE_INCIDENT_PART:
		model_note_incident(model, note);
		break;
	default:
		code_note(&model->code, note);
	}
}

static void model_take_note(void *model, const struct note *note)
{
	model_note(model, note);
}

struct note_sink model_sink(struct model *model)
{
	return (struct note_sink){ model_take_note, model };
}

static void model_sweep(struct model *model)
{
	for (int cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		model->cpus[cpu].task->seen = true;
	tasks_sweep(&model->tasks);
	code_sweep(&model->code, model->swept_ns);
}

void model_shed_tasks(struct model *model, void (*mark)(void *context), void *context)
{
	if (model->tasks.namings < MODEL_SHED_NAMINGS)
		return;
	for (int cpu = 0; cpu < APMU_MAX_CPUS; cpu++)
		model->cpus[cpu].task->spared = true;
	tasks_shed(&model->tasks);
	mark(context);
	names_sweep(&model->names);
}

void model_begin_round(struct model *model, uint64_t end_ns)
{
	if (model->facts.changed) {
		setup_load(&model->setup, &model->facts);
		model->setup.look_ns = lateness_look_ns(&model->setup);
		model->start_ns = facts_number(&model->facts, "time.start_ns") ?: model->start_ns;
		/* Earlier files of the rotation hold some of each task's switches. */
		if (facts_number(&model->facts, "part"))
			memset(model->tasks.forgotten, 0xff, sizeof(model->tasks.forgotten));
		model->facts.changed = false;
	}
	model->end_ns = max_u64(model->end_ns, end_ns);
	if (!model->swept_ns)
		model->swept_ns = model->end_ns;
	if (model->end_ns - model->swept_ns < MODEL_SWEEP_NS || model->keep_all)
		return;
	model_sweep(model);
	model->swept_ns = model->end_ns;
}

static struct task *model_sight(struct model *model, const struct event *event,
				struct event_task mention)
{
	struct task *task = model_task(model, event->cpu, mention.tid);

	task->prio = mention.prio;
	return task;
}

static bool task_may_idle(const struct task *task)
{
	return task_is_idle(task) || !task_is_known(task);
}

static void model_run(struct model *model, const struct event *event, struct event_task mention)
{
	struct model_cpu *cpu = &model->cpus[event->cpu];

	if (task_may_idle(cpu->task))
		lateness_break(&cpu->lateness, event->time_ns);
	cpu->task->seen = true;
	cpu->task = model_sight(model, event, mention);
}

static void model_apply_sample(struct model *model, struct event *event)
{
	struct model_cpu *cpu = &model->cpus[event->cpu];

	model_run(model, event, event->sample.task);
	if (task_is_idle(cpu->task) || (event->sample.flags & APMU_SAMPLE_THROTTLED))
		lateness_break(&cpu->lateness, event->time_ns);
	lateness_apply(&cpu->lateness, &model->setup, event);
	counts_add_sample(&model->counts, event->sample.flags);
}

static void model_apply_running(struct model *model, struct event *event)
{
	struct model_cpu *cpu = &model->cpus[event->cpu];
	struct event_running *running = &event->running;

	running->prev = cpu->task;
	model_run(model, event, running->task);
	running->changed = running->prev != cpu->task && task_is_known(running->prev);
	inferred_switch_apply(running, cpu->task, &model->setup, &cpu->arrived_ns, event->time_ns);
	if (running->missed)
		lateness_break(&cpu->lateness, event->time_ns);
	model->counts.switches += running->changed;
	model->counts.switches_missed += running->missed;
}

static void model_apply_lost(struct model *model, const struct event *event)
{
	struct model_cpu *cpu = &model->cpus[event->cpu];
	const uint32_t *lost = event->lost.events;

	counts_add_lost(&model->counts, lost);
	lateness_break(&cpu->lateness, event->time_ns);
	if (lost[APMU_LOSS_IRQS] || lost[APMU_LOSS_OTHER])
		spans_drop(&cpu->spans);
	if (lost[APMU_LOSS_SWITCHES])
		cpu->task = &model->tasks.unknown;
}

static void model_apply_gap(struct model *model, const struct event *event)
{
	struct task *task;

	for (int i = 0; i < APMU_MAX_CPUS; i++) {
		spans_drop(&model->cpus[i].spans);
		lateness_break(&model->cpus[i].lateness, event->time_ns);
		model->cpus[i].task = &model->tasks.unknown;
	}
	dict_for_each(task, &model->tasks.all)
		task->counted = false;
}

static void model_apply_handler(struct model *model, struct event *event)
{
	struct spans *spans = &model->cpus[event->cpu].spans;

	if (event->type == EVENT_IRQ_ENTRY) {
		model->counts.irq_entries++;
		if (model->setup.config.record & APMU_RECORD_IRQ_EXIT)
			spans_enter_irq(spans, event);
	} else if (event->type == EVENT_IRQ_EXIT) {
		model->counts.irq_exits++;
		spans_exit_irq(spans, event);
	} else if (event->type == EVENT_SOFTIRQ_ENTRY) {
		spans_enter_softirq(spans, event);
	} else {
		spans_exit_softirq(spans, event);
	}
}

static void model_apply_mentions(struct model *model, const struct event *event)
{
	struct event_task replay[EVENT_MAX_TASKS];
	size_t count = event_tasks(event, replay);

	for (size_t i = 0; i < count; i++)
		model_task(model, event->cpu, replay[i].tid);
}

static void model_apply_type(struct model *model, struct event *event)
{
	switch (event->type) {
	case EVENT_SAMPLE:
		model_apply_sample(model, event);
		break;
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		model_apply_handler(model, event);
		break;
	case EVENT_SWITCH:
		model_run(model, event, event->sched.prev);
		model->counts.switches++;
		spans_switch(&model->cpus[event->cpu].spans, event->sched.prev.tid, event->sched.next.tid);
		break;
	case EVENT_RUNNING:
		model_apply_running(model, event);
		break;
	case EVENT_TASK:
		tasks_name(&model->tasks, model_task(model, event->cpu, event->named.tid),
			   event->named.pid, event->named.flags, event->named.comm, event->time_ns);
		tasks_note_slot(&model->tasks, event->ring, event->named.tid);
		break;
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		model_run(model, event, event->thread.task);
		break;
	case EVENT_WAKE:
		model_run(model, event, event->wake.waker);
		model_sight(model, event, event->wake.task);
		break;
	case EVENT_TASK_STATE:
		model_sight(model, event, event->task_state.task);
		break;
	case EVENT_JOBS:
		model->cpus[event->cpu].task->switches += event->jobs.count;
		model_sight(model, event, event->jobs.task)->switches += event->jobs.count;
		break;
	case EVENT_LONG_WAIT:
		model_run(model, event, event->long_wait.running);
		model_sight(model, event, event->long_wait.task);
		break;
	case EVENT_MISSED_WAIT:
		model_sight(model, event, event->long_wait.task);
		break;
	case EVENT_CONTEXT:
		model_run(model, event, event->context.task);
		break;
	case EVENT_HIT:
		model->counts.hits++;
		break;
	case EVENT_LOST:
		model_apply_lost(model, event);
		break;
	case EVENT_GAP:
		model_apply_gap(model, event);
		break;
	default:
		model_apply_mentions(model, event);
	}
}

/* A hook may fire in mid-switch, so its task says nothing of who has the CPU. */
static struct task *model_event_task(struct model *model, const struct event *event)
{
	struct event_task replay[EVENT_MAX_TASKS];

	if (event->type < EVENT_HIT || event->type > EVENT_WAIT_WAKE)
		return model->cpus[event->cpu].task;
	event_tasks(event, replay);
	return model_sight(model, event, replay[event->type == EVENT_WAIT_WAKE]);
}

void model_apply(struct model *model, struct event *event)
{
	if (!model->start_ns)
		model->start_ns = event->time_ns;
	model->now_ns = event->time_ns;
	model_apply_type(model, event);
	event->task = model_event_task(model, event);
	if (event->type == EVENT_SWITCH)
		model_run(model, event, event->sched.next);
}
