// SPDX-License-Identifier: GPL-2.0
/* Which wake-ups a timer thread has made, and since when each was due, where no tracepoint says. */
#include "analysis/timeline/timelines.h"
#include "base/order.h"

/* A task wakes by chance as a timer thread runs, but hardly so many times in a row. */
#define TIMED_STREAK	3

/* A timer thread is woken on the way out of an interrupt, which may have been held off. */
static uint64_t guess_raise_ns(struct timelines *timelines, const struct event *event, uint64_t woken_ns)
{
	const struct blackout *blackout = &timelines_cpu(timelines, event->cpu)->timeline.blackout;
	uint64_t end_ns = blackout_end(blackout);

	if (end_ns + event->task_state.window_ns + BLACKOUT_BREAK_NS < event->time_ns || end_ns > woken_ns)
		return woken_ns;
	return blackout_start(blackout, end_ns, 0);
}

void timelines_rouse_timer_thread(struct timelines *timelines, const struct event *event,
				  struct task_timeline *thread, uint64_t woken_ns)
{
	thread->raised_ns = guess_raise_ns(timelines, event, woken_ns);
	timelines_cpu(timelines, event->cpu)->timer_thread = thread->tid;
}

/* When it was due cannot be seen: take the earliest that it may be. */
struct edge timelines_guess_timer(struct timelines *timelines, const struct event *event,
				  const struct task_timeline *task, const struct task_timeline *thread,
				  uint64_t woken_ns)
{
	bool told = task_timeline_is(thread, INTERVAL_AWAKE) || thread->seen_ns == event->time_ns ||
		    thread->now.cpu != event->cpu;
	uint64_t since_ns = told ? thread->raised_ns : guess_raise_ns(timelines, event, woken_ns);
	uint64_t pending_ns = timelines_cpu(timelines, thread->now.cpu)->pending_ns;

	if (pending_ns > task->now.start_ns)
		since_ns = min_u64(since_ns, pending_ns);
	return (struct edge){
		woken_ns, min_u64(max_u64(since_ns, task->now.start_ns), woken_ns), .irq = INCIDENT_NO_IRQ,
		.timer_thread = thread->tid, .kind = EDGE_TIMER, .cpu = thread->now.cpu, .guessed = true,
	};
}

/* The two take turns at the timer's locks, so a look cannot put them in order. */
const struct task_timeline *timelines_guess_timer_thread(struct timelines *timelines, const struct event *event,
							 struct task_timeline *task, bool by_device)
{
	const struct task_timeline *thread = timelines_find(timelines, timelines_cpu(timelines, event->cpu)->timer_thread);
	struct usual_waker *usual = task->wakers;

	if (!thread || thread == task || !task_runs_timers(thread))
		return NULL;
	if (event->task_state.after_softirq || (task_timeline_is(thread, INTERVAL_AWAKE) && thread->run_ns))
		usual->timed += usual->timed < TIMED_STREAK && !by_device;
	else
		usual->timed = 0;
	return usual->timed == TIMED_STREAK ? thread : NULL;
}
