// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/timelines.h"

#include "base/mem.h"
#include "base/order.h"

/* A completion wakes its waiters within this time. */
#define COMPLETION_NS		200000

void timelines_init(struct timelines *timelines, struct model *model, size_t task_size)
{
	const struct apmu_config *config = &model->setup.config;

	timelines->model = model;
	timelines->exact_switches = config->switch_source != APMU_SOURCE_INFERRED &&
				    config->switch_source != APMU_SOURCE_NONE;
	timelines->exact_wakes = timelines->exact_switches && config->record & APMU_RECORD_WAKE;
	timelines->exact_sleeps = timelines->exact_wakes && config->record & APMU_RECORD_WAITS;
	timelines->looks = config->record & APMU_RECORD_LOOKS;
	timelines->sites = DICT(struct sleep_site, key);
	task_timelines_init(&timelines->tasks, task_size);
}

void timelines_free(struct timelines *timelines)
{
	for (size_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (timelines->cpus[i])
			blackout_free(&timelines->cpus[i]->timeline.blackout);
		free(timelines->cpus[i]);
	}
	task_timelines_free(&timelines->tasks);
	dict_free(&timelines->sites);
}

struct timelines_cpu *timelines_cpu(struct timelines *timelines, uint32_t number)
{
	struct timelines_cpu **cpu = &timelines->cpus[number % APMU_MAX_CPUS];

	if (!*cpu)
		*cpu = mem_zalloc(sizeof(**cpu));
	return *cpu;
}

struct task_timeline *timelines_task(struct timelines *timelines, const struct event *event,
				     int32_t tid)
{
	return task_timelines_get(&timelines->tasks, model_task(timelines->model, event->cpu, tid));
}

/* How deep in interrupts the event's CPU is. */
static uint32_t timelines_level(const struct timelines *timelines, const struct event *event)
{
	const struct spans *spans = &timelines->model->cpus[event->cpu].spans;

	return 2 * spans->depth + spans->in_softirq;
}

struct edge timelines_context(struct timelines *timelines, const struct event *event)
{
	const struct spans *spans = &timelines->model->cpus[event->cpu].spans;
	const struct timelines_cpu *cpu = timelines_cpu(timelines, event->cpu);
	const struct edge *serving = &cpu->serving[spans->softirq.number % TIMELINES_VECTORS];
	struct edge edge = { .since_ns = event->time_ns, .irq = INCIDENT_NO_IRQ };

	if (spans->depth) {
		edge.irq = spans->irqs[spans->depth - 1].number;
		edge.since_ns = spans->irqs[spans->depth - 1].start_ns;
		edge.kind = model_irq(timelines->model, edge.irq)->flags & APMU_IRQ_TIMER ?
			    EDGE_TIMER : EDGE_IRQ;
	} else if (spans->in_softirq && serving->kind) {
		edge = *serving;
	} else if (event->task->tid > 0) {
		edge.kind = EDGE_TASK;
		edge.tid = event->task->tid;
	}
	edge.time_ns = event->time_ns;
	edge.cpu = event->cpu;
	edge.disk = event->time_ns < cpu->disk_ns + COMPLETION_NS &&
		    timelines_level(timelines, event) == cpu->disk_level ? cpu->disk : NULL;
	return edge;
}

/* Wake-ups */

static bool timelines_records(const struct timelines *timelines, uint32_t cpu)
{
	return timelines->model->setup.config.cpus >> cpu % APMU_MAX_CPUS & 1;
}

struct interval *timelines_rise(struct timelines *timelines, struct task_timeline *task,
				uint64_t now_ns, uint32_t cpu)
{
	struct task_timeline *holder = task->now.holder && !timelines->exact_switches ?
				       timelines_find(timelines, task->now.holder) : NULL;
	struct interval *now;

	if (task->now.state && !timelines_records(timelines, task->now.cpu))
		timelines->change.strayed = task;
	now = task_timeline_enter(&timelines->tasks, task, INTERVAL_AWAKE, now_ns);
	now->cpu = cpu % APMU_MAX_CPUS;
	now->lost = !timelines_records(timelines, cpu);
	/* The module looked at the holder only for this task's sake. */
	if (holder && !holder->polled && !holder->irq_thread)
		task_timeline_split(&timelines->tasks, holder, now_ns)->vague = true;
	return now;
}

bool timelines_descends(const struct timelines *timelines, int32_t tid, const struct task_timeline *task,
			uint64_t since_ns)
{
	const struct task_timeline *peer = timelines_find(timelines, tid);

	for (int hops = 0; peer && peer->roused_ns >= since_ns && hops < INCIDENT_MAX_HOPS;
	     hops++) {
		if (peer->roused_by == task->tid)
			return true;
		peer = timelines_find(timelines, peer->roused_by);
	}
	return false;
}

