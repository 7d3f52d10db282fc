// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/blackout.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/order.h"

/* Between this many short handlers in a row, any other interrupt gets its turn. */
#define MAX_SHORT_RUN	4

void blackout_clear(struct blackout *blackout)
{
	*blackout = (struct blackout){
		.masks = blackout->masks, .nr_masks = blackout->nr_masks, .exits = blackout->exits,
		.clock = blackout->clock,
	};
}

void blackout_free(struct blackout *blackout)
{
	free(blackout->masks);
}

static void blackout_insert(struct blackout *blackout, const struct stretch *stretch)
{
	struct stretch *recent = blackout->recent;
	size_t at;

	if (blackout->count == BLACKOUT_STRETCHES) {
		blackout->count = BLACKOUT_STRETCHES / 2;
		memcpy(recent, recent + blackout->count, blackout->count * sizeof(*recent));
	}
	for (at = blackout->count++; at && recent[at - 1].start_ns > stretch->start_ns; at--)
		recent[at] = recent[at - 1];
	recent[at] = *stretch;
}

/* The longest piece of [@start_ns, @end_ns] that no stretch covers yet. */
static struct stretch blackout_hole(const struct blackout *blackout, uint64_t start_ns,
				    uint64_t end_ns)
{
	struct stretch hole = {};

	for (size_t i = 0; i <= blackout->count && start_ns < end_ns; i++) {
		const struct stretch *next = i < blackout->count ? &blackout->recent[i] : NULL;
		uint64_t until_ns = next ? min_u64(next->start_ns, end_ns) : end_ns;

		if (until_ns > start_ns && until_ns - start_ns > hole.end_ns - hole.start_ns)
			hole = (struct stretch){ .start_ns = start_ns, .end_ns = until_ns };
		if (next)
			start_ns = max_u64(start_ns, next->end_ns);
	}
	return hole;
}

static struct idle_wake blackout_wake(const struct blackout *blackout, uint64_t due_ns,
				      uint64_t late_ns)
{
	uint64_t since_ns = blackout_end(blackout) ?: due_ns;

	return (struct idle_wake){ min_u64(due_ns - min_u64(since_ns, due_ns), UINT32_MAX),
				   min_u64(late_ns, UINT32_MAX) };
}

/*
 * What Linux has held off comes right after the unmask, so never in user code. Nor can
 * the code be blamed that a handler which is not hooked has interrupted. The module's own
 * sections are brief, so whatever made one long came from elsewhere.
 */
static void blackout_blame(struct blackout *blackout, struct stretch *stretch, struct model *model,
			   const struct event *event)
{
	struct part *part = stretch->masked;
	bool exact = event->sample.late_kind == LATE_EXACT;
	uint32_t flags = event->sample.flags;

	if (flags & APMU_SAMPLE_UNSEEN_IRQ)
		return;
	if (blame_is_firmware_call(&part->stack)) {
		part->cause = CAUSE_FIRMWARE;
		part->culprit = blame_function(&part->stack, &model->names);
	} else if (task_is_idle(event->task) && blame_is_idle(&part->stack)) {
		part->wake = blackout_wake(blackout, stretch->start_ns,
					   stretch->end_ns - stretch->start_ns);
		part->cause = idle_exits_add(&blackout->exits, model, event->cpu, part->wake);
		part->culprit = "";
		blackout->woke_ns = event->time_ns;
		stretch->error_ns = 0;
		exact &= part->cause == CAUSE_IDLE_EXIT;
	} else if (flags & (APMU_SAMPLE_USER | APMU_SAMPLE_NO_UNMASK)) {
		/* Unmasked by its priority, an interrupt may take a while to come. */
		part->outside = flags & APMU_SAMPLE_USER ||
				!(model->setup.info.kernel & APMU_KERNEL_NMI);
		exact = false;
	} else if (blame_is_our_unmask(&part->stack)) {
		exact = false;
	} else {
		part->cause = CAUSE_IRQS_OFF;
		part->culprit = blame_function(&part->stack, &model->names);
		/* In a 32-bit kernel a function may end by jumping to the unlock, and be off the stack. */
		exact &= model->setup.info.kernel & APMU_KERNEL_64BIT || !part->stack.count ||
			 !strstr(part->stack.names[0], "unlock_irq");
	}
	part->measured = exact;
}

