// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency.h"

#include <stdio.h>
#include <string.h>

#include "analysis/blackout.h"
#include "analysis/chase.h"
#include "analysis/choice.h"
#include "base/mem.h"
#include "base/order.h"

#define MAX_CHASES	64
#define MAX_POLLED	1024

/* How long after an IRQ's work a softirq or a wake-up still counts as its doing. */
#define LINGER_NS	50000

/* The vectors that the tick raises: timer, sched, hrtimer and RCU. */
#define TICK_SOFTIRQS	(1U << 1 | 1U << 7 | 1U << 8 | 1U << 9)

struct line {
	uint32_t irq;
	const char *name;	/* as of which the next two hold */
	bool followed, selected;
	bool threaded;
	uint32_t cpu;
	uint64_t count, entered_ns;
};

/* A watched task, as the module last saw it. */
struct polled {
	int32_t tid;
	uint32_t switches, sleeps;
	bool known, asleep;
};

struct latency_cpu {
	struct activity activity;
	struct blackout blackout;
	uint64_t judged_ns;	/* blackouts up to here have been dealt with */
};

struct latency {
	struct model *model;
	struct latency_options options;
	struct findings findings;
	bool exact_switches;
	bool found_irq, found_task;
	struct dict lines, polled;
	struct chase *chases[MAX_CHASES];	/* the first @nr_open, then spares */
	size_t nr_open;
	struct latency_cpu *cpus[APMU_MAX_CPUS];
};

/* Backwards, so that the body may close the chase. */
#define for_each_chase(chase, latency)							\
	for (size_t chase##_i = (latency)->nr_open;					\
	     chase##_i-- && ((chase) = (latency)->chases[chase##_i], true);)

static struct latency_cpu *latency_cpu(struct latency *latency, uint32_t number)
{
	struct latency_cpu **cpu = &latency->cpus[number % APMU_MAX_CPUS];

	if (!*cpu) {
		*cpu = mem_zalloc(sizeof(**cpu));
		(*cpu)->activity.task = actor_of(&latency->model->tasks.unknown);
	}
	return *cpu;
}

static struct line *latency_line(struct latency *latency, uint32_t number)
{
	const struct irq *irq = model_irq(latency->model, number);
	struct line *line = dict_get(&latency->lines, &number);

	if (line->name != irq->name) {
		line->name = irq->name;
		line->selected = latency->options.irq && choice_is_irq(latency->options.irq, irq);
		line->followed = line->selected ||
				 !(irq->flags & (APMU_IRQ_PER_CPU | APMU_IRQ_OURS));
		latency->found_irq |= line->selected;
	}
	line->threaded = irq->flags & APMU_IRQ_THREADED;
	return line;
}

static bool latency_task_is_chosen(struct latency *latency, const struct task *task)
{
	bool chosen = latency->options.task &&
		      choice_is_task(latency->options.task, task->tid, task->pid, task->comm);

	latency->found_task |= chosen;
	return chosen;
}

/* A normal task waits whenever the CPU is busy, and no one has asked for better. */
static bool latency_task_matters(struct latency *latency, const struct task *task)
{
	if (latency->options.task)
		return latency_task_is_chosen(latency, task);
	return !(task->flags & APMU_TASK_KTHREAD) && prio_is_realtime(task->prio);
}

static bool latency_only_tasks(const struct latency *latency)
{
	return latency->options.task && !latency->options.irq;
}

static void latency_report(struct latency *latency, struct incident *incident)
{
	if (findings_add(&latency->findings, incident, &latency->model->names) &&
	    latency->options.on_incident)
		latency->options.on_incident(latency->options.context, incident);
}

/* Chases */

static struct chase *latency_open(struct latency *latency, enum phase phase, uint32_t cpu,
				  uint64_t start_ns)
{
	struct chase **chase = &latency->chases[latency->nr_open];

	if (latency->nr_open == MAX_CHASES) {
		latency->findings.abandoned++;
		return NULL;
	}
	latency->nr_open++;
	if (!*chase)
		*chase = mem_zalloc(sizeof(**chase));
	chase_begin(*chase, phase, cpu, start_ns);
	return *chase;
}

static void latency_drop(struct latency *latency, struct chase *chase)
{
	size_t at = 0;

	while (latency->chases[at] != chase)
		at++;
	latency->chases[at] = latency->chases[--latency->nr_open];
	latency->chases[latency->nr_open] = chase;
}

static void latency_catch_up(struct latency *latency, struct chase *chase, uint64_t now_ns)
{
	if (!chase->lingering)
		chase_advance(chase, &latency_cpu(latency, chase->cpu)->activity, now_ns);
}

static uint64_t incident_own_ns(const struct incident *incident)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++)
		if (incident->parts[i].phase == PHASE_HANDLER ||
		    incident->parts[i].phase == PHASE_SOFTIRQ)
			ns += incident->parts[i].ns;
	return ns;
}

