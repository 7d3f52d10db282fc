// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/walk.h"

#include "base/order.h"

#define NORMAL_PRIO 120

static void walk_along(const struct walk *walk, struct hop hop, const struct task_timeline *task,
		       uint64_t from_ns, uint64_t to_ns);

static void part_rename_as_of_one_hop(struct part *part)
{
	if (part->holder.comm && part->holder.prio <= part->waiter.prio)
		*part = (struct part){
			part->phase, CAUSE_HIGHER_PRIORITY, part->holder.comm, part->ns,
			.task = part->holder, .measured = true, .who = part->waiter,
		};
	else if (part->cause == CAUSE_CONTENTION)
		part->cause = CAUSE_HIGHER_PRIORITY;
	else if (part->asleep && !part->holder.comm && part->phase == PHASE_THREAD_RUN)
		part->cause = CAUSE_OWN_WORK;
}

void walk_charge(const struct walk *walk, const struct hop *hop, struct part *part, uint64_t ns)
{
	if (!ns)
		return;
	part->ns = ns;
	part->phase = hop->phase;
	if (hop->phase == PHASE_TASK_WAIT && !hop->asked && part->task.tid == hop->who.tid &&
	    part->task.comm)
		part->phase = PHASE_TASK_RUN;
	part->who = part->who.comm ? part->who : hop->who;
	part->measured &= !hop->guessed;
	part->asked = hop->asked;
	part->cpu = hop->cpu;
	part->lock = hop->lock;
	part->waiter = hop->waiter;
	part->holder = hop->holder;
	part->holder_guessed = hop->holder_guessed;
	for (const struct hop *up = hop->up; up; up = up->up)
		part->via[up->depth] = up->who.comm;
	if (timelines_are_of_one_hop(walk->timelines))
		part_rename_as_of_one_hop(part);
	incident_add(walk->incident, part);
}

static void walk_unknown(const struct walk *walk, const struct hop *hop, uint64_t ns)
{
	walk_charge(walk, hop, &(struct part){}, ns);
}

/* The hop to whoever @hop waits for. Past the last, it takes the place of the one before. */
static struct hop hop_from(const struct hop *hop)
{
	struct hop next = *hop;

	if (hop->who.comm && hop->depth < INCIDENT_MAX_HOPS) {
		next.up = hop;
		next.depth++;
	}
	next.edge_ns = 0;
	next.queued = false;
	next.softirq = false;
	return next;
}

static bool path_has(const struct hop *hop, int32_t tid)
{
	for (; hop; hop = hop->up)
		if (hop->who.tid == tid)
			return true;
	return false;
}

static void walk_follow(const struct walk *walk, const struct hop *hop, struct hop next, int32_t tid,
			uint64_t from_ns, uint64_t to_ns)
{
	const struct task_timeline *task = timelines_find(walk->timelines, tid);

	if (task && hop->depth < INCIDENT_MAX_HOPS)
		walk_along(walk, next, task, from_ns, to_ns);
	else
		walk_unknown(walk, hop, to_ns - from_ns);
}

/* What a sleep was for, as far as its place and the interrupt that ended it can tell. */
static struct part walk_sleep_part(const struct walk *walk, const struct hop *hop,
				   const struct interval *sleep, const struct edge *edge)
{
	const struct sleep_site *site = dict_find(&walk->timelines->sites, &sleep->site);
	bool reclaiming = sleep->reclaiming || (site && walk->timelines->looks && blame_is_reclaiming(&site->stack));
	const char *disk = edge->disk ?: hop->disk ?: site && site->io ? sleep->label : NULL;
	struct part part = { .task = hop->who, .asleep = true };

	if (site)
		part.stack = site->stack;
	if (site && site->on_lock && !reclaiming)
		return part;
	if (reclaiming) {
		part.cause = CAUSE_MEMORY;
		part.culprit = "reclaim";
	} else if (site && site->fault) {
		part.cause = CAUSE_PAGE_FAULT;
		part.culprit = sleep->label ?: "";
	} else if (disk || (site && site->io)) {
		part.cause = CAUSE_IO;
		part.culprit = disk ?: "";
	} else if ((site && site->timed) || (edge->kind == EDGE_TIMER && site)) {
		part.cause = CAUSE_SLEEP;
	} else if (edge->kind && edge->irq >= 0 && edge->kind != EDGE_TIMER &&
		   !(model_irq(walk->timelines->model, edge->irq)->flags & APMU_IRQ_PER_CPU)) {
		part.cause = CAUSE_DEVICE;
		part.culprit = model_irq(walk->timelines->model, edge->irq)->name;
	}
	part.measured = part.cause != CAUSE_UNKNOWN;
	return part;
}