/*
 * Masked time with few cycles is udelay() or a spinlock, unless firmware takes just as much:
 * it may as well have struck in some short section.
 */
static void blackout_doubt_mask(const struct blackout *blackout, struct part *part, uint64_t ns)
{
	uint64_t apart_ns = max_u64(ns, blackout->firmware_ns) - min_u64(ns, blackout->firmware_ns);

	if (!blackout->firmware_ns || apart_ns > blackout->firmware_error_ns)
		return;
	part->cause = CAUSE_UNKNOWN;
	part->culprit = "";
	part->measured = false;
}

bool blackout_review(const struct blackout *blackout, struct part *part)
{
	if (part->cause != CAUSE_IRQS_OFF || !part->stopped_ns)
		return false;
	blackout_doubt_mask(blackout, part, part->stopped_ns);
	return !blackout->firmware_ns;
}

/* Time that Linux did not mask, and in which few cycles were counted, was the firmware's. */
static void blackout_check_cycles(struct blackout *blackout, const struct model *model)
{
	struct stretch *last = blackout->count ? &blackout->recent[blackout->count - 1] : NULL;
	uint64_t khz = cpu_clock_khz(&blackout->clock, NULL), ns;
	struct part *part = last ? last->masked : NULL;

	if (!part || !blackout->gap_cycles || !khz ||
	    last->end_ns + BLACKOUT_BREAK_NS < blackout->handler_ns)
		return;
	ns = last->end_ns - last->start_ns;
	if (2 * blackout->gap_cycles * NS_PER_MS / khz >= ns + last->error_ns)
		return;
	if (part->outside || blame_is_our_unmask(&part->stack)) {
		part_blame_firmware(part);
		part->outside = true;
		blackout->firmware_ns = ns;
		blackout->firmware_error_ns = max_u64(last->error_ns, setup_probe_ns(&model->setup));
	} else if (part->cause == CAUSE_IRQS_OFF) {
		if (!blackout->has_stopped)
			part->stopped_ns = ns;
		blackout->has_stopped = true;
		blackout_doubt_mask(blackout, part, ns);
	}
}

/*
 * A sample's lateness has 32 bits: a timer's stops there, and a counter's starts
 * again. But the probe's interrupt before this one came within a period of the start.
 */
static uint64_t blackout_due_ns(const struct blackout *blackout, const struct model *model,
				const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	uint64_t due_ns = event->time_ns - min_u64(sample->late_ns, event->time_ns);
	uint64_t last_ns = blackout_end(blackout);
	uint64_t wrap_ns = (double)sample->late_ns / sample->late * UINT32_MAX;

	if (!last_ns || last_ns >= due_ns || task_is_idle(event->task))
		return due_ns;
	if (sample->late_kind == LATE_EXACT ? sample->late < UINT32_MAX :
					      due_ns - last_ns < wrap_ns - wrap_ns / 8)
		return due_ns;
	return min_u64(last_ns + setup_probe_ns(&model->setup), due_ns);
}

