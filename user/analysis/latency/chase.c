// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/chase.h"

#include <string.h>

#include "base/order.h"

void chase_begin(struct chase *chase, enum phase phase, uint32_t cpu, uint64_t start_ns)
{
	memset(chase, 0, offsetof(struct chase, incident));
	chase->phase = phase;
	chase->cpu = cpu;
	chase->at_ns = start_ns;
	incident_begin(&chase->incident, cpu, start_ns);
}

static const struct actor *chase_victim(const struct chase *chase)
{
	return chase->phase == PHASE_TASK_WAIT ? &chase->incident.task : &chase->incident.thread;
}

static void chase_charge(struct chase *chase, struct part *part, uint64_t ns)
{
	if (!ns && !part->samples)
		return;
	part->phase = chase->phase;
	part->ns = ns;
	incident_add(&chase->incident, part);
}

static bool chase_is_own(const struct chase *chase, const struct actor *task)
{
	/* The IRQ's thread, finishing its loop, is no rival of the task that it woke. */
	return chase->phase == PHASE_SOFTIRQ ||
	       (chase->phase != PHASE_THREAD_WAIT && chase->incident.thread.comm &&
		task->tid == chase->incident.thread.tid);
}

/* What can be said of @task's time with no sample of it. */
static struct part chase_guess(const struct chase *chase, const struct actor *task)
{
	const struct actor *victim = chase_victim(chase);

	if (chase_is_own(chase, task))
		return (struct part){ .cause = CAUSE_OWN_WORK, .measured = true };
	if (task->tid != victim->tid && actor_outranks(task, victim))
		return (struct part){
			.cause = CAUSE_HIGHER_PRIORITY, .culprit = task->comm, .task = *task,
		};
	return (struct part){ .task = *task };
}

static void chase_settle(struct chase *chase, bool exact)
{
	struct part part;

	if (chase->held_ns) {
		part = chase->has_verdict ? chase->verdict : chase_guess(chase, &chase->held_task);
		part.samples = 0;
		part.measured |= exact && part.cause == CAUSE_HIGHER_PRIORITY;
		chase_charge(chase, &part, chase->held_ns);
	}
	chase->held_ns = 0;
	chase->has_verdict = false;
}

static void chase_charge_irq(struct chase *chase, const struct activity *activity, uint64_t ns)
{
	struct part part = { .cause = CAUSE_OWN_WORK, .measured = true };

	if ((int32_t)activity->irq != chase->incident.irq && chase->phase != PHASE_HANDLER) {
		part.cause = CAUSE_HARDIRQ;
		part.irq = activity->irq;
	}
	part.culprit = activity->irq_name;
	chase_charge(chase, &part, ns);
}

void chase_advance(struct chase *chase, const struct activity *activity, uint64_t now_ns)
{
	uint64_t ns = now_ns - chase->at_ns;

	if (now_ns <= chase->at_ns)
		return;
	chase->at_ns = now_ns;
	if (chase->asleep) {
		chase->sleep.ns += ns;
	} else if (activity->in_irq) {
		chase_charge_irq(chase, activity, ns);
	} else {
		if (activity->task.tid != chase->held_task.tid)
			chase_settle(chase, activity->exact);
		chase->held_task = activity->task;
		chase->held_ns += ns;
	}
}

void chase_bridge(struct chase *chase, const struct event *long_wait, const struct actor *rival,
		  uint64_t now_ns)
{
	struct activity activity = { .task = chase->held_task };
	uint32_t flags = long_wait->long_wait.flags;

	/* The sample that follows stands for the gap; at the end, the one before must. */
	if (!(flags & APMU_LONG_OVER)) {
		activity.task = actor_of(long_wait->task);
		if (flags & APMU_LONG_ASLEEP)
			chase_sleep(chase);
		else
			chase_wake(chase, NULL);
	}
	/* But the module has looked many times, and that sample may have hit a passer-by. */
	if (rival->tid)
		activity.task = *rival;
	chase_advance(chase, &activity, now_ns);
	chase->cpu = long_wait->cpu;
	chase->cut_until_ns = 0;
	chase->bridged = true;
}

