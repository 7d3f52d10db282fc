// SPDX-License-Identifier: GPL-2.0
/* From an interrupt that was due to the end of its handler, softirq and thread. */
#include <stdio.h>

#include "analysis/latency/latency_state.h"
#include "base/order.h"

/* The vectors that the tick raises: timer, sched, hrtimer and RCU. */
#define TICK_SOFTIRQS	(1U << 1 | 1U << 7 | 1U << 8 | 1U << 9)

static const struct line *latency_line_at_risk(struct latency *latency, uint32_t cpu,
					       int32_t culprit)
{
	const struct line *line, *best = NULL;

	dict_for_each(line, &latency->lines) {
		if (line->cpu != cpu || (int32_t)line->irq == culprit ||
		    (latency->options.irqs.count ? !line->choices : !line->followed || !line->count))
			continue;
		if (!best || line->threaded > best->threaded ||
		    (line->threaded == best->threaded && line->count > best->count))
			best = line;
	}
	return best;
}

/* No one that we follow was hit by this blackout, but it was only luck. */
void latency_judge_blackout(struct latency *latency, uint32_t number)
{
	struct latency_cpu *cpu = latency_cpu(latency, number);
	uint64_t end_ns = blackout_end(&cpu->blackout);
	uint64_t start_ns = blackout_start(&cpu->blackout, end_ns, cpu->judged_ns);
	static struct incident incident;
	const struct line *line;
	char name[16];

	cpu->judged_ns = end_ns;
	if (end_ns - start_ns < latency->findings.threshold_ns || latency_only_tasks(latency))
		return;
	incident_begin(&incident, number, start_ns);
	blackout_explain(&cpu->blackout, &incident, start_ns, end_ns);
	incident_conclude(&incident, &latency->model->names);
	line = latency_line_at_risk(latency, number, incident.cause == CAUSE_HARDIRQ ?
				    incident_main(&incident)->irq : INCIDENT_NO_IRQ);
	if (!line && latency->options.irqs.count)
		return;
	snprintf(name, sizeof(name), "CPU %u", number);
	incident.victim = line ? line->name : names_intern(&latency->model->names, name);
	incident.irq = line ? (int32_t)line->irq : INCIDENT_NO_IRQ;
	incident.irq_name = line ? line->name : NULL;
	incident.hypothetical = true;
	incident.clock_khz = cpu_clock_khz(&cpu->blackout.clock, NULL);
	incident.assumed_ns = incident.latency_ns;
	latency_report(latency, &incident);
}

/* A response that is open and will be reported takes the blackouts that it meets with it. */
bool latency_absorbs(const struct latency *latency, const struct chase *chase)
{
	if (chase->asleep || chase->phase == PHASE_HANDLER)
		return false;
	return chase->irq_choices || !latency->options.irqs.count;
}

/* Interrupts and their threads */

void chase_set_irq(struct chase *chase, const struct line *line)
{
	chase->incident.irq = line->irq;
	chase->incident.irq_name = line->name;
	chase->irq_choices = line->choices;
}

void latency_irq_entry(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	struct line *line = latency_line(latency, event->irq.number);
	uint64_t entry_ns = cpu->blackout.handler_ns ?: event->time_ns, start_ns;
	struct chase *chase;

	if (!line->followed)
		return;
	/* When the device raised its line cannot be seen: take the earliest that it may be. */
	start_ns = blackout_start(&cpu->blackout, entry_ns, line->entered_ns);
	line->cpu = event->cpu;
	line->count++;
	chase = latency_open_before(latency, PHASE_HANDLER, event, start_ns, NULL);
	if (!chase)
		return;
	chase_set_irq(chase, line);
	chase->incident.assumed_ns = event->time_ns - start_ns;
	if (chase->incident.from_idle && start_ns == entry_ns &&
	    entry_ns > blackout_end(&cpu->blackout) + cpu->blackout.exits.slowest_ns)
		chase->incident.unseen_exit_ns = cpu->blackout.exits.slowest_ns;
	chase->has_counts = event->counts.present;
	chase->counts_cpu = event->cpu;
	chase->cycles = event->counts.cycles;
	chase->instructions = event->counts.instructions;
	if (line->choices || !latency->options.irqs.count)
		cpu->judged_ns = max_u64(cpu->judged_ns, entry_ns);
}

