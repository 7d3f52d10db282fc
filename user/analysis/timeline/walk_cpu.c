// SPDX-License-Identifier: GPL-2.0
/* The time in which a task was awake is charged to whatever its CPU was doing. */
#include "analysis/timeline/walk.h"
#include "base/order.h"

#define NEAR_SLICES 16

struct visit {
	const struct walk *walk;
	const struct hop *hop;
	const struct interval *interval;
	struct cpu_timeline *cpu;
};

static struct callers handler_stack(struct model *model, int32_t number)
{
	const struct irq *irq = model_irq(model, number);

	return (struct callers){ irq->handler && !(irq->flags & APMU_IRQ_TIMER), { irq->handler } };
}

void incident_name_handlers(struct incident *incident, struct model *model)
{
	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts; part++)
		if (part->cause == CAUSE_HARDIRQ)
			part->stack = handler_stack(model, part->irq);
}

struct part walk_handler(const struct walk *walk, int32_t number)
{
	const struct irq *irq = model_irq(walk->timelines->model, number);
	struct part part = {
		.cause = CAUSE_OWN_WORK, .irq = number, .measured = true,
		.stack = handler_stack(walk->timelines->model, number),
	};

	if (number != walk->incident->irq) {
		part.cause = CAUSE_HARDIRQ;
		part.culprit = irq->name;
	}
	return part;
}

/* No rival: the task itself, the IRQ's thread finishing its loop, or a task that it has set going. */
static bool visit_is_own(const struct visit *visit, const struct actor *task, uint64_t since_ns)
{
	const struct incident *incident = visit->walk->incident;
	const struct hop *hop = visit->hop;
	const struct task_timeline *waiter;

	if (task->tid == hop->who.tid)
		return true;
	if (hop->queued || hop->softirq || hop->holder.comm || task->tid <= 0 || incident->marked)
		return false;
	waiter = timelines_find(visit->walk->timelines, hop->who.tid);
	return (incident->thread.comm && task->tid == incident->thread.tid &&
		since_ns < visit->interval->start_ns + 2ULL * BLACKOUT_BREAK_NS) ||
	       (waiter && timelines_descends(visit->walk->timelines, task->tid, waiter,
					     incident->start_ns));
}

/* @task ran, and is the one waited for or works for the same response. */
static void visit_blame_work(const struct visit *visit, const struct actor *task, struct part *part)
{
	const struct task_timeline *timeline = timelines_find(visit->walk->timelines, task->tid);
	const struct hop *hop = visit->hop;
	bool self = task->tid == hop->who.tid;
	const char *work = self ? visit->interval->work : NULL;
	bool program = timeline && !(timeline->flags & APMU_TASK_KTHREAD) && !timeline->irq_thread;
	bool looks = visit->walk->timelines->looks;
	bool reclaiming = visit->interval->reclaiming || (looks && blame_is_reclaiming(&part->stack));

	part->measured = true;
	if (looks)
		work = blame_work_item(&part->stack, &visit->walk->timelines->model->names);
	if (self && (reclaiming || blame_is_compacting(&part->stack))) {
		part->cause = CAUSE_MEMORY;
		part->culprit = reclaiming ? "reclaim" : "compaction";
	} else if (self && blame_is_on_lock(&part->stack) &&
		   !timelines_are_of_one_hop(visit->walk->timelines)) {
		/* It spins, and nothing says on whom. */
		part->measured = false;
	} else if (hop->disk) {
		part->cause = CAUSE_IO;
		part->culprit = hop->disk;
	} else if (hop->asked || hop->queued || (program && (hop->up || !self)) || (looks && work)) {
		part->cause = CAUSE_SLOW_PEER;
		part->culprit = work && *work ? work : task->comm;
		part->job = program && !hop->holder.comm;
	} else {
		part->cause = CAUSE_OWN_WORK;
		part->job = program;
		if (work && *work && !part->stack.count)
			part->stack.names[part->stack.count++] = work;
	}
}

/* A real-time task is passed over only when all such have used up their time. */
static void visit_blame_throttle(const struct visit *visit, struct part *part)
{
	const struct actor *hog = cpu_timeline_hog(visit->cpu);

	part->passed_over = true;
	if (hog)
		*part = (struct part){
			.cause = CAUSE_RT_THROTTLED, .culprit = hog->comm, .task = *hog,
			.job = hog->tid == visit->hop->who.tid,
		};
}

