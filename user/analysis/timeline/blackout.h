/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a CPU could not take an interrupt: in another handler, which is seen, or
 * with interrupts masked, which a late sample reveals afterwards. A blackout is
 * a run of such stretches with no real break between them.
 */
#ifndef ANALYSIS_TIMELINE_BLACKOUT_H
#define ANALYSIS_TIMELINE_BLACKOUT_H

#include "analysis/timeline/cpu_clock.h"
#include "analysis/timeline/idle_exit.h"

/* A pending interrupt is taken sooner than this after the CPU is free. */
#define BLACKOUT_BREAK_NS	20000
#define BLACKOUT_STRETCHES	12
#define BLACKOUT_MASKS		32

struct stretch {
	uint64_t start_ns, end_ns;
	const char *irq_name;	/* NULL if it is masked time, and @masked has the rest */
	int32_t irq;
	uint64_t error_ns;	/* it may have begun this much earlier */
	struct part *masked;
};

struct mask {
	uint64_t start_ns, end_ns;
	struct part part;
};

/* One CPU's. Starts as zeroes. */
struct blackout {
	struct mask *masks;	/* a ring of the latest, which outlive @recent */
	size_t nr_masks;	/* ever */
	int32_t handled;	/* the IRQ that had most of the latest handler */
	uint64_t handled_ns;	/* when that ended */

	struct stretch recent[BLACKOUT_STRETCHES];	/* in time order */
	size_t count;
	uint64_t handler_ns;	/* when the outermost handler now running began, or 0 */
	struct stretch nested;	/* the longest handler within that one so far */

	uint64_t counted_ns;	/* when the cycle counter was last read, or 0 */
	uint32_t counted_cycles;
	uint64_t gap_cycles;	/* from that reading to the latest entry, plus 1; or 0 */
	struct cpu_clock clock;
	uint64_t firmware_ns;	/* the length of its latest visit to a busy CPU, or 0 */
	uint64_t firmware_error_ns;
	bool has_stopped;	/* there has been masked time with few cycles */
	struct idle_exits exits;
	uint64_t woke_ns;	/* when a late wake-up from idle was last sampled */
};

void blackout_add(struct blackout *blackout, struct model *model, const struct event *event);

/* After a loss. It keeps the masks. */
void blackout_clear(struct blackout *blackout);
void blackout_free(struct blackout *blackout);

/*
 * Firmware's first visit may pass for a masked section. This withdraws such blame once another
 * visit has been seen, and returns whether that may yet happen.
 */
bool blackout_review(const struct blackout *blackout, struct part *part);

/* When the latest stretch ended, or 0. */
uint64_t blackout_end(const struct blackout *blackout);

/* When the blackout that lasted until @end_ns began, but no earlier than @floor_ns. */
uint64_t blackout_start(const struct blackout *blackout, uint64_t end_ns, uint64_t floor_ns);

/* Adds the time from @start_ns to @end_ns to @incident, as delay before entry. */
void blackout_explain(const struct blackout *blackout, struct incident *incident, uint64_t start_ns,
		      uint64_t end_ns);

/* The first masked time that reaches into that from @start_ns to @end_ns, or NULL. */
const struct mask *blackout_mask_in(const struct blackout *blackout, uint64_t start_ns,
				    uint64_t end_ns);

void blackout_mark_names(const struct blackout *blackout, struct names *names);

#endif