/* A soft timer waits for its interrupt, and then for all that the thread which runs it does. */
static void walk_timer_thread(const struct walk *walk, const struct hop *hop, const struct edge *edge,
			      uint64_t from_ns, uint64_t to_ns)
{
	const struct task_timeline *thread = timelines_find(walk->timelines, edge->timer_thread);
	const struct task_timelines *tasks = &walk->timelines->tasks;
	const struct interval *woken = thread ? &thread->now : NULL;
	struct hop next = hop_from(hop);
	uint64_t split_ns;

	while (woken && woken->start_ns >= to_ns)
		woken = interval_before(tasks, woken);
	/* A look may date its wake-up too late. */
	split_ns = woken && woken->state == INTERVAL_ASLEEP && !woken->holder ? to_ns : 0;
	while (woken && !split_ns && !woken->roused && woken->start_ns > from_ns)
		woken = interval_before(tasks, woken);
	if (!woken)
		return walk_unknown(walk, hop, to_ns - from_ns);
	split_ns = split_ns ?: max_u64(woken->start_ns, from_ns);
	next.who = thread->actor;
	/* Any other had softirqs disabled, for work that is no part of the response. */
	next.asked |= !actor_is_timer_thread(&thread->actor);
	if (split_ns > from_ns)
		walk_awake(walk, &next, &(struct interval){ .start_ns = from_ns, .cpu = edge->cpu }, from_ns, split_ns);
	if (to_ns > split_ns)
		walk_follow(walk, hop, next, thread->tid, split_ns, to_ns);
}

/* From when the handler was entered, the timer due or the softirq raised. */
static void walk_interrupt(const struct walk *walk, const struct hop *hop, const struct edge *edge,
			   uint64_t from_ns, uint64_t to_ns)
{
	struct interval awake = { .start_ns = edge->since_ns, .cpu = edge->cpu };
	struct hop next = edge->kind == EDGE_TIMER ? *hop : hop_from(hop);
	struct part part;

	if (edge->timer_thread)
		return walk_timer_thread(walk, hop, edge, from_ns, to_ns);
	if (edge->kind == EDGE_IRQ) {
		part = walk_handler(walk, edge->irq);
		next.phase = hop->asked ? hop->phase : PHASE_HANDLER;
		next.who = (struct actor){ .comm = model_irq(walk->timelines->model, edge->irq)->name };
		walk_charge(walk, &next, &part, to_ns - from_ns);
		return;
	}
	if (edge->kind == EDGE_SOFTIRQ) {
		next.softirq = true;
		next.phase = hop->asked ? hop->phase : PHASE_SOFTIRQ;
		next.who = timelines_cpu(walk->timelines, edge->cpu)->ksoftirqd;
		if (!next.who.comm)
			next.who = (struct actor){ TASK_UNKNOWN_TID, NORMAL_PRIO, "ksoftirqd" };
	} else if (!hop->asked && hop->phase == PHASE_TASK_RUN) {
		next.phase = PHASE_TASK_WAIT;
	}
	walk_awake(walk, &next, &awake, from_ns, to_ns);
}

