// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/incident.h"

#include <string.h>

#include "base/mem.h"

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
		[PHASE_TASK_WAIT] = "task-wait",
		[PHASE_OVERRUN] = "overrun",
	};

	return names[phase];
}

void incident_begin(struct incident *incident, uint32_t cpu, uint64_t start_ns)
{
	/* There is one of these for every interrupt: leave the parts alone. */
	memset(incident, 0, offsetof(struct incident, parts));
	incident->irq = INCIDENT_NO_IRQ;
	incident->cpu = cpu;
	incident->start_ns = start_ns;
}

struct incident *incident_copy(const struct incident *incident)
{
	struct incident *copy = mem_zalloc(sizeof(*copy));

	return memcpy(copy, incident, offsetof(struct incident, parts) +
		      incident->nr_parts * sizeof(*incident->parts));
}

static bool part_is_like(const struct part *part, const struct part *like)
{
	if (part->phase != like->phase || part->cause != like->cause ||
	    part->asleep != like->asleep || part->outside != like->outside)
		return false;
	return part->cause == CAUSE_UNKNOWN ||
	       (part->culprit == like->culprit && part->task.tid == like->task.tid);
}

/* A sample that lacks a frame, or comes just after the slow function, must not move the blame. */
static void part_merge_stack(struct part *part, const struct part *like)
{
	struct callers stack;
	uint64_t ns;

	if (!like->stack.count)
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
	part->samples += like->samples;
	part->measured |= like->measured;
	part->passed_over |= like->passed_over;
	part->holder_slept |= like->holder_slept;
	if (like->wake.late_ns > part->wake.late_ns)
		part->wake = like->wake;
	part_merge_stack(part, like);
	if (like->preemptor.tid == part->preemptor.tid) {
		part->preempted_ns += like->preempted_ns;
	} else if (like->preempted_ns > part->preempted_ns) {
		part->preemptor = like->preemptor;
		part->preempted_ns = like->preempted_ns;
	}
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
	*next = (struct part){ .phase = next->phase, .ns = next->ns + least->ns };
	memmove(least, least + 1, (parts + --incident->nr_parts - least) * sizeof(*least));
}

struct part *incident_add(struct incident *incident, const struct part *like)
{
	struct part *part;

	incident->latency_ns += like->ns;
	for (part = incident->parts; part < incident->parts + incident->nr_parts; part++) {
		if (part_is_like(part, like)) {
			part_merge(part, like);
			return part;
		}
	}
	if (incident->nr_parts == INCIDENT_MAX_PARTS)
		incident_make_room(incident);
	part = &incident->parts[incident->nr_parts++];
	*part = *like;
	part->stack_ns = like->stack.count ? like->ns : 0;
	return part;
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
	if (part->cause == CAUSE_UNKNOWN)
		part->culprit = "";
	if (!part->culprit)
		part->culprit = blame_function(&part->stack, names);
	if (!part->culprit && part->cause == CAUSE_OWN_WORK)
		part->culprit = part->phase == PHASE_OVERRUN ? part->task.comm : incident->irq_name;
	if (!part->culprit)
		part->culprit = "";
}

/* One culprit may stand in the way in several phases. */
static uint64_t incident_share(const struct incident *incident, const struct part *of)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++) {
		const struct part *part = &incident->parts[i];

		if (part->cause == of->cause && !strcmp(part->culprit, of->culprit))
			ns += part->ns;
	}
	return ns;
}

void incident_conclude(struct incident *incident, struct names *names)
{
	const struct part *main;
	uint64_t most_ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++)
		part_name_culprit(&incident->parts[i], incident, names);
	for (size_t i = 0; i < incident->nr_parts; i++) {
		uint64_t ns = incident_share(incident, &incident->parts[i]);

		if (ns > most_ns ||
		    (ns == most_ns && incident->parts[i].ns > incident_main(incident)->ns)) {
			most_ns = ns;
			incident->main = i;
		}
	}
	main = incident_main(incident);
	incident->cause = main->cause;
	incident->culprit = names_intern_weakly(names, main->culprit);
	incident->measured = main->measured && 2 * most_ns >= incident->latency_ns;
	incident->console = blame_is_printing(&main->stack);
}

void part_mark_names(const struct part *part, struct names *names)
{
	names_mark(names, part->culprit);
	names_mark(names, part->task.comm);
	names_mark(names, part->preemptor.comm);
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