static void blackout_add_sample(struct blackout *blackout, struct model *model,
				const struct event *event)
{
	const struct event_sample *sample = &event->sample;
	struct callers stack;
	struct stretch hole;
	struct mask *mask;
	uint64_t due_ns;

	if (sample->late_ns <= BLACKOUT_BREAK_NS || sample->flags & APMU_SAMPLE_NMI)
		return;
	due_ns = blackout_due_ns(blackout, model, event);
	hole = blackout_hole(blackout, due_ns, blackout->handler_ns ?: event->time_ns);
	if (hole.end_ns - hole.start_ns <= BLACKOUT_BREAK_NS)
		return;
	if (hole.start_ns == due_ns && sample->weight > sample->late)
		hole.error_ns = (double)sample->late_ns / sample->late *
				(sample->weight - sample->late);
	callers_read(&stack, model, event);
	/* A delay loop explains a silence by itself, and has interrupts on if one lands in it. */
	if (sample->counter == APMU_SAMPLE_HELD_IRQ && blame_is_delaying(&stack))
		return;
	if (!blackout->masks)
		blackout->masks = mem_zalloc(BLACKOUT_MASKS * sizeof(*blackout->masks));
	mask = &blackout->masks[blackout->nr_masks++ % BLACKOUT_MASKS];
	*mask = (struct mask){
		hole.start_ns, hole.end_ns, { .task = actor_of(event->task), .stack = stack }
	};
	hole.masked = &mask->part;
	blackout_blame(blackout, &hole, model, event);
	blackout_insert(blackout, &hole);
	if (blackout->handler_ns)
		blackout_check_cycles(blackout, model);
}

static struct stretch stretch_of_handler(struct model *model, const struct event *exit)
{
	return (struct stretch){
		.start_ns = exit->time_ns - exit->irq.duration_ns,
		.end_ns = exit->time_ns,
		.irq = exit->irq.number,
		.irq_name = model_irq(model, exit->irq.number)->name,
	};
}

static void blackout_add_nested(struct blackout *blackout, struct model *model,
				const struct event *event)
{
	const struct stretch *nested = &blackout->nested;

	/* A handler takes the place of one within it only if it took as long again. */
	if (event->irq.paired && event->irq.duration_ns > 2 * (nested->end_ns - nested->start_ns))
		blackout->nested = stretch_of_handler(model, event);
}

static void blackout_add_exit(struct blackout *blackout, struct model *model,
			      const struct event *event)
{
	struct stretch whole = stretch_of_handler(model, event), nested = blackout->nested;

	blackout->nested = (struct stretch){};
	blackout->handler_ns = 0;
	if (!event->irq.paired)
		return;
	/* A chained controller or a timer only passes the interrupt on. */
	if (2 * (nested.end_ns - nested.start_ns) > event->irq.duration_ns) {
		whole.irq = nested.irq;
		whole.irq_name = nested.irq_name;
	}
	blackout->handled = whole.irq;
	blackout->handled_ns = whole.end_ns;
	blackout_insert(blackout, &whole);
	cpu_clock_add(&blackout->clock, event);
}

static void blackout_add_entry(struct blackout *blackout, struct model *model,
			       const struct event *event)
{
	blackout->handler_ns = event->time_ns;
	blackout->gap_cycles = 0;
	/* 32 bits of cycles last a second at any clock rate. */
	if (event->counts.present && event->time_ns - blackout->counted_ns < NS_PER_S &&
	    blackout->counted_ns)
		blackout->gap_cycles = 1ULL + (uint32_t)(event->counts.cycles -
							 blackout->counted_cycles);
	blackout_check_cycles(blackout, model);
	if (task_is_idle(event->task) && blackout->woke_ns != event->time_ns &&
	    model->setup.config.probe_source == APMU_SOURCE_TIMER &&
	    model_irq(model, event->irq.number)->flags & APMU_IRQ_TIMER)
		idle_exits_add(&blackout->exits, model, event->cpu,
			       blackout_wake(blackout, event->time_ns, 0));
}

void blackout_add(struct blackout *blackout, struct model *model, const struct event *event)
{
	if (event->type == EVENT_SAMPLE)
		blackout_add_sample(blackout, model, event);
	else if (event->type == EVENT_IRQ_EXIT && !event->irq.depth)
		blackout_add_exit(blackout, model, event);
	else if (event->type == EVENT_IRQ_EXIT)
		blackout_add_nested(blackout, model, event);
	else if (event->type == EVENT_IRQ_ENTRY && !event->irq.depth)
		blackout_add_entry(blackout, model, event);
	if (event->counts.present) {
		blackout->counted_ns = event->time_ns -
			(event->type == EVENT_SAMPLE ? min_u64(event->sample.weight, event->time_ns) : 0);
		blackout->counted_cycles = event->counts.cycles;
	}
}

