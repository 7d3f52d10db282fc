// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/incident.h"

#include <string.h>

#include "base/mem.h"
#include "base/order.h"

#define SLIVER_NS 20000

const char *cause_name(enum cause cause)
{
	static const char *const names[NR_CAUSES] = {
		[CAUSE_UNKNOWN] = "unknown",
		[CAUSE_IRQS_OFF] = "irqs-off",
		[CAUSE_PREEMPT_OFF] = "preempt-off",
		[CAUSE_HARDIRQ] = "hardirq",
		[CAUSE_SOFTIRQ] = "softirq",
		[CAUSE_HIGHER_PRIORITY] = "higher-priority-task",
		[CAUSE_INVERSION] = "priority-inversion",
		[CAUSE_IDLE_EXIT] = "idle-exit",
		[CAUSE_FIRMWARE] = "firmware",
		[CAUSE_OWN_WORK] = "own-work",
		[CAUSE_RT_THROTTLED] = "rt-throttled",
		[CAUSE_CONTENTION] = "cpu-contention",
		[CAUSE_SLOW_PEER] = "slow-peer",
		[CAUSE_SLEEP] = "sleep",
		[CAUSE_IO] = "io",
		[CAUSE_DEVICE] = "device",
		[CAUSE_PAGE_FAULT] = "page-fault",
		[CAUSE_MEMORY] = "memory",
		[CAUSE_CGROUP_THROTTLED] = "cgroup-throttled",
	};

	return names[cause];
}

const char *phase_name(enum phase phase)
{
	static const char *const names[] = {
		[PHASE_BEFORE_ENTRY] = "before-entry",
		[PHASE_HANDLER] = "handler",
		[PHASE_SOFTIRQ] = "softirq",
		[PHASE_THREAD_WAIT] = "thread-wait",
		[PHASE_THREAD_RUN] = "thread-run",
		[PHASE_WORK_WAIT] = "work-wait",
		[PHASE_WORK_RUN] = "work-run",
		[PHASE_TASK_WAIT] = "task-wait",
		[PHASE_TASK_RUN] = "task-run",
		[PHASE_OVERRUN] = "overrun",
	};

	return names[phase];
}

static struct incident *incident_put(struct incident *to, struct part *parts,
				     const struct incident *incident)
{
	*to = *incident;
	to->parts = parts;
	if (incident->nr_parts)
		memcpy(parts, incident->parts, incident->nr_parts * sizeof(*parts));
	return to;
}

struct incident *incident_open(struct incident_room *room, const struct incident *incident)
{
	return incident_put(&room->incident, room->parts, incident);
}

struct incident *incident_copy(const struct incident *incident)
{
	struct incident *copy = mem_zalloc(sizeof(*copy) + incident->nr_parts * sizeof(struct part));

	return incident_put(copy, (struct part *)(copy + 1), incident);
}

static bool part_is_like(const struct part *part, const struct part *like)
{
	if (part->phase != like->phase || part->cause != like->cause ||
	    part->asleep != like->asleep || part->outside != like->outside ||
	    part->who.tid != like->who.tid || part->holder.tid != like->holder.tid ||
	    part->job != like->job)
		return false;
	return part->cause == CAUSE_UNKNOWN ||
	       (part->culprit == like->culprit && part->task.tid == like->task.tid);
}

/* A sample that lacks a frame, or comes just after the slow function, must not move the blame. */
static void part_merge_stack(struct part *part, const struct part *like)
{
	struct callers stack;
	uint64_t ns;

	if (like->pinpointed) {
		part->pinpointed = true;
		part->stack = like->stack;
		part->strays.count = 0;
	}
	if (!like->stack.count || part->pinpointed)
		return;
	if (!part->stack.count || callers_agree(&part->stack, &like->stack)) {
		callers_narrow(&part->stack, &like->stack);
		part->stack_ns += like->ns;
		return;
	}
	callers_narrow(&part->strays, &like->stack);
	part->strays_ns += like->ns;
	if (part->strays_ns <= part->stack_ns)
		return;
	stack = part->stack;
	ns = part->stack_ns;
	part->stack = part->strays;
	part->stack_ns = part->strays_ns;
	part->strays = stack;
	part->strays_ns = ns;
}