/* Now and then a task's stack cannot be had as it makes way. A section that has shown it before is known by its work. */
static void visit_recall_section(const struct visit *visit, struct part *part)
{
	struct callers outer = part->stack;

	callers_narrow(&outer, &visit->cpu->section);
	if (callers_agree(&part->stack, &visit->cpu->inside) && callers_agree(&outer, &visit->cpu->section))
		part->stack = outer;
}

static void visit_blame_rival(const struct visit *visit, const struct cpu_sample *sample,
			      struct part *part)
{
	const struct actor *task = &part->task, *waiter = &visit->hop->who;
	uint32_t flags = sample ? sample->flags : 0;
	bool stuck = flags & (APMU_SAMPLE_NO_PREEMPT | APMU_SAMPLE_BH_OFF) && flags & APMU_SAMPLE_RESCHED;
	bool realtime = prio_is_realtime(task->prio);

	if (actor_outranks(task, waiter) && (!stuck || realtime)) {
		part->cause = realtime && task->prio < waiter->prio ? CAUSE_HIGHER_PRIORITY :
								      CAUSE_CONTENTION;
		part->culprit = task->comm;
		part->measured = sample || visit->walk->timelines->exact_switches;
	} else if (stuck && (task->tid || !blame_is_idle(&part->stack))) {
		part->cause = CAUSE_PREEMPT_OFF;
		part->pinpointed = sample->yielded;
		part->measured = true;
		if (!sample->yielded)
			visit_recall_section(visit, part);
	} else if (sample && !(flags & APMU_SAMPLE_RESCHED) && prio_is_realtime(waiter->prio)) {
		visit_blame_throttle(visit, part);
	}
}

static void visit_blame_softirq(const struct visit *visit, const struct slice *slice,
				struct part *part)
{
	struct names *names = &visit->walk->timelines->model->names;

	part->task = (struct actor){};
	part->measured = true;
	part->cause = visit->hop->softirq && !visit->hop->asked ? CAUSE_OWN_WORK : CAUSE_SOFTIRQ;
	part->culprit = blame_softirq(&part->stack, names) ?: event_softirq_name(slice->vector);
	if (visit->hop->softirq)
		part->who = (struct actor){ .comm = "softirq" };
}

static struct part visit_slice(const struct visit *visit, const struct slice *slice)
{
	const struct cpu_sample *sample = cpu_timeline_sample(visit->cpu, slice);
	struct part part = { .task = slice->task };
	bool own = visit_is_own(visit, &slice->task, slice->start_ns);

	/* One from before the wait says nothing of whether the scheduler wanted a change. */
	if (sample && sample->time_ns < visit->interval->start_ns && slice->kind == SLICE_TASK)
		sample = NULL;
	if (slice->kind == SLICE_LOST || (visit->interval->vague && !own))
		return (struct part){};
	if (slice->kind == SLICE_HANDLER)
		part = walk_handler(visit->walk, slice->irq);
	if (sample)
		part.stack = *cpu_timeline_stack(visit->cpu, visit->walk->timelines->model, slice);
	if (slice->kind == SLICE_HANDLER)
		return part;
	if (slice->kind == SLICE_SOFTIRQ || (sample && sample->flags & APMU_SAMPLE_SOFTIRQ &&
					     !(visit->walk->timelines->model->setup.config.record &
					       APMU_RECORD_SOFTIRQ)))
		visit_blame_softirq(visit, slice, &part);
	else if (own)
		visit_blame_work(visit, &slice->task, &part);
	else
		visit_blame_rival(visit, sample, &part);
	return part;
}

/* Since when the task has wanted its CPU. A loss of records ends an interval, but no wait. */
static uint64_t visit_awake_ns(const struct visit *visit)
{
	const struct interval *interval = visit->interval, *before;

	while (!interval->edge.time_ns && (before = interval_before(&visit->walk->timelines->tasks, interval)) &&
	       before->state == INTERVAL_AWAKE && before->cpu == interval->cpu)
		interval = before;
	return interval->start_ns;
}