/* Across @edge, which ended @sleep. With @handed, it handed a job on, and answered no request. */
static void walk_across(const struct walk *walk, const struct hop *hop, const struct interval *sleep,
			const struct edge *edge, bool handed, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t split_ns = !edge->kind || edge->kind == EDGE_TASK ? to_ns :
			    min_u64(max_u64(edge->since_ns, from_ns), to_ns);
	struct part part = walk_sleep_part(walk, hop, sleep, edge);
	struct hop next = hop_from(hop);

	next.asked |= !handed;
	next.guessed |= handed ? edge->probable : edge->guessed;
	next.disk = edge->disk ?: hop->disk;
	next.edge_ns = edge->time_ns;
	if (edge->tid && part.cause != CAUSE_PAGE_FAULT && part.cause != CAUSE_MEMORY && split_ns > from_ns)
		walk_follow(walk, hop, next, edge->tid, from_ns, split_ns);
	else
		walk_charge(walk, hop, &part, split_ns - from_ns);
	if (to_ns == split_ns)
		return;
	next = *hop;
	next.asked |= !handed && edge->kind != EDGE_TIMER;
	walk_interrupt(walk, &next, edge, split_ns, to_ns);
}

static void walk_asleep(const struct walk *walk, const struct hop *hop, const struct interval *sleep,
			const struct interval *after, uint64_t from_ns, uint64_t to_ns)
{
	const struct sleep_site *site = dict_find(&walk->timelines->sites, &sleep->site);
	const struct edge *edge = after && !after->dequeued ? &after->edge : &(struct edge){};
	bool by_task = edge->kind == EDGE_TASK && !(edge->guessed && sleep->holder);
	const struct task_timeline *holder;
	struct hop next;

	holder = sleep->holder || (site && site->on_lock) ?
		 timelines_find(walk->timelines, by_task ? edge->tid : sleep->holder) : NULL;
	if (!holder)
		return walk_across(walk, hop, sleep, edge, after && after->roused && !sleep->site &&
				   edge->kind != EDGE_NONE, from_ns, to_ns);
	next = hop_from(hop);
	next.asked = true;
	next.lock = sleep->lock;
	next.lock_id = sleep->lock_id;
	next.waiter = sleep->lock_id && sleep->lock_id == hop->lock_id ? hop->waiter : hop->who;
	next.holder = holder->actor;
	if (holder->tid == sleep->holder)
		next.holder.prio = sleep->holder_prio;
	next.holder_guessed = by_task && edge->guessed;
	/* In a deadlock the path comes back to where it has been. */
	if (!after && path_has(hop, holder->tid))
		return walk_unknown(walk, hop, to_ns - from_ns);
	walk_follow(walk, hop, next, holder->tid, from_ns, to_ns);
}

static enum phase walk_phase(const struct hop *hop, const struct task_timeline *task,
			     const struct interval *interval)
{
	if (hop->asked)
		return hop->phase;
	if (hop->queued)
		return PHASE_WORK_WAIT;
	if (interval->work)
		return PHASE_WORK_RUN;
	if (task->irq_thread)
		return interval->working ? PHASE_THREAD_RUN : PHASE_THREAD_WAIT;
	return interval->state == INTERVAL_ASLEEP ? PHASE_TASK_RUN : PHASE_TASK_WAIT;
}

/* Whether all that the task did before @interval has nothing to do with the wait. */
static bool walk_leaves_at(const struct walk *walk, const struct hop *hop,
			   const struct task_timeline *task, const struct interval *interval,
			   uint64_t from_ns)
{
	const struct interval *before = interval_before(&walk->timelines->tasks, interval);
	const struct edge *edge = &interval->edge;

	/* Until it was given the lock, another had it. */
	if (hop->holder.comm && task->tid == hop->holder.tid)
		return before && before->lock_id && before->lock_id == hop->lock_id &&
		       interval->state == INTERVAL_AWAKE && !interval->dequeued;
	if (task->tid == walk->first_tid)
		return false;
	/* It may seem to have gone to rest just before it woke the other. Its next job is another response. */
	if (hop->edge_ns && interval->start_ns > hop->edge_ns)
		return false;
	if (interval->dequeued)
		return !hop->queued;
	/* Where sleeps are not recorded, each is taken for rest. Between marks most are not. */
	if (walk->incident->marked && !timelines_know_sleeps(walk->timelines))
		return false;
	/* One that is waiting for it gave it this job only afterwards, however early a look has put that. */
	if (edge->guessed && edge->tid && path_has(hop->up, edge->tid))
		return false;
	return interval->roused && edge->kind && (edge->tid || edge->since_ns <= from_ns);
}

