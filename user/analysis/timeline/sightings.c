// SPDX-License-Identifier: GPL-2.0
/* What the module's looks add to the timelines: all that there is, without tracepoints. */
#include "analysis/timeline/timelines.h"
#include "base/order.h"

static void sight_ran(struct timelines *timelines, struct task_timeline *task,
		      const struct event *event, uint64_t window_ns)
{
	uint64_t entry_ns = timelines_cpu(timelines, event->cpu)->timeline.blackout.handler_ns;
	struct change *change = &timelines->change;

	change->ran = task;
	change->ran_ns = entry_ns ?: event->time_ns;
	change->window_ns = window_ns - min_u64(event->time_ns - change->ran_ns, window_ns);
}

static void sight_running(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task;

	if (event->running.task.tid <= 0)
		return;
	task = timelines_task(timelines, event, event->running.task.tid);
	/* The look that follows knows more. */
	if (timelines->looks && task->polled && !task->worker && !task->irq_thread &&
	    task_timeline_is(task, INTERVAL_ASLEEP))
		return;
	sight_ran(timelines, task, event, event->running.window_ns);
	if (!task_timeline_is(task, INTERVAL_AWAKE) || task->now.cpu != event->cpu)
		timelines_rise(timelines, task, event->time_ns, event->cpu)->vague =
			(!task->polled || task->worker) && !task->thread_depth;
}

/* If the running task had woken one that outranks it, it would not be running. */
static bool sight_would_preempt(const struct model *model, const struct event *event)
{
	return model->setup.info.kernel & APMU_KERNEL_PREEMPT &&
	       prio_is_realtime(event->task_state.task.prio) &&
	       event->task_state.task.prio < event->task->prio;
}

/* A device's handler at whose end it is first seen awake, or an IRQ's thread at work. */
static struct edge sight_waker(struct timelines *timelines, const struct event *event)
{
	struct edge edge = timelines_context(timelines, event);
	uint32_t flags = edge.irq < 0 ? 0 : model_irq(timelines->model, edge.irq)->flags;
	const struct task_timeline *running = timelines_find(timelines, event->task->tid);

	edge.guessed = true;
	if (edge.kind == EDGE_IRQ &&
	    (!(flags & (APMU_IRQ_PER_CPU | APMU_IRQ_OURS)) || flags & APMU_IRQ_IPI))
		return edge;
	edge.since_ns = edge.time_ns;
	edge.kind = running && running->thread_depth &&
		    (edge.irq < 0 || !sight_would_preempt(timelines->model, event)) ? EDGE_TASK : EDGE_NONE;
	edge.tid = edge.kind ? event->task->tid : 0;
	return edge;
}

/* A probe that counts cycles stops in idle, and the look may then come a whole tick later. */
static uint64_t sight_sleep_began_ns(const struct timelines *timelines, const struct event *event)
{
	if (timelines->model->setup.config.probe_source == APMU_SOURCE_TIMER)
		return event->time_ns;
	return event->time_ns - min_u64(event->task_state.left_ns, event->time_ns);
}

static void sight_state(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->task_state.task.tid);
	uint64_t entry_ns = timelines_cpu(timelines, event->cpu)->timeline.blackout.handler_ns;
	bool asleep = event->task_state.state != APMU_STATE_RUNNABLE;
	bool awake = task_timeline_is(task, INTERVAL_AWAKE);
	bool switched = task->switches != event->task_state.switches;
	bool slept = !task->poll_known || task->poll_asleep || task->sleeps != event->task_state.sleeps;

	task->polled = true;
	task->poll_known = true;
	task->poll_asleep = asleep;
	task->switches = event->task_state.switches;
	task->sleeps = event->task_state.sleeps;
	/* In this very handler its timer is due, and may not have been run yet. */
	if (task_fell_due_in(task, entry_ns))
		return;
	if (asleep || event->task_state.on_cpu || switched)
		sight_ran(timelines, task, event, event->task_state.window_ns);
	if (asleep) {
		if (!task_timeline_is(task, INTERVAL_ASLEEP) || (switched && !timelines->exact_switches))
			task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP,
					    sight_sleep_began_ns(timelines, event))->cpu = event->cpu;
	} else if (!event->task_state.on_cpu && event->task_state.window_ns && slept &&
		   !task->irq_thread && (!awake || (switched && !timelines->exact_switches))) {
		timelines_wake(timelines, task, sight_waker(timelines, event), event->cpu);
	} else if (!awake || task->now.vague || task->now.cpu != event->cpu) {
		timelines_rise(timelines, task, event->time_ns, event->cpu);
	}
}