/* Whether a sample shows the task passed over, in the normal tasks' turns before that slice. */
static bool visit_finds_throttle(const struct visit *visit, uint64_t number)
{
	const struct cpu_timeline *cpu = visit->cpu;

	for (int i = 0; i < NEAR_SLICES; i++) {
		const struct slice *slice = cpu_timeline_slice(cpu, --number);
		const struct cpu_sample *sample = slice ? cpu_timeline_sample(cpu, slice) : NULL;

		if (!slice || cpu->nr_slices - number > CPU_SLICES || slice->kind == SLICE_LOST ||
		    prio_is_realtime(slice->task.prio))
			break;
		if (sample)
			return !(sample->flags & APMU_SAMPLE_RESCHED) && sample->time_ns >= visit_awake_ns(visit);
	}
	return false;
}

/* Throttling lasts until a real-time task runs again, so a normal task's turn needs no sample of its own. */
static void visit_extend_throttle(const struct visit *visit, uint64_t number, struct part *part)
{
	const struct slice *slice = cpu_timeline_slice(visit->cpu, number);

	if (!part->cause && !part->passed_over && !slice->sample && slice->kind == SLICE_TASK &&
	    slice->task.tid > 0 && !prio_is_realtime(slice->task.prio) && !visit->interval->vague &&
	    prio_is_realtime(visit->hop->who.prio) && cpu_timeline_hog(visit->cpu) &&
	    visit_finds_throttle(visit, number))
		visit_blame_throttle(visit, part);
}

static void visit_slices(const struct visit *visit, uint64_t from_ns, uint64_t to_ns)
{
	const struct cpu_timeline *cpu = visit->cpu;
	uint64_t number = cpu_timeline_find(cpu, from_ns);
	const struct slice *slice = cpu_timeline_slice(cpu, number), *next;
	uint64_t known_ns = slice ? min_u64(max_u64(slice->start_ns, from_ns), to_ns) : to_ns;

	walk_charge(visit->walk, visit->hop, &(struct part){}, known_ns - from_ns);
	for (from_ns = known_ns; slice && from_ns < to_ns; slice = next) {
		uint64_t end_ns, length_ns, ns, brief_ns = 0;
		struct part part = visit_slice(visit, slice);

		visit_extend_throttle(visit, number, &part);
		next = cpu_timeline_slice(cpu, ++number);
		end_ns = next ? next->start_ns : max_u64(to_ns, cpu->last_ns);
		length_ns = end_ns - slice->start_ns;
		ns = min_u64(end_ns, to_ns) - from_ns;
		from_ns += ns;
		/* Brief handlers are part of any CPU's day, until they come as a storm. */
		if (4ULL * slice->brief_ns > length_ns && slice->brief_ns > BLACKOUT_BREAK_NS)
			brief_ns = min_u64(ns * slice->brief_ns / length_ns, ns);
		walk_charge(visit->walk, visit->hop, &part, ns - brief_ns);
		if (brief_ns) {
			part = walk_handler(visit->walk, slice->irq);
			walk_charge(visit->walk, visit->hop, &part, brief_ns);
		}
	}
}

static struct part visit_mask(const struct visit *visit, const struct mask *mask)
{
	const struct actor *task = &mask->part.task;
	struct part part = { .task = *task, .stack = mask->part.stack };

	if (mask->part.outside)
		return mask->part;
	if (visit_is_own(visit, task, mask->start_ns))
		visit_blame_work(visit, task, &part);
	else if (visit->interval->vague)
		part = (struct part){};
	else if (actor_outranks(task, &visit->hop->who) && prio_is_realtime(task->prio))
		visit_blame_rival(visit, &(struct cpu_sample){}, &part);
	else
		part = mask->part;
	return part;
}

void walk_awake(const struct walk *walk, const struct hop *hop, const struct interval *interval,
		uint64_t from_ns, uint64_t to_ns)
{
	const struct visit visit = {
		walk, hop, interval, &timelines_cpu(walk->timelines, interval->cpu)->timeline
	};
	const struct mask *mask;
	struct part part;

	if (interval->label)
		return walk_charge(walk, hop, &(struct part){
			.cause = CAUSE_CGROUP_THROTTLED, .culprit = interval->label, .measured = true,
		}, to_ns - from_ns);
	while (from_ns < to_ns && (mask = blackout_mask_in(&visit.cpu->blackout, from_ns, to_ns))) {
		uint64_t start_ns = max_u64(mask->start_ns, from_ns);

		visit_slices(&visit, from_ns, start_ns);
		from_ns = min_u64(mask->end_ns, to_ns);
		part = visit_mask(&visit, mask);
		walk_charge(walk, hop, &part, from_ns - start_ns);
	}
	visit_slices(&visit, from_ns, to_ns);
}