/* The time before @interval, in which its job was on its way to it. */
static void walk_upstream(const struct walk *walk, struct hop hop, const struct task_timeline *task,
			  const struct interval *interval, uint64_t from_ns, uint64_t to_ns)
{
	const struct interval *before = interval_before(&walk->timelines->tasks, interval);
	uint64_t split_ns = !interval->dequeued ? to_ns :
			    min_u64(max_u64(interval->edge.time_ns, from_ns), to_ns);

	if (before && before->lock_id && !interval->dequeued)
		return walk_asleep(walk, &hop, before, interval, from_ns, to_ns);
	if (split_ns > from_ns)
		walk_across(walk, &hop, before && !interval->dequeued ? before : &(struct interval){},
			    &interval->edge, true, from_ns, split_ns);
	hop.queued = true;
	if (to_ns > split_ns)
		walk_along(walk, hop, task, split_ns, to_ns);
}

static void walk_along(const struct walk *walk, struct hop hop, const struct task_timeline *task,
		       uint64_t from_ns, uint64_t to_ns)
{
	const struct task_timelines *tasks = &walk->timelines->tasks;
	const struct interval *interval = &task->now, *other;
	bool handed = false;

	/* The time asked for may end before the job has come to it. A sleep is still explained by what ended it. */
	for (; interval->start_ns > from_ns; interval = other) {
		other = interval_before(tasks, interval);
		handed = (interval->start_ns <= max_u64(to_ns, hop.edge_ns) ||
			  (other && other->start_ns < to_ns && other->state == INTERVAL_ASLEEP)) &&
			 walk_leaves_at(walk, &hop, task, interval, from_ns);
		if (handed || !other)
			break;
	}
	hop.who = task->actor;
	hop.phase = walk_phase(&hop, task, interval);
	if (handed)
		walk_upstream(walk, hop, task, interval, from_ns, min_u64(interval->start_ns, to_ns));
	else if (interval->start_ns > from_ns)
		walk_unknown(walk, &hop, min_u64(interval->start_ns, to_ns) - from_ns);
	for (; interval && interval->start_ns < to_ns; interval = other) {
		uint64_t start_ns = max_u64(interval->start_ns, from_ns), end_ns;

		other = interval_after(tasks, task, interval);
		end_ns = other ? min_u64(other->start_ns, to_ns) : to_ns;
		hop.phase = walk_phase(&hop, task, interval);
		hop.cpu = interval->cpu + 1;
		hop.who.prio = interval->state ? interval->prio : task->actor.prio;
		if (end_ns <= start_ns)
			continue;
		if (interval->lost || !interval->state ||
		    (interval->vague && interval->state != INTERVAL_AWAKE))
			walk_unknown(walk, &hop, end_ns - start_ns);
		else if (interval->state == INTERVAL_AWAKE)
			walk_awake(walk, &hop, interval, start_ns, end_ns);
		else
			walk_asleep(walk, &hop, interval, other, start_ns, end_ns);
	}
}

void walk_task(const struct walk *walk, const struct task_timeline *task, uint64_t from_ns,
	       uint64_t to_ns)
{
	if (to_ns > from_ns)
		walk_along(walk, (struct hop){ .edge_ns = walk->item_ns }, task, from_ns, to_ns);
}

void walk_edge(const struct walk *walk, const struct edge *edge, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t split_ns = edge->time_ns ? min_u64(max_u64(edge->time_ns, from_ns), to_ns) : to_ns;

	if (to_ns <= from_ns)
		return;
	walk_across(walk, &(struct hop){}, &(struct interval){}, edge, true, from_ns, split_ns);
	walk_unknown(walk, &(struct hop){ .phase = PHASE_WORK_WAIT }, to_ns - split_ns);
}

void walk_cpu(const struct walk *walk, const struct task_timeline *task, uint32_t cpu,
	      uint64_t from_ns, uint64_t to_ns)
{
	if (to_ns > from_ns)
		walk_awake(walk, &(struct hop){ .who = task->actor, .phase = PHASE_OVERRUN },
			   &(struct interval){ .start_ns = from_ns, .cpu = cpu }, from_ns, to_ns);
}