/* Without tracepoints, who woke an unwatched task is never known. */
static enum rest_end timelines_sleep_end(const struct timelines *timelines,
					 const struct task_timeline *task, const struct edge *edge)
{
	const struct task_timeline *waker = timelines_find(timelines, edge->tid);

	if (timelines_descends(timelines, edge->tid, task, task->roused_ns))
		return REST_END_REPLY;
	if (timelines->looks && (!edge->kind || (waker && !waker->polled && !waker->irq_thread)))
		return REST_END_UNKNOWN;
	/* This task may be the one that woke its waker, unseen. */
	if (edge->probable && waker && waker->roused_unseen && waker->roused_ns >= task->roused_ns)
		return REST_END_UNKNOWN;
	return edge->probable ? REST_END_PROBABLY_OTHER : REST_END_OTHER;
}

void timelines_wake(struct timelines *timelines, struct task_timeline *task, struct edge edge,
		    uint32_t cpu)
{
	struct change *change = &timelines->change;
	struct task_timeline *waker = edge.tid ? timelines_find(timelines, edge.tid) : NULL;
	struct interval *now;

	edge.time_ns = max_u64(edge.time_ns, task->now.start_ns);
	if (waker)
		waker->handed_ns = edge.time_ns;
	change->woken = task;
	change->slept_ns = task->now.start_ns;
	change->had_slept = task->now.state == INTERVAL_ASLEEP;
	change->rested = !task->thread_depth && !task->now.work;
	if (change->rested && task->site && task_timeline_is(task, INTERVAL_ASLEEP))
		change->rested = rest_learn(&task->rest, task->place, task->site_kind,
					    edge.time_ns - task->now.start_ns,
					    timelines_sleep_end(timelines, task, &edge));
	task->site = 0;
	task->woken_by = edge.tid;
	now = timelines_rise(timelines, task, edge.time_ns, cpu);
	now->edge = edge;
	now->roused = change->rested;
	if (!change->rested)
		return;
	task->roused_ns = edge.time_ns;
	task->roused_by = edge.tid;
	task->roused_unseen = !edge.kind;
	task->run_ns = 0;
}

static void timelines_add_wake(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->wake.task.tid);
	struct edge edge = timelines_context(timelines, event);
	uint32_t cpu = event->wake.last_cpu % APMU_MAX_CPUS;

	/* A handler's thread is woken after its exit. One that is at work goes back to sleep. */
	if (task->irq_thread && event->time_ns < task->asked_ns + BLACKOUT_BREAK_NS)
		edge = (struct edge){ .time_ns = event->time_ns };
	/* This one too is woken on an interrupt's way out, and not by the task that it struck. */
	if (task->flags & APMU_TASK_KTHREAD && actor_is_ksoftirqd(&task->actor)) {
		timelines_cpu(timelines, cpu)->ksoftirqd = task->actor;
		edge = (struct edge){ .time_ns = event->time_ns };
	} else if (!timelines->model->cpus[event->cpu].spans.depth) {
		timelines_cpu(timelines, event->cpu)->served = true;
	}
	/* It may be woken before it has left its CPU, or by what a record has already told of. */
	if (!task_timeline_is(task, INTERVAL_AWAKE) && timelines->model->cpus[cpu].task->tid != task->tid)
		timelines_wake(timelines, task, edge, cpu);
	else if (timelines->model->cpus[cpu].task->tid == task->tid && cpu != event->cpu)
		task->woken_early = edge;
}

/* A soft timer is due at each interrupt until it has been run, and one handler wakes a task only once. */
static bool timer_is_repeat(const struct task_timeline *task, uint64_t due_ns, uint64_t entry_ns)
{
	return due_ns == task->due_ns || task_fell_due_in(task, entry_ns);
}

