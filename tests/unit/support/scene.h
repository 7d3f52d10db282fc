/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small scheduler, which plays a scene into a recording and knows the truth. A scene has
 * a line for each task, "NAME PRIORITY CPU: STEP, STEP...", with times in us:
 *
 *	at T, take Q		the first step: rest until a time, or until given the request
 *	give Q			pass the request on
 *	ask Q, done Q		have the task that takes Q do its steps, and wait until it is done
 *	run T, nap T, disk T	compute; sleep in a driver; wait for the disk "vda"
 *	lock L, unlock L	a mutex, which goes to the highest of its waiters
 *	begin, end		the marks of the request "job"
 *
 * A name has one or two letters, and the task "x" naps in the function x_nap. All are SCHED_FIFO.
 */
#ifndef SUPPORT_SCENE_H
#define SUPPORT_SCENE_H

#include "synth.h"

#define SCENE_TICK_US	50
#define SCENE_TASKS	10

/* What the kernel lets the module see, from the most to the least. */
enum scene_evidence {
	SCENE_SLEEPS,
	SCENE_WAKE_UPS,
	SCENE_SWITCHES,
	SCENE_SIGHTINGS,
	NR_SCENE_EVIDENCES
};

/* Where the request's time went, by "CAUSE CULPRIT". */
struct scene_tally {
	size_t count;
	struct { char blame[48]; uint32_t us; } items[6 * SCENE_TASKS];
};

struct scene_truth {
	uint64_t start_ns;
	uint32_t us;
	struct scene_tally causes;	/* with a wait for a lock as one cause */
	struct scene_tally roots;	/* with what held its holder up */
};

struct synth *scene_stage(enum scene_evidence evidence);

/* Plays it after whatever has been played. */
void scene_play(struct synth *synth, enum scene_evidence evidence, const char *text,
		struct scene_truth *truth);

/* The time of @blame; or with NULL the most of any. */
uint32_t scene_share_us(const struct scene_tally *tally, const char *blame);

#endif
