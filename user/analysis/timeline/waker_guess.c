// SPDX-License-Identifier: GPL-2.0
/*
 * Who has woken a task, where no tracepoint says: the handler between whose start and
 * end it woke, the softirq after one, or the only task that can have. Else nobody is named.
 */
#include "analysis/timeline/timelines.h"
#include "base/order.h"

/* A task on another CPU may have gone to sleep this long before its IPI is taken. */
#define IPI_NS	50000

/* The scheduler's account of one task's end and of the next one's start agree this well. */
#define SWITCH_NS	1000

/* From the end of a handler until its thread has the CPU. */
#define YIELD_NS	10000

/* A device's softirq is taken to last no longer. */
#define SOFTIRQ_NS	50000

/* A normal task waits long and often, so a job that is wrongly handed to one would make an incident. */
#define NORMAL_STREAK	6

/* For one that was only the likeliest of several. */
#define CROWD_STREAK	3

struct suspects {
	const struct timelines *timelines;
	const struct event *event;
	const struct task_timeline *woken;
	uint64_t woken_ns;
	bool remote;
	int32_t first_tid;	/* that had this CPU as the window began */
	uint64_t fresh_ns;	/* a task whose job is older is passed over */
	int32_t top_prio;	/* of the real-time tasks that wanted the CPU just before it got that */

	const struct task_timeline *likeliest, *usual, *asked;
	const struct task_timeline *running;	/* on another CPU, as far as is known; with the newest job */
	bool several;
	bool passed_over;	/* another may have done it, though that is less likely */
};

/* Whether an IRQ's thread has left it its present work. */
static bool task_serves_device(const struct timelines *timelines, const struct task_timeline *task)
{
	const struct task_timeline *waker = task->roused_by ? timelines_find(timelines, task->roused_by) : NULL;

	return waker && waker->irq_thread;
}

static bool task_is_current(const struct timelines *timelines, const struct task_timeline *task)
{
	return timelines->model->cpus[task->now.cpu].task->tid == task->tid;
}

/* Whether it had a job by the time of the wake-up: its present one, or one that it has ended since. */
static bool suspects_had_job(const struct suspects *suspects, const struct task_timeline *task)
{
	return task->roused_ns <= suspects->woken_ns || task->lapped_ns == suspects->event->time_ns;
}

/* A real-time task that wakes one above it is pushed to another CPU, whose look may come first or later. */
static bool suspects_made_way(const struct suspects *suspects, const struct task_timeline *task)
{
	const struct event *event = suspects->event;

	if (suspects->timelines->exact_switches || suspects->remote ||
	    task->actor.prio <= suspects->woken->actor.prio || task->roused_ns > suspects->woken_ns)
		return false;
	if (task->moved_from == event->cpu && task->moved_ns + event->task_state.window_ns > event->time_ns)
		return true;
	return task->tid == suspects->first_tid && task->now.cpu == event->cpu && task->seen_ns != event->time_ns &&
	       task_timeline_is(task, INTERVAL_AWAKE) && !task_is_current(suspects->timelines, task);
}

/* An IRQ's thread is at work, and took the CPU from @task just as the window began. */
static bool suspects_yielded_to_thread(const struct suspects *suspects, const struct task_timeline *task)
{
	const struct event *event = suspects->event;
	const struct task_timeline *running = timelines_find(suspects->timelines, event->task->tid);

	return running && running->thread_depth && running != task && !task->thread_depth &&
	       task->left_ns + event->task_state.window_ns <= event->time_ns + YIELD_NS;
}

static bool suspects_admit(const struct suspects *suspects, const struct task_timeline *task)
{
	const struct timelines *timelines = suspects->timelines;
	const struct event *event = suspects->event;
	bool followed = task->thread_depth || (task->polled && !task->irq_thread && !task->now.vague);
	bool awake = task_timeline_is(task, INTERVAL_AWAKE);

	/* It runs before every task that a timer wakes, and would be a suspect for all that those do. */
	if (task_runs_timers(task) && !suspects->remote && !task_serves_device(timelines, task))
		return false;
	if (followed && suspects_made_way(suspects, task))
		return true;
	if (task == suspects->woken || (task->now.cpu != event->cpu) != suspects->remote)
		return false;
	if (suspects->remote && !awake)
		return (followed || task->irq_thread || timelines->exact_switches) &&
		       task->now.start_ns + IPI_NS >= event->time_ns;
	if (timelines->exact_switches)
		return task_is_current(timelines, task);
	if (!followed || suspects->remote)
		return followed;
	if (!suspects_had_job(suspects, task) ||
	    (task->seen_ns != event->time_ns && !task_is_current(timelines, task)))
		return false;
	if (suspects_yielded_to_thread(suspects, task))
		return false;
	/* It has left its rest, but this look is yet to tell of that: so it began later. */
	if (!awake && task->resting && task->seen_ns != event->time_ns && !task->worker)
		return false;
	if (task->actor.prio <= suspects->woken->actor.prio)
		return true;
	/* One that it outranks would have had to make way at once, and so was running just then. */
	if (task->actor.prio > suspects->top_prio)
		return false;
	if (task_is_current(timelines, task))
		return true;
	if (suspects->woken_ns == event->time_ns)
		return event->task->prio <= suspects->woken->actor.prio;
	return task->left_ns + SWITCH_NS >= suspects->woken_ns;
}