void chase_enter(struct chase *chase, enum phase phase)
{
	if (chase->asleep)
		chase_wake(chase, NULL);
	chase_settle(chase, false);
	chase->phase = phase;
}

static struct part chase_judge(const struct chase *chase, struct model *model,
			       const struct event *event)
{
	const struct actor task = actor_of(event->task), *victim = chase_victim(chase);
	struct part part = chase_guess(chase, &task);
	uint32_t flags = event->sample.flags;
	bool stuck = flags & (APMU_SAMPLE_NO_PREEMPT | APMU_SAMPLE_BH_OFF) &&
		     flags & APMU_SAMPLE_RESCHED;

	callers_read(&part.stack, model, event);
	part.samples = 1;
	part.measured = true;
	if (flags & APMU_SAMPLE_SOFTIRQ && chase->phase != PHASE_SOFTIRQ) {
		part.cause = CAUSE_SOFTIRQ;
		part.culprit = blame_softirq(&part.stack, &model->names);
		part.task = (struct actor){};
	} else if (part.cause == CAUSE_OWN_WORK || (part.cause == CAUSE_HIGHER_PRIORITY &&
						    (!stuck || prio_is_realtime(task.prio)))) {
		/* The guess stands. */
	} else if (stuck && task.tid != victim->tid &&
		   !(task_is_idle(event->task) && blame_is_idle(&part.stack))) {
		part.cause = CAUSE_PREEMPT_OFF;
		part.culprit = NULL;
	} else {
		part.measured = false;
		part.passed_over = !(flags & APMU_SAMPLE_RESCHED) && task.tid != victim->tid &&
				   prio_is_realtime(victim->prio);
	}
	return part;
}

void chase_sample(struct chase *chase, struct model *model, const struct event *event,
		  const struct part *masked)
{
	struct part part;
	uint64_t ns;

	if (chase->phase == PHASE_HANDLER || chase->asleep ||
	    event->sample.flags & APMU_SAMPLE_HARDIRQ)
		return;
	if (masked && (masked->outside ||
		       (!chase_is_own(chase, &masked->task) &&
			!(actor_outranks(&masked->task, chase_victim(chase)) &&
			  prio_is_realtime(masked->task.prio))))) {
		part = *masked;
		ns = min_u64(chase->held_ns, event->sample.late_ns);
		chase->held_ns -= ns;
		chase_charge(chase, &part, ns);
		return;
	}
	/* With inferred switches, the time so far was still the task's before. */
	if (event->task->tid != chase->held_task.tid)
		chase_settle(chase, false);
	chase->held_task = actor_of(event->task);
	chase->verdict = chase_judge(chase, model, event);
	chase->has_verdict = true;
	/* A thread that spins on a lock waits as much as one that sleeps on it. */
	if (chase->verdict.cause == CAUSE_OWN_WORK && blame_is_on_lock(&chase->verdict.stack) &&
	    chase->sleep.task.comm) {
		part = chase->sleep;
		part.stack = chase->verdict.stack;
		chase->verdict = part;
	}
	chase_charge(chase, &chase->verdict, chase->held_ns);
	chase->held_ns = 0;
}

void chase_blocker(struct chase *chase, struct model *model, const struct event *event)
{
	struct incident *incident = &chase->incident;
	struct callers stack;

	callers_read(&stack, model, event);
	if (!blame_has_yielded(&stack))
		return;
	/* Samples say where the time went; this says who turned preemption off. */
	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		if (part->phase != PHASE_THREAD_WAIT ||
		    part->task.tid != event->kernel_stack.task.tid ||
		    (part->cause != CAUSE_PREEMPT_OFF && (part->cause || part->samples)))
			continue;
		part->cause = CAUSE_PREEMPT_OFF;
		part->stack = stack;
		part->strays.count = 0;
	}
}

