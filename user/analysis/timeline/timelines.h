/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recent past of every CPU and task, in fixed memory. timelines_add() takes
 * each event, whatever kind of kernel it comes from, and says what it has changed.
 */
#ifndef ANALYSIS_TIMELINE_TIMELINES_H
#define ANALYSIS_TIMELINE_TIMELINES_H

#include "analysis/timeline/cpu_timeline.h"
#include "analysis/timeline/task_timeline.h"

#define TIMELINES_VECTORS	10
#define TIMELINES_QUEUED	128

struct timelines_cpu {
	struct cpu_timeline timeline;
	struct edge raised[TIMELINES_VECTORS];	/* of the softirqs that are pending */
	struct edge serving[TIMELINES_VECTORS];	/* of those that are running: on RT, maybe several */
	bool served;				/* that has woken or queued something */
	struct actor ksoftirqd;
	int32_t timer_thread;	/* that looks have met */
	uint64_t pending_ns;	/* since when they have found soft timers waiting, or 0 */
	const char *disk;	/* whose I/O the running context is completing */
	uint64_t disk_ns;
	uint32_t disk_level;
	struct edge handled;	/* the latest device's handler, from its entry to its exit; or the end of its thread */
	uint64_t turned[3];	/* its counts, when the window last turned */
};

/* What an event has done to tasks. Each is NULL for none. */
struct change {
	struct task_timeline *ran;	/* it got its CPU, at some time in a window */
	uint64_t ran_ns, window_ns;

	struct task_timeline *strayed;	/* it is back from a CPU that is not recorded, or no longer watched */
	struct task_timeline *slept;	/* see its @resting */
	uint64_t asleep_ns;
	bool exited;

	struct task_timeline *woken;	/* its present interval has the edge */
	uint64_t slept_ns;		/* since when it had slept */
	bool had_slept;			/* else it was still on its way to the sleep */
	bool rested;
	bool due;			/* by a timer whose due time is known */

	struct task_timeline *repeated;	/* it has done routine jobs, from its rest since @slept_ns */

	bool turned;			/* a quarter of some window has passed */
};

struct queued_work {
	uint32_t work;
	struct edge edge;
};

struct timelines {
	struct model *model;
	bool exact_switches, exact_wakes, exact_sleeps;
	bool looks;		/* they tell of the watched tasks' sleeps and wake-ups */
	struct task_timelines tasks;
	struct dict sites;
	struct timelines_cpu *cpus[APMU_MAX_CPUS];
	struct queued_work queued[TIMELINES_QUEUED];
	uint32_t turned_intervals;
	struct change change;
};

/* See task_timelines_init() for @task_size. */
void timelines_init(struct timelines *timelines, struct model *model, size_t task_size);
void timelines_free(struct timelines *timelines);

const struct change *timelines_add(struct timelines *timelines, const struct event *event);

struct timelines_cpu *timelines_cpu(struct timelines *timelines, uint32_t number);
struct task_timeline *timelines_task(struct timelines *timelines, const struct event *event,
				     int32_t tid);

static inline struct task_timeline *timelines_find(const struct timelines *timelines, int32_t tid)
{
	return dict_find(&timelines->tasks.all, &tid);
}

/* Whether it is a timer thread that is watched all the time, as on PREEMPT_RT without tracepoints. */
static inline bool task_runs_timers(const struct task_timeline *task)
{
	return task->polled && !task->worker && task->flags & APMU_TASK_KTHREAD && actor_is_timer_thread(&task->actor);
}

/* Whether its timer has been said to be due in the handler that began at @entry_ns, which is 0 for none. */
static inline bool task_fell_due_in(const struct task_timeline *task, uint64_t entry_ns)
{
	return entry_ns && task->due_seen_ns >= entry_ns;
}

/* Whatever is running on the event's CPU, as the start of an edge. */
struct edge timelines_context(struct timelines *timelines, const struct event *event);

static inline bool timelines_in_ipi(const struct timelines *timelines, const struct event *event)
{
	const struct spans *spans = &timelines->model->cpus[event->cpu].spans;

	return spans->depth && model_irq(timelines->model, spans->irqs[spans->depth - 1].number)->flags & APMU_IRQ_IPI;
}

/* Whether @task has set the task @tid going since @since_ns, itself or through others. */
bool timelines_descends(const struct timelines *timelines, int32_t tid, const struct task_timeline *task,
			uint64_t since_ns);

void timelines_mark_names(const struct timelines *timelines, struct names *names);

/* Whether the place of each sleep is known, and so when a task is back at rest. */
static inline bool timelines_know_sleeps(const struct timelines *timelines)
{
	return timelines->exact_sleeps || timelines->looks;
}

/* Before sleeps could be followed, causes had fewer names. Such a recording keeps those. */
static inline bool timelines_are_of_one_hop(const struct timelines *timelines)
{
	return !(timelines->model->setup.info.features & APMU_RECORD_WAITS);
}

/* The rest is shared by the files that add events. */

void timelines_wake(struct timelines *timelines, struct task_timeline *task, struct edge edge,
		    uint32_t cpu);
struct interval *timelines_rise(struct timelines *timelines, struct task_timeline *task,
				uint64_t now_ns, uint32_t cpu);
void timelines_fall_asleep(struct timelines *timelines, struct task_timeline *task,
			   enum apmu_state state, uint64_t time_ns, uint32_t cpu);
void timelines_add_sleep(struct timelines *timelines, const struct event *event);
void timelines_add_switch(struct timelines *timelines, const struct event *event);
void timelines_add_jobs(struct timelines *timelines, const struct event *event);
void timelines_add_raise(struct timelines *timelines, const struct event *event);
void timelines_add_softirq(struct timelines *timelines, const struct event *event);
void timelines_add_work(struct timelines *timelines, const struct event *event);
void timelines_sight(struct timelines *timelines, const struct event *event);
void timelines_add_look(struct timelines *timelines, const struct event *event);

bool timelines_irq_is_device(const struct timelines *timelines, int32_t irq);

/* The handler whose softirq has run in the window of the look @event; or NULL. */
const struct edge *timelines_softirq_source(struct timelines *timelines, const struct event *event);

/* On PREEMPT_RT, whether a timer has ended a nap in the midst of @task's job in this look's window. */
bool timelines_soft_nap_ended(const struct timelines *timelines, const struct event *event,
			      const struct task_timeline *task);

/* Who is likely to have woken @task, which the look @event has found awake since @woken_ns. */
struct edge timelines_guess_waker(struct timelines *timelines, const struct event *event,
				  struct task_timeline *task, uint64_t woken_ns);

/* The look @event has found the CPU's timer thread out of its rest since @woken_ns. */
void timelines_rouse_timer_thread(struct timelines *timelines, const struct event *event,
				  struct task_timeline *thread, uint64_t woken_ns);

/*
 * The CPU's timer thread, if it is watched, and @task has time after time woken just as that ran;
 * or NULL. With @by_device a device's softirq has run too, and this time does not count.
 */
const struct task_timeline *timelines_guess_timer_thread(struct timelines *timelines, const struct event *event,
							 struct task_timeline *task, bool by_device);

/* The edge of a timer that @thread has run for @task. */
struct edge timelines_guess_timer(struct timelines *timelines, const struct event *event,
				  const struct task_timeline *task, const struct task_timeline *thread,
				  uint64_t woken_ns);

#endif