static void suspects_weigh(struct suspects *suspects, const struct task_timeline *task)
{
	if (task->seen_ns == suspects->event->time_ns && task->now.cpu == suspects->event->cpu &&
	    task != suspects->woken && prio_is_realtime(task->actor.prio) &&
	    task->actor.prio < suspects->top_prio && suspects_had_job(suspects, task) &&
	    task->left_ns + SWITCH_NS >= suspects->woken_ns)
		suspects->top_prio = task->actor.prio;
}

static bool task_follows(const struct timelines *timelines, const struct task_timeline *task,
			 const struct task_timeline *other)
{
	return task->woken_by == other->tid || timelines_descends(timelines, task->tid, other, other->roused_ns);
}

/* Whether @task was given its job by @asker, in its present job, and has had it all along. */
static bool task_was_asked(const struct task_timeline *task, const struct task_timeline *asker,
			   const struct event *event)
{
	return task->roused_by == asker->tid && task->roused_ns >= asker->roused_ns &&
	       task->roused_ns + event->task_state.window_ns < event->time_ns;
}

/* One that is long busy, as a CPU's hog is, would be a suspect every time. */
static bool suspects_pass_over(const struct suspects *suspects, const struct task_timeline *task)
{
	const struct task_timeline *woken = suspects->woken;

	return (suspects->remote || !suspects->timelines->exact_switches) && woken->resting &&
	       task->roused_ns < suspects->fresh_ns && (task->tid != woken->wakers[0].tid || !woken->wakers[0].streak);
}

/* Of the tasks of one chain, the last to have been woken is the likeliest. */
static void suspects_add(struct suspects *suspects, const struct task_timeline *task)
{
	const struct task_timeline *other = suspects->likeliest;

	if (suspects_pass_over(suspects, task)) {
		suspects->passed_over = true;
		return;
	}
	if (task->tid == suspects->woken->wakers[0].tid)
		suspects->usual = task;
	if (task_was_asked(task, suspects->woken, suspects->event))
		suspects->asked = task;
	if (suspects->remote && task_is_current(suspects->timelines, task) &&
	    (!suspects->running || task->roused_ns > suspects->running->roused_ns))
		suspects->running = task;
	if (!other || task_follows(suspects->timelines, task, other))
		suspects->likeliest = task;
	else if (!task_follows(suspects->timelines, other, task))
		suspects->several = true;
}

static void suspects_round_up(struct suspects *suspects, uint64_t fresh_ns)
{
	const struct task_timeline *task;

	suspects->fresh_ns = max_u64(fresh_ns, 1);
	suspects->passed_over = false;
	dict_for_each(task, &suspects->timelines->tasks.all)
		if (suspects_admit(suspects, task))
			suspects_add(suspects, task);
}

/* The recorder wakes nobody. */
static bool timelines_overlook(const struct timelines *timelines, int32_t tid)
{
	const struct task_timeline *task = timelines_find(timelines, tid);

	return tid && (!task || (!task->irq_thread && (!task->polled || task->now.vague))) &&
	       tid != (int32_t)facts_number(&timelines->model->facts, "pmuread.pid");
}

/* Whether a task has been running that is no suspect, and yet may have done it. */
static bool suspects_may_lack(const struct suspects *suspects)
{
	const struct timelines *timelines = suspects->timelines;
	const struct event *event = suspects->event;
	const struct model *model = timelines->model;

	if (suspects->passed_over)
		return true;
	if (!timelines->exact_switches && !prio_is_realtime(suspects->woken->actor.prio) &&
	    (timelines_overlook(timelines, event->task->tid) || timelines_overlook(timelines, suspects->first_tid)))
		return true;
	for (uint64_t cpus = model->setup.info.online_cpus; cpus; cpus &= cpus - 1) {
		uint32_t cpu = __builtin_ctzll(cpus);
		const struct task *task = model->cpus[cpu].task;

		if (cpu != event->cpu && !task_is_idle(task) && task->tid != suspects->likeliest->tid)
			return true;
	}
	return false;
}