static void timelines_add_timer(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->timer_due.task.tid);
	const struct blackout *blackout = &timelines_cpu(timelines, event->cpu)->timeline.blackout;
	uint64_t due_ns = event_due_ns(event);
	struct edge edge = timelines_context(timelines, event);
	const struct actor runner = actor_of(event->task);
	uint64_t entry_ns = blackout->handler_ns;

	if (timer_is_repeat(task, due_ns, entry_ns) || (task->irq_thread && !task->thread_depth) ||
	    (!timelines->exact_switches && (!task->polled || task->worker)))
		return;
	task->due_seen_ns = event->time_ns;
	task->due_ns = due_ns;
	edge.kind = EDGE_TIMER;
	edge.since_ns = due_ns;
	edge.tid = 0;
	/* On RT any task runs the softirqs that came while it had them disabled. */
	if (!entry_ns && (timelines->model->setup.info.kernel & APMU_KERNEL_RT || actor_is_ksoftirqd(&runner)))
		edge.timer_thread = runner.tid;
	if (task_timeline_is(task, INTERVAL_AWAKE) && (timelines->exact_switches || timelines->looks)) {
		/* It had not even fallen asleep. If the timer is long due, its job has overrun. */
		if (event->timer_due.late_ns <= BLACKOUT_BREAK_NS || task->thread_depth)
			return;
		task->site = 0;
	} else if (task_timeline_is(task, INTERVAL_AWAKE)) {
		/* To be on a timer again it must have run, since the look in the last interrupt. */
		timelines->change.ran = task;
		timelines->change.ran_ns = event->time_ns;
		timelines->change.window_ns = event->time_ns - blackout->handled_ns;
	}
	timelines_wake(timelines, task, edge, event->cpu);
	timelines->change.due = true;
}

static void timelines_add_migration(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->change.task.tid);
	struct interval *now = &task->now;

	/* One that is being woken goes on from wherever it last ran. */
	if (now->state != INTERVAL_AWAKE ||
	    (now->lost && (!now->edge.time_ns || event->time_ns > now->start_ns + BLACKOUT_BREAK_NS)))
		return;
	task_timeline_split(&timelines->tasks, task, event->time_ns);
	now->cpu = event->change.value % APMU_MAX_CPUS;
	now->lost = !timelines_records(timelines, now->cpu);
}

/* Threads, labels and losses */

static void timelines_add_thread(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task = timelines_task(timelines, event, event->thread.task.tid);
	struct cpu_timeline *cpu = &timelines_cpu(timelines, event->cpu)->timeline;

	task->irq_thread = true;
	task->actor.prio = event->thread.task.prio;
	if (event->type == EVENT_THREAD_WAKE) {
		task->asked_ns = event->time_ns;
		if (!task->thread_depth && !task_timeline_is(task, INTERVAL_AWAKE))
			timelines_wake(timelines, task, timelines_context(timelines, event),
				       task->now.state ? task->now.cpu : event->cpu);
		return;
	}
	if (event->type == EVENT_THREAD_START && event->kernel_stack.nr_frames)
		cpu_timeline_blame_blocker(cpu, timelines->model, event, task->roused_ns);
	if (event->type == EVENT_THREAD_START ? task->thread_depth++ :
						task->thread_depth && --task->thread_depth)
		return;
	timelines_rise(timelines, task, event->time_ns, event->cpu);
	if (!task->thread_depth && !timelines->exact_switches)
		task->now.state = INTERVAL_ASLEEP;
	/* A handler that was forced into a thread has its softirqs run there, as it ends. */
	if (!task->thread_depth && timelines->looks)
		timelines_cpu(timelines, event->cpu)->handled = (struct edge){
			event->time_ns, event->time_ns, .tid = task->tid, .irq = event->thread.irq,
		};
}

static void timelines_add_label(struct timelines *timelines, const struct event *event)
{
	struct timelines_cpu *cpu = timelines_cpu(timelines, event->cpu);
	struct task_timeline *task;
	const char *text;

	if (event->label.kind <= APMU_LABEL_END)
		return;
	text = names_intern_weakly(&timelines->model->names, event->label.text);
	if (event->label.kind == APMU_LABEL_DISK) {
		cpu->disk = text;
		cpu->disk_ns = event->time_ns;
		cpu->disk_level = timelines_level(timelines, event);
		return;
	}
	task = timelines_task(timelines, event, event->label.task.tid);
	if (event->label.kind == APMU_LABEL_FILE)
		task->file = text;
	if (event->label.kind == APMU_LABEL_AWAITED)
		task->disk = text;
	if (event->label.kind != APMU_LABEL_CGROUP)
		return;
	/* It may have been throttled since before the session, or before a loss. */
	if (!task_timeline_is(task, INTERVAL_AWAKE))
		timelines_rise(timelines, task, event->time_ns, event->cpu)->label = text;
	else if (!task->now.label)
		task_timeline_split(&timelines->tasks, task, event->time_ns)->label = text;
}