uint64_t blackout_end(const struct blackout *blackout)
{
	return blackout->count ? blackout->recent[blackout->count - 1].end_ns : 0;
}

uint64_t blackout_start(const struct blackout *blackout, uint64_t end_ns, uint64_t floor_ns)
{
	uint64_t reached_ns = end_ns, start_ns = end_ns;
	unsigned int short_run = 0;

	for (size_t i = blackout->count; i-- && reached_ns > floor_ns;) {
		const struct stretch *stretch = &blackout->recent[i];

		if (stretch->start_ns >= reached_ns)
			continue;
		if (stretch->end_ns + BLACKOUT_BREAK_NS < reached_ns)
			break;
		reached_ns = stretch->start_ns;
		/* Short handlers only bridge: the device may as well have come after them. */
		if (stretch->end_ns - stretch->start_ns > BLACKOUT_BREAK_NS) {
			start_ns = reached_ns;
			short_run = 0;
		} else if (++short_run > MAX_SHORT_RUN) {
			break;
		}
	}
	return min_u64(max_u64(start_ns, floor_ns), end_ns);
}

static void stretch_explain(const struct stretch *stretch, struct incident *incident, uint64_t ns)
{
	struct part part = {
		.cause = CAUSE_HARDIRQ, .culprit = stretch->irq_name, .irq = stretch->irq,
		.measured = true,
	};

	if (stretch->masked)
		part = *stretch->masked;
	part.phase = PHASE_BEFORE_ENTRY;
	part.ns = ns;
	incident_add(incident, &part);
}

void blackout_explain(const struct blackout *blackout, struct incident *incident, uint64_t start_ns,
		      uint64_t end_ns)
{
	uint64_t unknown_ns = 0, at_ns = start_ns;

	for (size_t i = 0; i < blackout->count && at_ns < end_ns; i++) {
		const struct stretch *stretch = &blackout->recent[i];
		uint64_t from_ns = stretch->start_ns, until_ns = min_u64(stretch->end_ns, end_ns);

		if (until_ns <= at_ns || from_ns >= end_ns)
			continue;
		if (from_ns == start_ns)
			incident->error_ns += stretch->error_ns;
		/* Going from one stretch to the next, or masked before the sample fell due. */
		if (from_ns > at_ns + max_u64(stretch->error_ns, BLACKOUT_BREAK_NS)) {
			unknown_ns += from_ns - at_ns;
			at_ns = from_ns;
		}
		if (end_ns - until_ns <= BLACKOUT_BREAK_NS && i + 1 == blackout->count)
			until_ns = end_ns;
		stretch_explain(stretch, incident, until_ns - at_ns);
		at_ns = until_ns;
	}
	unknown_ns += end_ns - at_ns;
	if (unknown_ns)
		incident_add(incident,
			     &(struct part){ .phase = PHASE_BEFORE_ENTRY, .ns = unknown_ns });
}

const struct mask *blackout_mask_in(const struct blackout *blackout, uint64_t start_ns,
				    uint64_t end_ns)
{
	const struct mask *first = NULL;

	for (size_t back = 1; back <= min_u64(blackout->nr_masks, BLACKOUT_MASKS); back++) {
		const struct mask *mask = &blackout->masks[(blackout->nr_masks - back) % BLACKOUT_MASKS];

		if (mask->end_ns <= start_ns)
			break;
		if (mask->start_ns < end_ns)
			first = mask;
	}
	return first;
}

void blackout_mark_names(const struct blackout *blackout, struct names *names)
{
	for (size_t i = 0; i < min_u64(blackout->nr_masks, BLACKOUT_MASKS); i++)
		part_mark_names(&blackout->masks[i].part, names);
}