static bool latency_wants(const struct latency *latency, const struct chase *chase)
{
	const struct incident *incident = &chase->incident;

	if (incident->about_task || chase->selected)
		return true;
	if (latency->options.irq || latency->options.task)
		return false;
	/* A slow handler with no thread or task behind it is a culprit, not a victim. */
	return incident->thread.comm || incident->task.comm ||
	       incident->latency_ns < latency->findings.threshold_ns ||
	       2 * incident_own_ns(incident) < incident->latency_ns;
}

static void latency_close(struct latency *latency, struct chase *chase)
{
	struct incident *incident = &chase->incident;

	chase_enter(chase, chase->phase);
	incident->victim = incident->about_task ? incident->task.comm : incident->irq_name;
	if (latency_wants(latency, chase))
		latency_report(latency, incident);
	latency_drop(latency, chase);
}

/* The IRQ's own work is over. */
static void latency_work_done(struct latency *latency, struct chase *chase,
			      const struct event *event)
{
	if (chase->has_counts && event->counts.present && event->cpu == chase->counts_cpu)
		chase->incident.work = (struct work){
			(uint32_t)(event->counts.cycles - chase->cycles),
			(uint32_t)(event->counts.instructions - chase->instructions),
		};
	latency_catch_up(latency, chase, event->time_ns);
	chase_enter(chase, chase->task_waiting ? PHASE_TASK_WAIT : chase->phase);
	chase->lingering = !chase->task_waiting;
	if (chase->task_waiting)
		chase->cpu = chase->task_cpu;
}

static struct chase *latency_thread_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (!chase->lingering && chase->incident.thread.tid == tid &&
		    (chase->phase == PHASE_THREAD_WAIT || chase->phase == PHASE_THREAD_RUN))
			return chase;
	return NULL;
}

static struct chase *latency_task_chase(struct latency *latency, int32_t tid)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (chase->task_waiting && chase->incident.task.tid == tid)
			return chase;
	return NULL;
}

static struct chase *latency_handler_chase(struct latency *latency, uint32_t cpu, uint32_t irq)
{
	struct chase *chase;

	for_each_chase(chase, latency)
		if (!chase->lingering && chase->phase == PHASE_HANDLER && chase->cpu == cpu &&
		    chase->incident.irq == (int32_t)irq)
			return chase;
	return NULL;
}

/* Delay before entry */

/* Opens a chase at @start_ns, and explains it up to now, which is in or at a handler. */
static struct chase *latency_open_before(struct latency *latency, enum phase phase,
					 const struct event *event, uint64_t start_ns)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t entry_ns = cpu->blackout.handler_ns ?: event->time_ns;
	struct chase *chase = latency_open(latency, PHASE_BEFORE_ENTRY, event->cpu, start_ns);
	const struct stretch *nested = &cpu->blackout.nested;

	if (!chase)
		return NULL;
	if (start_ns < entry_ns) {
		blackout_explain(&cpu->blackout, &chase->incident, start_ns, entry_ns);
		chase->at_ns = entry_ns;
	}
	if (nested->irq_name) {
		chase_advance(chase, &cpu->activity, nested->start_ns);
		chase_advance(chase, &(struct activity){
			.in_irq = true, .irq = nested->irq, .irq_name = nested->irq_name
		}, nested->end_ns);
	}
	chase_advance(chase, &cpu->activity, event->time_ns);
	chase_enter(chase, phase);
	chase->incident.from_idle = task_is_idle(event->task);
	return chase;
}