static void timelines_lose(struct timelines *timelines, const struct event *event)
{
	struct task_timeline *task;

	dict_for_each(task, &timelines->tasks.all) {
		uint64_t known_ns = timelines_cpu(timelines, task->now.cpu)->timeline.last_ns;

		if (task->now.state && !task->now.lost)
			task_timeline_split(&timelines->tasks, task, known_ns)->lost = true;
		task->now.work = NULL;
		task->now.reclaiming = false;
		task->thread_depth = 0;
		task->site = 0;
		task->roused_ns = 0;
		task->poll_known = false;
		task->falling = APMU_STATE_RUNNABLE;
	}
	memset(timelines->queued, 0, sizeof(timelines->queued));
	for (uint32_t i = 0; i < APMU_MAX_CPUS; i++) {
		struct timelines_cpu *cpu = timelines->cpus[i];

		if (!cpu || (event->type == EVENT_LOST && i != event->cpu))
			continue;
		cpu_timeline_lose(&cpu->timeline, event->time_ns);
		memset(cpu->raised, 0, sizeof(cpu->raised));
		cpu->pending_ns = 0;
	}
}

static void timelines_dispatch(struct timelines *timelines, const struct event *event)
{
	switch (event->type) {
	case EVENT_SWITCH:
		return timelines_add_switch(timelines, event);
	case EVENT_WAKE:
		return timelines_add_wake(timelines, event);
	case EVENT_TIMER_DUE:
		return timelines_add_timer(timelines, event);
	case EVENT_SLEEP:
		return timelines_add_sleep(timelines, event);
	case EVENT_MIGRATE:
		return timelines_add_migration(timelines, event);
	case EVENT_THREAD_WAKE:
	case EVENT_THREAD_START:
	case EVENT_THREAD_END:
		return timelines_add_thread(timelines, event);
	case EVENT_SOFTIRQ_RAISE:
		return timelines_add_raise(timelines, event);
	case EVENT_SOFTIRQ_SERVED:
		timelines_cpu(timelines, event->cpu)->pending_ns = 0;
		return;
	case EVENT_SOFTIRQ_ENTRY:
		return timelines_add_softirq(timelines, event);
	case EVENT_WORK_QUEUE:
	case EVENT_WORK_START:
	case EVENT_WORK_END:
		return timelines_add_work(timelines, event);
	case EVENT_LABEL:
		return timelines_add_label(timelines, event);
	case EVENT_RECLAIM:
		timelines_rise(timelines, timelines_task(timelines, event, event->change.task.tid),
			       event->time_ns, event->cpu)->reclaiming = event->change.value;
		return;
	default:
		return timelines_sight(timelines, event);
	}
}

static bool timelines_turn(struct timelines *timelines, struct timelines_cpu *cpu)
{
	const struct cpu_timeline *timeline = &cpu->timeline;

	if (timelines->tasks.nr_intervals - timelines->turned_intervals < TASK_INTERVALS / 4 &&
	    timeline->nr_slices - cpu->turned[0] < CPU_SLICES / 4 &&
	    (uint32_t)(timeline->nr_samples - cpu->turned[1]) < CPU_SAMPLES / 4 &&
	    timeline->blackout.nr_masks - cpu->turned[2] < BLACKOUT_MASKS / 4)
		return false;
	timelines->turned_intervals = timelines->tasks.nr_intervals;
	cpu->turned[0] = timeline->nr_slices;
	cpu->turned[1] = timeline->nr_samples;
	cpu->turned[2] = timeline->blackout.nr_masks;
	return true;
}

const struct change *timelines_add(struct timelines *timelines, const struct event *event)
{
	struct timelines_cpu *cpu = timelines_cpu(timelines, event->cpu);

	timelines->change = (struct change){};
	task_timelines_trim(&timelines->tasks);
	if (cpu->disk && timelines_level(timelines, event) < cpu->disk_level)
		cpu->disk = NULL;
	if (event->type == EVENT_LOST || event->type == EVENT_GAP) {
		timelines_lose(timelines, event);
	} else if (event->type == EVENT_JOBS) {
		timelines_add_jobs(timelines, event);
	} else if (event->type == EVENT_MISSED_WAIT) {
		/* It is past, and says nothing of now. */
		timelines_task(timelines, event, event->long_wait.task.tid);
	} else {
		cpu_timeline_add(&cpu->timeline, timelines->model, event);
		timelines_dispatch(timelines, event);
	}
	timelines->change.turned = timelines_turn(timelines, cpu);
	return &timelines->change;
}

void timelines_mark_names(const struct timelines *timelines, struct names *names)
{
	task_timelines_mark_names(&timelines->tasks, names);
	for (size_t i = 0; i < TIMELINES_QUEUED; i++)
		names_mark(names, timelines->queued[i].edge.disk);
	for (size_t i = 0; i < APMU_MAX_CPUS; i++) {
		if (!timelines->cpus[i])
			continue;
		cpu_timeline_mark_names(&timelines->cpus[i]->timeline, names);
		names_mark(names, timelines->cpus[i]->ksoftirqd.comm);
		names_mark(names, timelines->cpus[i]->disk);
	}
}