/* A child's exit ends a wait for it, whichever softirq has run meanwhile. */
static bool softirq_may_wake(const struct task_timeline *task)
{
	return !task->site || task->site_kind != SITE_CHILD;
}

/* Only a task writes to a pipe. If none can be named, a softirq may still have woken that one. */
static bool task_awaits_pipe(const struct timelines *timelines, const struct task_timeline *task)
{
	const struct sleep_site *site = dict_find(&timelines->sites, &task->now.site);

	return site && site->on_pipe;
}

bool timelines_soft_nap_ended(const struct timelines *timelines, const struct event *event,
			      const struct task_timeline *task)
{
	uint64_t since_ns = event->time_ns - min_u64(event->task_state.window_ns + SOFTIRQ_NS, event->time_ns);

	return timelines->model->setup.info.kernel & APMU_KERNEL_RT &&
	       task->due_seen_ns > since_ns && task->roused_ns < since_ns &&
	       timelines->cpus[event->cpu]->handled.time_ns < since_ns;
}

/* The softirq was that of @task's own timer. One that has woken with the timer thread before may have its own. */
static bool softirq_was_for(const struct timelines *timelines, const struct event *event,
			    const struct task_timeline *task, const struct task_timeline *woken)
{
	return woken->wakers[0].timed <= 1 && timelines_soft_nap_ended(timelines, event, task);
}

/* A job that is older than the woken task's last is believed only where nothing else can have done it. */
static const struct task_timeline *suspects_find_slow(struct suspects *suspects)
{
	if (suspects->remote || suspects->event->task_state.after_softirq)
		return NULL;
	suspects_round_up(suspects, 0);
	return suspects->likeliest && !suspects->several && !suspects_may_lack(suspects) ? suspects->likeliest : NULL;
}

/*
 * Of several on other CPUs. A late job is seldom the newest, so the usual waker is still believed
 * then; but a hog that has become that by chance is soon dropped.
 */
static const struct task_timeline *suspects_choose_running(const struct suspects *suspects, struct usual_waker *usual)
{
	if (suspects->usual == suspects->running)
		usual->streak++;
	else if (suspects->usual && usual->streak > CROWD_STREAK)
		usual->streak = min_u64(usual->streak, 2 * NORMAL_STREAK) - 1;
	else
		*usual = (struct usual_waker){ usual->place, suspects->running->tid, .timed = usual->timed };
	return usual->streak >= CROWD_STREAK ? suspects->usual : NULL;
}

/* Where there is doubt, only the task that has lately been the one suspect is believed. */
static const struct task_timeline *guess_task(struct timelines *timelines, const struct event *event,
					      struct task_timeline *woken, uint64_t woken_ns, bool remote)
{
	const struct cpu_timeline *here = &timelines->cpus[event->cpu]->timeline;
	const struct slice *first = cpu_timeline_slice(here, cpu_timeline_find(here, event->time_ns -
		min_u64(event->task_state.window_ns, event->time_ns)));
	struct suspects suspects = {
		timelines, event, woken, woken_ns, remote, first->task.tid, .top_prio = INT32_MAX,
	};
	struct usual_waker *usual = woken->wakers;
	const struct task_timeline *task;

	dict_for_each(task, &timelines->tasks.all)
		suspects_weigh(&suspects, task);
	suspects_round_up(&suspects, woken->roused_ns);
	task = suspects.likeliest;
	if (suspects.several && suspects.running && !suspects.asked)
		return suspects_choose_running(&suspects, usual);
	if (suspects.several)
		return suspects.usual ?: suspects.asked;
	if (!task) {
		usual->tid = 0;
		return suspects.passed_over ? suspects_find_slow(&suspects) : NULL;
	}
	if (!remote && event->task_state.after_softirq && softirq_may_wake(woken) && !task->worker &&
	    !task_runs_timers(task) && !softirq_was_for(timelines, event, task, woken)) {
		if (!task_awaits_pipe(timelines, woken))
			return suspects.usual ?: suspects.asked;
		/* On RT the pipe's writer may be told of only after its reader. */
		suspects.passed_over |= timelines->model->setup.info.kernel & APMU_KERNEL_RT && !suspects.usual &&
					!timelines_soft_nap_ended(timelines, event, task);
	}
	usual->streak = suspects.usual ? usual->streak + 1 : 0;
	usual->tid = task->tid;
	if (task->thread_depth || task == suspects.asked || !suspects_may_lack(&suspects))
		return task;
	return usual->streak >= (prio_is_realtime(woken->actor.prio) ? 1 : NORMAL_STREAK) ? task : NULL;
}