static const struct line *latency_line_at_risk(struct latency *latency, uint32_t cpu,
					       int32_t culprit)
{
	const struct line *line, *best = NULL;

	dict_for_each(line, &latency->lines) {
		if (line->cpu != cpu || (int32_t)line->irq == culprit ||
		    (latency->options.irq ? !line->selected : !line->followed || !line->count))
			continue;
		if (!best || line->threaded > best->threaded ||
		    (line->threaded == best->threaded && line->count > best->count))
			best = line;
	}
	return best;
}

/* No one that we follow was hit by this blackout, but it was only luck. */
static void latency_judge_blackout(struct latency *latency, uint32_t number)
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
	if (!line && latency->options.irq)
		return;
	snprintf(name, sizeof(name), "CPU %u", number);
	incident.victim = line ? line->name : names_intern(&latency->model->names, name);
	incident.irq = line ? (int32_t)line->irq : INCIDENT_NO_IRQ;
	incident.irq_name = line ? line->name : NULL;
	incident.hypothetical = true;
	incident.assumed_ns = incident.latency_ns;
	latency_report(latency, &incident);
}

/* A response that is open and will be reported takes the blackouts that it meets with it. */
static bool latency_absorbs(const struct latency *latency, const struct chase *chase)
{
	if (chase->lingering || chase->asleep || chase->phase == PHASE_HANDLER)
		return false;
	return chase->selected || !latency->options.irq;
}

/* Interrupts and their threads */

static void chase_set_irq(struct chase *chase, const struct line *line)
{
	chase->incident.irq = line->irq;
	chase->incident.irq_name = line->name;
	chase->selected = line->selected;
}

static void latency_irq_entry(struct latency *latency, const struct event *event)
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
	chase = latency_open_before(latency, PHASE_HANDLER, event, start_ns);
	if (!chase)
		return;
	chase_set_irq(chase, line);
	chase->incident.assumed_ns = event->time_ns - start_ns;
	chase->has_counts = event->counts.present;
	chase->counts_cpu = event->cpu;
	chase->cycles = event->counts.cycles;
	chase->instructions = event->counts.instructions;
	if (line->selected || !latency->options.irq)
		cpu->judged_ns = max_u64(cpu->judged_ns, entry_ns);
}

static void latency_irq_exit(struct latency *latency, const struct event *event)
{
	struct line *line = latency_line(latency, event->irq.number);
	struct chase *chase = latency_handler_chase(latency, event->cpu, event->irq.number);

	line->entered_ns = event->time_ns;
	if (chase && chase->incident.thread.comm)
		chase_enter(chase, PHASE_THREAD_WAIT);
	else if (chase)
		latency_work_done(latency, chase, event);
	if (chase && line->selected)
		latency_cpu(latency, event->cpu)->judged_ns = event->time_ns;
	if (event->irq.depth)
		return;
	for_each_chase(chase, latency)
		if (chase->unconfirmed && chase->cpu == event->cpu)
			latency_drop(latency, chase);
}

static struct actor latency_actor(struct latency *latency, const struct event *event,
				  const struct event_task *task)
{
	return (struct actor){
		task->tid, task->prio, model_task(latency->model, event->cpu, task->tid)->comm
	};
}

static void latency_thread_wake(struct latency *latency, const struct event *event)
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

static void latency_thread_start(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);
	struct line *line = latency_line(latency, event->thread.irq);

	chase = chase ?: latency_thread_unannounced(latency, event, line);
	if (!chase)
		return;
	if (chase->thread_depth++) {
		/* Behind an expander, the device's IRQ runs inside the expander's thread. */
		if (line->selected || !chase->selected)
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

static void latency_thread_end(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->thread.task.tid);

	if (chase && chase->thread_depth && !--chase->thread_depth)
		latency_work_done(latency, chase, event);
}