static void part_merge(struct part *part, const struct part *like)
{
	part->ns += like->ns;
	part->measured |= like->measured;
	part->passed_over |= like->passed_over;
	if (like->wake.late_ns > part->wake.late_ns)
		part->wake = like->wake;
	part_merge_stack(part, like);
}

/* Out of room: the smallest part gives way, and its time goes to the next smallest. */
static void incident_make_room(struct incident *incident)
{
	struct part *parts = incident->parts, *least = parts, *next = parts + 1;

	for (struct part *part = parts + 1; part < parts + incident->nr_parts; part++) {
		if (part->ns < least->ns) {
			next = least;
			least = part;
		} else if (part->ns < next->ns) {
			next = part;
		}
	}
	*next = (struct part){ .phase = next->phase, .ns = next->ns + least->ns, .who = next->who };
	memmove(least, least + 1, (parts + --incident->nr_parts - least) * sizeof(*least));
}

void incident_add(struct incident *incident, const struct part *like)
{
	struct part *part;

	incident->latency_ns += like->ns;
	for (part = incident->parts; part < incident->parts + incident->nr_parts; part++) {
		if (part_is_like(part, like)) {
			part_merge(part, like);
			return;
		}
	}
	if (incident->nr_parts == INCIDENT_MAX_PARTS)
		incident_make_room(incident);
	part = &incident->parts[incident->nr_parts++];
	*part = *like;
	part->stack_ns = like->stack.count ? like->ns : 0;
}

void incident_pass_on(struct incident *incident, const char *waiter)
{
	for (struct part *part = incident->parts; part < incident->parts + incident->nr_parts; part++) {
		if (part->cause == CAUSE_OWN_WORK && part->job) {
			part->cause = CAUSE_SLOW_PEER;
			part->culprit = part->task.comm;
		}
		if (!part->who.comm)
			continue;
		memmove(part->via + 1, part->via, sizeof(part->via) - sizeof(*part->via));
		part->via[0] = waiter;
	}
}

void part_blame_firmware(struct part *part)
{
	part->cause = CAUSE_FIRMWARE;
	part->culprit = "";
}

static void part_name_culprit(struct part *part, const struct incident *incident,
			      struct names *names)
{
	/* With a quarter of the time elsewhere, the culprit is whoever called both. */
	if (3 * part->strays_ns >= part->stack_ns)
		callers_narrow(&part->stack, &part->strays);
	if (!part->who.comm)
		part->who = incident->about_task ? incident->task :
						   (struct actor){ .comm = incident->victim };
	if (part->cause == CAUSE_UNKNOWN)
		part->culprit = "";
	if (!part->culprit)
		part->culprit = blame_function(&part->stack, names);
	if (!part->culprit && part->cause == CAUSE_OWN_WORK)
		part->culprit = part->phase > PHASE_THREAD_RUN ? part->task.comm : incident->irq_name;
	if (!part->culprit)
		part->culprit = "";
}

/* One culprit may stand in the way in several phases. With @crowd, so may its likes. */
static uint64_t incident_sum_ns(const struct incident *incident, const struct part *of, bool crowd)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++) {
		const struct part *part = &incident->parts[i];

		if (part_cause(part) == part_cause(of) &&
		    (crowd || !strcmp(part_culprit(part), part_culprit(of))))
			ns += part->ns - part->usual_ns;
	}
	return ns;
}

uint64_t incident_share_ns(const struct incident *incident, const struct part *of)
{
	return incident_sum_ns(incident, of, false);
}