void chase_sleep(struct chase *chase)
{
	if (chase->asleep)
		return;
	chase_settle(chase, false);
	chase->asleep = true;
	chase->sleep = (struct part){ .cause = CAUSE_OWN_WORK, .asleep = true, .measured = true };
	/* Until the module names the holder, it may well be waiting for this very CPU. */
	chase->holder_cpu = chase->cpu;
	memset(chase->runners, 0, sizeof(chase->runners));
}

static void chase_blame_holder(struct chase *chase, const struct actor *holder)
{
	struct part *sleep = &chase->sleep;

	sleep->task = *holder;
	sleep->culprit = holder->comm;
	sleep->cause = holder->prio > chase->incident.thread.prio ? CAUSE_INVERSION :
								    CAUSE_HIGHER_PRIORITY;
}

void chase_lock_wait(struct chase *chase, struct model *model, const struct event *event)
{
	const struct event_task *holder = &event->lock_wait.holder;
	bool spinning = event->task->tid == event->lock_wait.task.tid;
	bool runnable = event->lock_wait.holder_state == APMU_STATE_RUNNABLE;
	uint32_t cpu = runnable ? event->lock_wait.holder_cpu : UINT32_MAX;

	if (spinning)
		chase->sleep = (struct part){ .measured = true };
	else
		chase_sleep(chase);
	callers_read(&chase->sleep.stack, model, event);
	if (event->lock_wait.kind == APMU_LOCK_NONE)
		return;
	if (!chase->sleep.task.comm && cpu != chase->holder_cpu)
		memset(chase->runners, 0, sizeof(chase->runners));
	chase_blame_holder(chase, &(struct actor){
		holder->tid, holder->prio, model_task(model, event->cpu, holder->tid)->comm });
	chase->sleep.lock = event->lock_wait.kind;
	chase->sleep.holder_slept |= !runnable;
	chase->holder_cpu = cpu;
}

void chase_holder_cpu(struct chase *chase, const struct activity *activity, uint64_t now_ns)
{
	size_t slot = 0;

	if (activity->task.tid <= 0 || activity->task.tid == chase->sleep.task.tid ||
	    activity->task.tid == chase->incident.thread.tid || now_ns < activity->since_ns)
		return;
	for (size_t i = 0; i < CHASE_RUNNERS; i++) {
		if (chase->runners[i].task.tid == activity->task.tid) {
			slot = i;
			break;
		}
		if (chase->runners[i].ns < chase->runners[slot].ns)
			slot = i;
	}
	if (chase->runners[slot].task.tid != activity->task.tid)
		chase->runners[slot].ns = 0;
	chase->runners[slot].task = activity->task;
	chase->runners[slot].ns += now_ns - activity->since_ns;
}

void chase_wake(struct chase *chase, const struct actor *waker)
{
	struct part *sleep = &chase->sleep;

	if (!chase->asleep)
		return;
	/* Whoever wakes a task that waits for a lock has most likely just let go of it. */
	if (!sleep->task.comm && waker && blame_is_on_lock(&sleep->stack)) {
		chase_blame_holder(chase, waker);
		sleep->measured = false;
	}
	for (size_t i = 0; sleep->lock && i < CHASE_RUNNERS; i++) {
		if (chase->runners[i].ns <= sleep->preempted_ns ||
		    chase->runners[i].task.tid == sleep->task.tid)
			continue;
		sleep->preemptor = chase->runners[i].task;
		sleep->preempted_ns = min_u64(chase->runners[i].ns, sleep->ns);
	}
	chase->asleep = false;
	chase_charge(chase, sleep, sleep->ns);
	*sleep = (struct part){};
}

void chase_mark_names(const struct chase *chase, struct names *names)
{
	names_mark(names, chase->held_task.comm);
	part_mark_names(&chase->verdict, names);
	part_mark_names(&chase->sleep, names);
	for (size_t i = 0; i < CHASE_RUNNERS; i++)
		names_mark(names, chase->runners[i].task.comm);
	incident_mark_names(&chase->incident, names);
}