static void latency_softirq(struct latency *latency, const struct event *event)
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

/* Tasks */

/* If the running task had woken one that outranks it, it would not be running. */
static bool latency_would_preempt(const struct latency *latency, const struct event *event)
{
	return latency->model->setup.info.kernel & APMU_KERNEL_PREEMPT &&
	       prio_is_realtime(event->task_state.task.prio) &&
	       event->task_state.task.prio < event->task->prio;
}

/* The response whose work is waking a task right now, if any. */
static struct chase *latency_waker(struct latency *latency, const struct event *event)
{
	const struct activity *now = &latency_cpu(latency, event->cpu)->activity;
	bool polled = event->type == EVENT_TASK_STATE;
	bool by_ipi = polled && now->in_irq &&
		      model_irq(latency->model, now->irq)->flags & APMU_IRQ_IPI;
	struct chase *chase = now->in_irq ? latency_handler_chase(latency, event->cpu, now->irq) :
					    NULL;

	if (chase || (now->in_irq && !polled))
		return chase;
	if (now->in_irq && !by_ipi && !now->in_softirq && latency_would_preempt(latency, event))
		return NULL;
	for_each_chase(chase, latency) {
		if (by_ipi ? chase->phase == PHASE_THREAD_RUN || chase->lingering :
			     chase->cpu == event->cpu && !chase->lingering &&
			     (now->in_softirq ? chase->phase == PHASE_SOFTIRQ :
			      chase->phase == PHASE_THREAD_RUN &&
			      chase->incident.thread.tid == event->task->tid))
			return chase;
	}
	return NULL;
}

static void chase_set_task(struct chase *chase, const struct task *task, uint32_t cpu)
{
	chase->incident.task = actor_of(task);
	chase->task_waiting = true;
	chase->task_cpu = cpu;
}

static bool latency_carry_on(struct latency *latency, struct chase *chase, const struct task *task,
			     uint32_t cpu)
{
	bool device = chase->selected || chase->incident.thread.comm;

	if (chase->incident.task.comm || (latency->options.irq && !chase->selected))
		return false;
	/* Whatever its priority, a program that a device's thread wakes is waiting for the device. */
	if (!latency_task_matters(latency, task) &&
	    (latency->options.task || !device || task->flags & APMU_TASK_KTHREAD))
		return false;
	chase_set_task(chase, task, cpu);
	chase->incident.about_task = latency_only_tasks(latency);
	if (chase->lingering) {
		chase->lingering = false;
		chase->phase = PHASE_TASK_WAIT;
		chase->cpu = cpu;
	}
	return true;
}

static struct chase *latency_open_task(struct latency *latency, const struct event *event,
				       const struct task *task, uint32_t cpu, uint64_t start_ns)
{
	struct latency_cpu *here = latency_cpu(latency, event->cpu);
	struct chase *chase;

	if (!latency_task_matters(latency, task) ||
	    (latency->options.irq && !latency->options.task))
		return NULL;
	chase = latency_open_before(latency, PHASE_TASK_WAIT, event, start_ns);
	if (!chase)
		return NULL;
	chase_set_task(chase, task, cpu);
	chase->cpu = cpu;
	chase->incident.about_task = true;
	if (here->blackout.handler_ns > start_ns + latency->findings.threshold_ns &&
	    !latency->options.irq)
		here->judged_ns = max_u64(here->judged_ns, here->blackout.handler_ns);
	return chase;
}

static void latency_task_woken(struct latency *latency, const struct event *event, int32_t tid,
			       uint32_t cpu)
{
	const struct task *task = model_task(latency->model, event->cpu, tid);
	struct chase *chase = latency_task_chase(latency, tid);

	if (chase) {
		chase->unconfirmed = false;
		return;
	}
	chase = latency_waker(latency, event);
	if (!chase || !latency_carry_on(latency, chase, task, cpu))
		chase = latency_open_task(latency, event, task, cpu, event->time_ns);
	if (chase && event->type == EVENT_TASK_STATE && !chase->incident.irq_name)
		chase->incident.error_ns += event->task_state.window_ns;
}