/* As the holder is now, so it is taken to have been since the wait began. */
static void sight_holder(struct timelines *timelines, const struct event *event, uint64_t since_ns)
{
	struct task_timeline *holder = timelines_task(timelines, event, event->lock_wait.holder.tid);
	bool runnable = event->lock_wait.holder_state == APMU_STATE_RUNNABLE;
	enum interval_state state = runnable ? INTERVAL_AWAKE : INTERVAL_ASLEEP;
	struct interval *now = &holder->now;
	bool known = now->state && !now->lost && !now->vague;

	if (known && (timelines->exact_wakes || (timelines->looks && holder->polled && !holder->worker) ||
		      (now->state == state && (!runnable || now->cpu == event->lock_wait.holder_cpu))))
		return;
	now = task_timeline_enter(&timelines->tasks, holder, state, known ? event->time_ns : since_ns);
	now->prio = event->lock_wait.holder.prio;
	now->cpu = event->lock_wait.holder_cpu % APMU_MAX_CPUS;
}

static void sight_lock_wait(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->lock_wait.task.tid);
	int32_t holder = event->lock_wait.kind ? event->lock_wait.holder.tid : 0;
	struct interval *now = &task->now;

	if (event->task->tid != task->tid && !task_timeline_is(task, INTERVAL_ASLEEP))
		task_timeline_enter(&timelines->tasks, task, INTERVAL_ASLEEP, event->time_ns)->cpu =
			event->cpu;
	else if (now->holder && holder && now->holder != holder)
		task_timeline_split(&timelines->tasks, task, event->time_ns);
	if (!now->site)
		now->site = sleep_site_of(&timelines->sites, timelines->model, event)->key;
	if (!holder)
		return;
	now->holder = holder;
	now->holder_prio = event->lock_wait.holder.prio;
	now->lock = event->lock_wait.kind;
	now->lock_id = event->lock_wait.lock;
	sight_holder(timelines, event, now->start_ns);
}

/* The module has watched this wait throughout, whatever records were lost or came before. */
static void sight_long_wait(struct timelines *timelines, const struct event *event)
{
	const struct event_long_wait *wait = &event->long_wait;
	struct task_timeline *task = timelines_task(timelines, event, wait->task.tid);
	uint64_t since_ns = event->time_ns - min_u64(wait->wait_ns, event->time_ns);
	enum interval_state state = wait->flags & APMU_LONG_ASLEEP ? INTERVAL_ASLEEP : INTERVAL_AWAKE;
	struct interval *now = &task->now;
	bool working = wait->flags & APMU_LONG_WORKING;
	bool unsure = !now->state || now->lost || now->vague ||
		      (wait->flags & APMU_LONG_EARLIER && working && !now->working);
	struct actor rival = actor_of(event->task);

	if (wait->rival.tid) {
		rival = actor_of(model_task(timelines->model, event->cpu, wait->rival.tid));
		rival.prio = wait->rival.prio;
	}
	if (wait->rival.tid || !(wait->flags & APMU_LONG_OVER))
		cpu_timeline_fill(&timelines_cpu(timelines, event->cpu)->timeline, &rival, since_ns);
	for (struct interval *past = now; past && past->start_ns >= since_ns;
	     past = interval_before(&timelines->tasks, past))
		past->lost = false;
	task->irq_thread |= wait->flags & APMU_LONG_THREAD;
	/* Work that began before the session has no record of its end but this. */
	if (wait->flags & APMU_LONG_THREAD && wait->flags & APMU_LONG_OVER)
		task->thread_depth = 0;
	if (!unsure || wait->flags & APMU_LONG_OVER)
		return;
	task->thread_depth = working;
	if (now->state != state || now->lost || now->vague)
		task_timeline_enter(&timelines->tasks, task, state, since_ns);
	now->working = working;
	now->cpu = event->cpu;
}

static void sight_exit(struct timelines *timelines, const struct event *event)
{
	timelines_cpu(timelines, event->cpu)->handled = (struct edge){
		event->time_ns, event->time_ns - event->irq.duration_ns, .irq = event->irq.number,
	};
}

void timelines_sight(struct timelines *timelines, const struct event *event)
{
	if (event->type == EVENT_IRQ_EXIT && timelines->looks && timelines_irq_is_device(timelines, event->irq.number))
		sight_exit(timelines, event);
	else if (event->type == EVENT_RUNNING)
		sight_running(timelines, event);
	else if (event->type == EVENT_TASK_STATE && timelines->looks &&
		 !timelines_task(timelines, event, event->task_state.task.tid)->irq_thread)
		timelines_add_look(timelines, event);
	else if (event->type == EVENT_TASK_STATE)
		sight_state(timelines, event);
	else if (event->type == EVENT_LOCK_WAIT)
		sight_lock_wait(timelines, event);
	else if (event->type == EVENT_LONG_WAIT)
		sight_long_wait(timelines, event);
}