void latency_irq_exit(struct latency *latency, const struct event *event)
{
	struct line *line = latency_line(latency, event->irq.number);
	struct chase *chase = latency_handler_chase(latency, event->cpu, event->irq.number);

	line->entered_ns = event->time_ns;
	if (line->timer && event->irq.paired)
		latency_cpu(latency, event->cpu)->expired_ns = event->time_ns - event->irq.duration_ns;
	if (chase && chase->incident.thread.comm)
		chase_enter(chase, PHASE_THREAD_WAIT);
	else if (chase)
		latency_work_done(latency, chase, event);
	if (chase && line->choices)
		latency_cpu(latency, event->cpu)->judged_ns = event->time_ns;
	if (event->irq.depth)
		return;
	for_each_chase(chase, latency)
		if (chase->unconfirmed && chase->cpu == event->cpu)
			latency_drop(latency, chase);
}

struct actor latency_actor(struct latency *latency, const struct event *event,
			   const struct event_task *task)
{
	return (struct actor){
		task->tid, task->prio, model_task(latency->model, event->cpu, task->tid)->comm
	};
}

void latency_thread_wake(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_handler_chase(latency, event->cpu, event->thread.irq);

	if (!chase)
		return;
	/* An earlier interrupt is still waiting for the thread, and has waited longer. */
	if (latency_thread_chase(latency, event->thread.task.tid))
		latency_drop(latency, chase);
	else
		chase->incident.thread = latency_actor(latency, event, &event->thread.task);
}

/* A thread can start with no wake seen: on another CPU, or for an IRQ that came as it worked. */
static struct chase *latency_thread_unannounced(struct latency *latency, const struct event *event,
						const struct line *line)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->phase == PHASE_HANDLER && chase->incident.irq == (int32_t)line->irq) {
			chase->lingering = false;
			return chase;
		}
	}
	chase = latency_open(latency, PHASE_THREAD_WAIT, event->cpu, event->time_ns);
	if (chase)
		chase_set_irq(chase, line);
	return chase;
}

void latency_thread_start(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);
	struct line *line = latency_line(latency, event->thread.irq);

	chase = chase ?: latency_thread_unannounced(latency, event, line);
	if (!chase)
		return;
	if (chase->thread_depth++) {
		/* Behind an expander, the device's IRQ runs inside the expander's thread. */
		if (line->choices || !chase->irq_choices)
			chase_set_irq(chase, line);
		return;
	}
	chase->incident.thread = latency_actor(latency, event, &event->thread.task);
	latency_catch_up(latency, chase, event->time_ns);
	chase_enter(chase, PHASE_THREAD_RUN);
	chase->cpu = event->cpu;
	if (event->kernel_stack.nr_frames)
		chase_blocker(chase, latency->model, event);
}

void latency_thread_end(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);

	if (chase && chase->thread_depth && !--chase->thread_depth)
		latency_work_done(latency, chase, event);
}

void latency_softirq(struct latency *latency, const struct event *event)
{
	bool entry = event->type == EVENT_SOFTIRQ_ENTRY;
	struct chase *chase;

	if (event->irq.number >= 32 || TICK_SOFTIRQS & 1U << event->irq.number)
		return;
	for_each_chase(chase, latency) {
		if (chase->cpu != event->cpu || chase->phase > PHASE_SOFTIRQ)
			continue;
		if (entry && chase->lingering) {
			chase->lingering = false;
			chase_enter(chase, PHASE_SOFTIRQ);
		} else if (!entry && !chase->lingering && chase->phase == PHASE_SOFTIRQ) {
			latency_work_done(latency, chase, event);
		}
	}
}