/* @tid got its CPU at some time in the last @window_ns. */
static void latency_task_ran(struct latency *latency, int32_t tid, uint64_t now_ns,
			     uint64_t window_ns)
{
	struct chase *chase = latency_task_chase(latency, tid);

	if (!chase)
		return;
	chase->task_waiting = false;
	if (chase->phase != PHASE_TASK_WAIT && !chase->incident.about_task)
		return;
	latency_catch_up(latency, chase, now_ns);
	window_ns = min_u64(window_ns, chase->held_ns);
	chase->held_ns -= window_ns / 2;
	chase->incident.error_ns += window_ns / 2;
	latency_close(latency, chase);
}

static void latency_timer_due(struct latency *latency, const struct event *event)
{
	int32_t tid = event->timer_due.task.tid;
	struct chase *chase = latency_task_chase(latency, tid);

	/* To be on a timer again, it must have run. */
	if (chase && chase->incident.from_timer && chase->seen_awake)
		latency_task_ran(latency, tid, event->time_ns, UINT64_MAX);
	else if (chase)
		return;
	chase = latency_open_task(latency, event, model_task(latency->model, event->cpu, tid),
				  event->cpu, event->time_ns - event->timer_due.late_ns);
	if (!chase)
		return;
	/* The due time is exact, so the length of what was masked no longer matters. */
	chase->incident.error_ns = 0;
	chase->unconfirmed = !latency->exact_switches;
	chase->incident.from_timer = true;
}

static void latency_thread_moved(struct latency *latency, struct chase *chase, uint32_t cpu,
				 uint64_t now_ns)
{
	latency_catch_up(latency, chase, now_ns);
	chase->cpu = cpu % APMU_MAX_CPUS;
}

static void latency_switch(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->sched.prev.tid);

	if (chase && chase->thread_depth && event->sched.state != APMU_STATE_RUNNABLE)
		chase_sleep(chase);
	chase = latency_thread_chase(latency, event->sched.next.tid);
	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		chase_wake(chase, task_is_idle(event->task) ? NULL : &(struct actor){
			event->task->tid, event->sched.prev.prio, event->task->comm });
	}
	/* A task that is woken before it has left its CPU does not wait. */
	chase = latency_task_chase(latency, event->sched.prev.tid);
	if (chase && event->sched.state != APMU_STATE_RUNNABLE && !chase->incident.from_timer)
		latency_task_ran(latency, event->sched.prev.tid, chase->at_ns, 0);
	latency_task_ran(latency, event->sched.next.tid, event->time_ns, 0);
}

static void latency_running(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->running.task.tid);

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		chase_wake(chase, NULL);
	}
	latency_task_ran(latency, event->running.task.tid, event->time_ns,
			 event->running.window_ns);
}

static void latency_wake(struct latency *latency, const struct event *event)
{
	const struct activity *now = &latency_cpu(latency, event->cpu)->activity;
	uint32_t cpu = event->wake.last_cpu % APMU_MAX_CPUS;
	int32_t tid = event->wake.task.tid;
	struct chase *chase = latency_thread_chase(latency, tid);

	if (chase) {
		latency_catch_up(latency, chase, event->time_ns);
		chase_wake(chase, now->in_irq || now->in_softirq ? NULL : &now->task);
	} else if (latency->model->cpus[cpu].task->tid != tid) {
		latency_task_woken(latency, event, tid, cpu);
	} else {
		chase = latency_task_chase(latency, tid);
		if (chase)
			latency_task_ran(latency, tid, event->time_ns, 0);
	}
}

