// SPDX-License-Identifier: GPL-2.0
/* From a task's wake-up, or the time that its timer was due, until it runs. */
#include "analysis/latency/latency_state.h"
#include "base/order.h"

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
		if (chase->cut_until_ns)
			continue;
		if (by_ipi ? chase->phase == PHASE_THREAD_RUN || chase->lingering :
			     chase->cpu == event->cpu && !chase->lingering &&
			     (now->in_softirq ? chase->phase == PHASE_SOFTIRQ :
			      chase->phase == PHASE_THREAD_RUN &&
			      chase->incident.thread.tid == event->task->tid))
			return chase;
	}
	return NULL;
}

void latency_set_task(struct latency *latency, struct chase *chase, const struct task *task,
		      uint32_t cpu)
{
	chase->task_choices = latency_task_choices(latency, task);
	chase->incident.task = actor_of(task);
	chase->task_waiting = true;
	chase->task_cpu = cpu;
}

static bool latency_carry_on(struct latency *latency, struct chase *chase, const struct task *task,
			     uint32_t cpu)
{
	bool device = chase->irq_choices || chase->incident.thread.comm;
	struct line *line;

	if (chase->incident.task.comm || (latency->options.irqs.count && !chase->irq_choices))
		return false;
	/* Whatever its priority, a program that a device's thread wakes is waiting for the device. */
	if (!latency_task_matters(latency, task) &&
	    (latency->options.tasks.count || !device || task->flags & APMU_TASK_KTHREAD))
		return false;
	latency_set_task(latency, chase, task, cpu);
	chase->incident.about_task = latency_only_tasks(latency);
	line = latency_line(latency, chase->incident.irq);
	line->woke = chase->incident.task;
	line->woke_choices = chase->task_choices;
	if (chase->lingering) {
		chase->lingering = false;
		chase->phase = PHASE_TASK_WAIT;
		chase->cpu = cpu;
	}
	return true;
}

static struct chase *latency_open_task(struct latency *latency, const struct event *event,
				       const struct task *task, uint32_t cpu, uint64_t start_ns,
				       const struct part *overrun)
{
	struct latency_cpu *here = latency_cpu(latency, event->cpu);
	struct chase *chase;

	if (!latency_task_matters(latency, task) ||
	    (latency->options.irqs.count && !latency->options.tasks.count))
		return NULL;
	chase = latency_open_before(latency, PHASE_TASK_WAIT, event, start_ns, overrun);
	if (!chase)
		return NULL;
	latency_set_task(latency, chase, task, cpu);
	chase->cpu = cpu;
	chase->incident.about_task = true;
	if (here->blackout.handler_ns > start_ns + latency->findings.threshold_ns && !overrun &&
	    !latency->options.irqs.count)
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
		chase = latency_open_task(latency, event, task, cpu, event->time_ns, NULL);
	if (chase && event->type == EVENT_TASK_STATE && !chase->incident.irq_name)
		chase->incident.error_ns += task_is_idle(event->task) ?
			min_u64(event->task_state.window_ns, latency->model->setup.look_ns) :
			event->task_state.window_ns;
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
	window_ns = latency_guess_ns(latency, min_u64(window_ns, chase->held_ns));
	chase->held_ns -= window_ns;
	chase->incident.error_ns += window_ns;
	latency_close(latency, chase);
}

/* For how long after its timer was due the task had not even gone to sleep on it. */
static uint64_t latency_overrun_ns(struct latency *latency, const struct event *event)
{
	struct latency_cpu *cpu = latency_cpu(latency, event->cpu);
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns, slept_ns;

	if (event->timer_due.late_ns <= BLACKOUT_BREAK_NS)
		return 0;
	slept_ns = max_u64(cpu->expired_ns, turns_ran_until(&cpu->turns, event->timer_due.task.tid));
	slept_ns = min_u64(slept_ns,
			   blackout_start(&cpu->blackout, cpu->blackout.handler_ns ?: event->time_ns,
					  due_ns));
	return slept_ns > due_ns + BLACKOUT_BREAK_NS ? slept_ns - due_ns : 0;
}

/*
 * A job ran into the next by @ns. A rival is to blame if most of that would not have
 * been without it, and the task itself if most would have been with the CPU all its own.
 */
static struct part latency_explain_overrun(struct latency *latency, const struct event *event,
					   uint64_t job_ns, uint64_t ns)
{
	const struct actor task = latency_actor(latency, event, &event->timer_due.task);
	const struct turns *turns = &latency_cpu(latency, event->cpu)->turns;
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns, to_ns = due_ns + ns;
	uint64_t from_ns = job_ns ? min_u64(job_ns, due_ns) : due_ns - min_u64(ns, due_ns);
	struct turn_share share = turns_rival(turns, &task, from_ns, to_ns);
	struct part part = { .phase = PHASE_OVERRUN, .ns = ns };

	if (share.ns > ns / 2) {
		part.cause = CAUSE_HIGHER_PRIORITY;
		part.culprit = share.longest->task.comm;
	} else {
		share = turns_share(turns, task.tid, from_ns, to_ns);
		if (share.ns <= due_ns - from_ns + ns / 2)
			return part;
		part.cause = CAUSE_OWN_WORK;
		part.measured = share.longest->stack.count;
	}
	part.task = share.longest->task;
	part.stack = share.longest->stack;
	return part;
}