/* A disk or a timer ends these sleeps, whichever task happens to be running. */
static bool sleep_ends_by_itself(const struct timelines *timelines, const struct task_timeline *task)
{
	const struct sleep_site *site = dict_find(&timelines->sites, &task->now.site);

	return site && (site->io || site->fault || site->timed);
}

bool timelines_irq_is_device(const struct timelines *timelines, int32_t irq)
{
	return irq_is_device(model_irq(timelines->model, irq));
}

/* It runs as soon as the handler ends, before any task; a look may have come in its midst. */
const struct edge *timelines_softirq_source(struct timelines *timelines, const struct event *event)
{
	const struct edge *handled = &timelines_cpu(timelines, event->cpu)->handled;

	return event->task_state.after_softirq && handled->time_ns &&
	       handled->time_ns + event->task_state.window_ns + SOFTIRQ_NS >= event->time_ns ? handled : NULL;
}

static void wakers_turn_to(struct usual_waker wakers[USUAL_WAKERS], uint32_t place)
{
	struct usual_waker found = { .place = place };
	size_t at = 0;

	while (at < USUAL_WAKERS - 1 && wakers[at].place != place)
		at++;
	if (wakers[at].place == place)
		found = wakers[at];
	memmove(wakers + 1, wakers, at * sizeof(*wakers));
	wakers[0] = found;
}

struct edge timelines_guess_waker(struct timelines *timelines, const struct event *event,
				  struct task_timeline *task, uint64_t woken_ns)
{
	const struct event_task_state *seen = &event->task_state;
	const struct edge *handled = softirq_may_wake(task) ? timelines_softirq_source(timelines, event) : NULL;
	struct edge edge = timelines_context(timelines, event);
	bool in_handler = edge.kind == EDGE_IRQ || edge.kind == EDGE_TIMER;
	/* An IPI has not brought a task that has run already. No handler writes to a pipe. */
	bool remote = (timelines_in_ipi(timelines, event) ||
		       (in_handler && !seen->earlier && task_awaits_pipe(timelines, task))) &&
		      woken_ns == event->time_ns;
	const struct task_timeline *waker = NULL, *timer_thread, *running = timelines_find(timelines, event->task->tid);

	if (task_runs_timers(task) && task->resting)
		timelines_rouse_timer_thread(timelines, event, task, woken_ns);
	wakers_turn_to(task->wakers, task->site ? task->place : 0);
	edge.guessed = true;
	if (in_handler && !remote && !seen->earlier &&
	    (edge.kind == EDGE_TIMER || timelines_irq_is_device(timelines, edge.irq)))
		return edge;
	timer_thread = remote || !task->resting ? NULL : timelines_guess_timer_thread(timelines, event, task, handled);
	/* Whether that handler's softirq did it or its thread, which is at work, the response is the same. */
	if (!remote && handled && !task->worker && running && running->thread_depth &&
	    model_irq(timelines->model, handled->irq)->thread.tid == running->tid)
		waker = running;
	else if (!remote && handled && !timer_thread && (!task->wakers[0].tid || task->worker || task_runs_timers(task)))
		return (struct edge){
			max_u64(woken_ns, handled->time_ns), handled->since_ns, .tid = handled->tid, .irq = handled->irq,
			.kind = EDGE_SOFTIRQ, .cpu = event->cpu, .guessed = true,
		};
	else if (!sleep_ends_by_itself(timelines, task))
		waker = guess_task(timelines, event, task, woken_ns, remote);
	if (!waker && remote && timelines_in_ipi(timelines, event))
		return edge;
	if (waker ? task_runs_timers(waker) && !task_serves_device(timelines, waker) : !!timer_thread)
		return timelines_guess_timer(timelines, event, task, waker ?: timer_thread, woken_ns);
	/* Of its two jobs in this window it was the first, which is taken to have ended at once. */
	if (waker && waker->lapped_ns == event->time_ns)
		woken_ns = event->time_ns - min_u64(seen->window_ns, event->time_ns);
	return (struct edge){
		woken_ns, woken_ns, .tid = waker ? waker->tid : 0, .irq = INCIDENT_NO_IRQ,
		.kind = waker ? EDGE_TASK : EDGE_NONE, .cpu = event->cpu, .guessed = true,
		.probable = waker && !waker->thread_depth && !timelines->exact_switches,
	};
}