static void latency_task_state(struct latency *latency, const struct event *event)
{
	int32_t tid = event->task_state.task.tid;
	bool asleep = event->task_state.state != APMU_STATE_RUNNABLE;
	struct chase *chase = latency_thread_chase(latency, tid);
	struct polled *polled;

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		if (!asleep)
			chase_wake(chase, NULL);
		else if (chase->thread_depth)
			chase_sleep(chase);
		return;
	}
	if (dict_count(&latency->polled) == MAX_POLLED)
		dict_free(&latency->polled);
	polled = dict_get(&latency->polled, &tid);
	chase = latency_task_chase(latency, tid);
	if (chase && !chase->unconfirmed && !(chase->incident.from_timer && !chase->seen_awake) &&
	    (asleep || event->task_state.on_cpu || polled->switches != event->task_state.switches))
		latency_task_ran(latency, tid, event->time_ns, event->task_state.window_ns);
	if (!asleep && !event->task_state.on_cpu && event->task_state.window_ns &&
	    (!polled->known || polled->asleep || polled->sleeps != event->task_state.sleeps))
		latency_task_woken(latency, event, tid, event->cpu);
	chase = latency_task_chase(latency, tid);
	if (chase && !asleep) {
		chase->seen_awake = true;
		chase->task_cpu = event->cpu;
		if (chase->phase == PHASE_TASK_WAIT)
			latency_thread_moved(latency, chase, event->cpu, event->time_ns);
	}
	*polled = (struct polled){ tid, event->task_state.switches, event->task_state.sleeps, true,
				   asleep };
}

/* Events */

static void latency_sample(struct latency *latency, const struct event *event)
{
	const struct blackout *blackout = &latency_cpu(latency, event->cpu)->blackout;
	struct chase *chase;

	for_each_chase(chase, latency)
		if (chase->cpu == event->cpu && !chase->lingering)
			chase_sample(chase, latency->model, event,
				     blackout_masked_at(blackout, event));
}

static void latency_lock_wait(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->lock_wait.task.tid);

	if (chase && chase->thread_depth)
		chase_lock_wait(chase, latency->model, event);
}

/* Events are missing, perhaps the end of any open response: better no answer than a wrong one. */
static void latency_forget(struct latency *latency, const struct event *event)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->lingering) {
			latency_close(latency, chase);
			continue;
		}
		latency->findings.abandoned += event->type == EVENT_LOST;
		latency_drop(latency, chase);
	}
	dict_free(&latency->polled);
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (!latency->cpus[i] || (event->type == EVENT_LOST && i != event->cpu))
			continue;
		latency_judge_blackout(latency, i);
		blackout_clear(&latency->cpus[i]->blackout);
		latency->cpus[i]->judged_ns = event->time_ns;
	}
}

static void latency_dispatch(struct latency *latency, const struct event *event)
{
	switch (event->type) {
	case EVENT_IRQ_ENTRY:
		return latency_irq_entry(latency, event);
	case EVENT_IRQ_EXIT:
		return latency_irq_exit(latency, event);
	case EVENT_SAMPLE:
		return latency_sample(latency, event);
	case EVENT_SWITCH:
		return latency_switch(latency, event);
	case EVENT_RUNNING:
		return latency_running(latency, event);
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
		return latency_softirq(latency, event);
	case EVENT_THREAD_WAKE:
		return latency_thread_wake(latency, event);
	case EVENT_THREAD_START:
		return latency_thread_start(latency, event);
	case EVENT_THREAD_END:
		return latency_thread_end(latency, event);
	case EVENT_WAKE:
		return latency_wake(latency, event);
	case EVENT_TIMER_DUE:
		return latency_timer_due(latency, event);
	case EVENT_TASK_STATE:
		return latency_task_state(latency, event);
	case EVENT_LOCK_WAIT:
		return latency_lock_wait(latency, event);
	default:
		return;
	}
}

/* Accounts for the time since the CPU's event before. */
static void latency_pass_time(struct latency *latency, struct latency_cpu *cpu,
			      const struct event *event)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		if (chase->lingering) {
			if (event->time_ns > chase->at_ns + LINGER_NS)
				latency_close(latency, chase);
			continue;
		}
		if (chase->asleep && chase->sleep.task.comm && chase->holder_cpu == event->cpu)
			chase_holder_cpu(chase, &cpu->activity, event->time_ns);
		if (chase->cpu != event->cpu)
			continue;
		chase_advance(chase, &cpu->activity, event->time_ns);
		if (latency_absorbs(latency, chase))
			cpu->judged_ns = max_u64(cpu->judged_ns, event->time_ns);
	}
}