static struct chase *latency_open_timer(struct latency *latency, const struct event *event,
					const struct task *task)
{
	uint64_t due_ns = event->time_ns - event->timer_due.late_ns;
	uint64_t overrun_ns = latency_overrun_ns(latency, event);
	struct followed *followed = latency_followed(latency, task->tid);
	struct part overrun;

	if (!overrun_ns) {
		followed->job_ns = due_ns;
		return latency_open_task(latency, event, task, event->cpu, due_ns, NULL);
	}
	/* A loop that is catching up on the rounds that it missed has been reported once. */
	if (due_ns < followed->behind_at_ns && event->timer_due.late_ns < followed->behind_ns) {
		followed->behind_ns = event->timer_due.late_ns;
		followed->behind_at_ns = event->time_ns;
		return NULL;
	}
	overrun = latency_explain_overrun(latency, event, followed->job_ns, overrun_ns);
	return latency_open_task(latency, event, task, event->cpu, due_ns, &overrun);
}

void latency_timer_due(struct latency *latency, const struct event *event)
{
	int32_t tid = event->timer_due.task.tid;
	const struct task *task = model_task(latency->model, event->cpu, tid);
	struct chase *chase = latency_task_chase(latency, tid);

	/* To be on a timer again, it must have run. */
	if (chase && chase->incident.from_timer && chase->seen_awake)
		latency_task_ran(latency, tid, event->time_ns, UINT64_MAX);
	else if (chase)
		return;
	chase = latency_task_matters(latency, task) ? latency_open_timer(latency, event, task) : NULL;
	if (!chase)
		return;
	/* The due time is exact, so the length of what was masked no longer matters. */
	chase->incident.error_ns = 0;
	chase->incident.began_earlier = event->timer_due.late_ns == UINT32_MAX;
	chase->unconfirmed = !latency->exact_switches;
	chase->incident.from_timer = true;
	if (task == event->task && chase->incident.parts[0].phase == PHASE_OVERRUN &&
	    chase->incident.nr_parts)
		latency_task_ran(latency, tid, event->time_ns, 0);
}

static void latency_thread_moved(struct latency *latency, struct chase *chase, uint32_t cpu,
				 uint64_t now_ns)
{
	latency_catch_up(latency, chase, now_ns);
	chase->cpu = cpu % APMU_MAX_CPUS;
}

void latency_switch(struct latency *latency, const struct event *event)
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

void latency_running(struct latency *latency, const struct event *event)
{
	struct chase *chase = latency_thread_chase(latency, event->running.task.tid);

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		chase_wake(chase, NULL);
	}
	latency_task_ran(latency, event->running.task.tid, event->time_ns,
			 event->running.window_ns);
}

void latency_wake(struct latency *latency, const struct event *event)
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

void latency_task_state(struct latency *latency, const struct event *event)
{
	int32_t tid = event->task_state.task.tid;
	bool asleep = event->task_state.state != APMU_STATE_RUNNABLE;
	struct chase *chase = latency_thread_chase(latency, tid);
	struct followed *polled, before;

	if (chase) {
		latency_thread_moved(latency, chase, event->cpu, event->time_ns);
		if (!asleep)
			chase_wake(chase, NULL);
		else if (chase->thread_depth)
			chase_sleep(chase);
		return;
	}
	polled = latency_followed(latency, tid);
	before = *polled;
	polled->switches = event->task_state.switches;
	polled->sleeps = event->task_state.sleeps;
	polled->known = true;
	polled->asleep = asleep;
	chase = latency_task_chase(latency, tid);
	if (chase && !chase->unconfirmed && !(chase->incident.from_timer && !chase->seen_awake) &&
	    (asleep || event->task_state.on_cpu || before.switches != event->task_state.switches))
		latency_task_ran(latency, tid, event->time_ns, event->task_state.window_ns);
	if (!asleep && !event->task_state.on_cpu && event->task_state.window_ns &&
	    (!before.known || before.asleep || before.sleeps != event->task_state.sleeps))
		latency_task_woken(latency, event, tid, event->cpu);
	chase = latency_task_chase(latency, tid);
	if (chase && !asleep) {
		chase->seen_awake = true;
		chase->task_cpu = event->cpu;
		if (chase->phase == PHASE_TASK_WAIT)
			latency_thread_moved(latency, chase, event->cpu, event->time_ns);
	}
}