/* The step of the same task's turns with its equals, if @part is one of those; or NULL. */
static struct step *path_find_turns(struct step *steps, size_t count, const struct part *part)
{
	for (struct step *step = steps; part->cause == CAUSE_CONTENTION && step < steps + count; step++)
		if (step->part->cause == CAUSE_CONTENTION && step->part->who.tid == part->who.tid &&
		    step->part->holder.tid == part->holder.tid)
			return step;
	return NULL;
}

size_t incident_path(const struct incident *incident, struct step steps[INCIDENT_MAX_PARTS])
{
	const struct part *main = incident_main(incident);
	uint64_t slivers_ns = 0;
	size_t count = 0;

	for (const struct part *part = incident->parts; part < incident->parts + incident->nr_parts;
	     part++) {
		bool hop = part->cause == CAUSE_OWN_WORK || part->cause == CAUSE_SLOW_PEER;
		struct step *step = path_find_turns(steps, count, part);

		slivers_ns += part->ns;
		if (part->ns < max_u64(SLIVER_NS, incident->latency_ns / 100) && !hop && part != main)
			continue;
		if (!step) {
			step = &steps[count++];
			*step = (struct step){ .part = part };
		} else if (part == main || (step->part != main && part->ns > step->part->ns)) {
			step->part = part;
		}
		step->ns += slivers_ns;
		slivers_ns = 0;
	}
	if (count)
		steps[count - 1].ns += slivers_ns;
	return count;
}

const struct actor *incident_preemptor(const struct incident *incident, uint64_t *ns)
{
	const struct part *main = incident_main(incident);

	*ns = 0;
	if (!main->holder.comm ||
	    (main->cause != CAUSE_HIGHER_PRIORITY && main->cause != CAUSE_CONTENTION))
		return NULL;
	for (size_t i = 0; i < incident->nr_parts; i++)
		if (incident->parts[i].holder.tid == main->holder.tid &&
		    incident->parts[i].task.tid == main->task.tid)
			*ns += incident->parts[i].ns;
	return &main->task;
}

void incident_conclude(struct incident *incident, struct names *names)
{
	uint64_t most[3] = {};
	const struct part *main;

	for (size_t i = 0; i < incident->nr_parts; i++)
		part_name_culprit(&incident->parts[i], incident, names);
	for (size_t i = 0; i < incident->nr_parts; i++) {
		const struct part *part = &incident->parts[i];
		uint64_t size[3] = {
			incident_sum_ns(incident, part, part_cause(part) == CAUSE_CONTENTION),
			incident_share_ns(incident, part), part->ns - part->usual_ns
		};

		if ((order_u64(size[0], most[0]) ?: order_u64(size[1], most[1]) ?:
		     order_u64(size[2], most[2])) > 0) {
			memcpy(most, size, sizeof(most));
			incident->main = i;
		}
	}
	main = incident_main(incident);
	incident->cause = part_cause(main);
	incident->culprit = names_intern_weakly(names, part_culprit(main));
	incident->measured = (main->holder.comm ? !main->holder_guessed : main->measured) &&
			     2 * most[0] >= incident_late_ns(incident);
	incident->console = blame_is_printing(&main->stack);
}

void part_mark_names(const struct part *part, struct names *names)
{
	names_mark(names, part->culprit);
	names_mark(names, part->task.comm);
	names_mark(names, part->who.comm);
	names_mark(names, part->waiter.comm);
	names_mark(names, part->holder.comm);
	for (size_t i = 0; i < INCIDENT_MAX_HOPS; i++)
		names_mark(names, part->via[i]);
}

void incident_mark_names(const struct incident *incident, struct names *names)
{
	names_mark(names, incident->victim);
	names_mark(names, incident->culprit);
	names_mark(names, incident->thread.comm);
	names_mark(names, incident->task.comm);
	for (size_t i = 0; i < incident->nr_parts; i++)
		part_mark_names(&incident->parts[i], names);
}