static void activity_update(struct activity *activity, struct latency *latency,
			    const struct event *event)
{
	const struct model_cpu *cpu = &latency->model->cpus[event->cpu];

	activity->since_ns = event->time_ns;
	activity->task = actor_of(cpu->task);
	activity->exact = latency->exact_switches;
	activity->in_irq = cpu->spans.depth;
	activity->in_softirq = cpu->spans.in_softirq;
	if (activity->in_irq && (event->type == EVENT_IRQ_ENTRY || event->type == EVENT_IRQ_EXIT)) {
		activity->irq = cpu->spans.irqs[cpu->spans.depth - 1].number;
		activity->irq_name = model_irq(latency->model, activity->irq)->name;
	}
}

void latency_add(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t end_ns = blackout_end(&cpu->blackout);

	if (event->type == EVENT_LOST || event->type == EVENT_GAP) {
		latency_forget(latency, event);
	} else {
		if (end_ns > cpu->judged_ns && !cpu->blackout.handler_ns &&
		    event->time_ns > end_ns + BLACKOUT_BREAK_NS)
			latency_judge_blackout(latency, event->cpu);
		latency_pass_time(latency, cpu, event);
		blackout_add(&cpu->blackout, latency->model, event);
		latency_dispatch(latency, event);
		if (event->type == EVENT_TASK && latency->options.task)
			latency_task_is_chosen(latency, model_task(latency->model, event->cpu,
								   event->named.tid));
	}
	activity_update(&cpu->activity, latency, event);
}

static uint64_t latency_recorded_threshold(const struct setup *setup)
{
	if (!setup->config.probe_ns || !(setup->info.kernel & APMU_KERNEL_HRTIMERS))
		return LATENCY_DEFAULT_THRESHOLD_NS;
	return (uint64_t)setup->config.probe_ns * LATENCY_PROBES_PER_THRESHOLD;
}

struct latency *latency_new(struct model *model, const struct latency_options *options)
{
	struct latency *latency = mem_zalloc(sizeof(*latency));
	const struct apmu_config *config = &model->setup.config;
	const struct irq *irq;

	latency->model = model;
	latency->options = *options;
	latency->exact_switches = config->switch_source != APMU_SOURCE_INFERRED &&
				  config->switch_source != APMU_SOURCE_NONE;
	latency->lines = DICT(struct line, irq);
	latency->polled = DICT(struct polled, tid);
	findings_init(&latency->findings,
		      options->threshold_ns ?: latency_recorded_threshold(&model->setup),
		      options->keep ?: LATENCY_DEFAULT_KEEP);
	/* Until an IRQ has fired, it is expected on the first CPU that it may use. */
	dict_for_each(irq, &model->irqs)
		latency_line(latency, irq->number)->cpu =
			irq->affinity ? __builtin_ctzll(irq->affinity) : 0;
	return latency;
}

const struct findings *latency_findings(const struct latency *latency)
{
	return &latency->findings;
}

const struct findings *latency_finish(struct latency *latency)
{
	struct chase *chase;

	for_each_chase(chase, latency) {
		chase->incident.unfinished = !chase->lingering;
		if (chase->lingering ||
		    chase->at_ns - chase->incident.start_ns >= latency->findings.threshold_ns)
			latency_close(latency, chase);
		else
			latency_drop(latency, chase);
	}
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++)
		if (latency->cpus[i])
			latency_judge_blackout(latency, i);
	findings_sort(&latency->findings);
	return &latency->findings;
}

bool latency_found_irq(const struct latency *latency)
{
	return latency->found_irq;
}

bool latency_found_task(const struct latency *latency)
{
	return latency->found_task;
}

void latency_free(struct latency *latency)
{
	if (!latency)
		return;
	for (size_t i = 0; i < MAX_CHASES; i++)
		free(latency->chases[i]);
	for (size_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (latency->cpus[i])
			blackout_clear(&latency->cpus[i]->blackout);
		free(latency->cpus[i]);
	}
	dict_free(&latency->lines);
	dict_free(&latency->polled);
	findings_free(&latency->findings);
	free(latency);
}
