/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chosen events, with just the notes that they need, to be written as a recording
 * of their own. An excerpt holds copies, so it may be written days after the
 * model has forgotten the tasks and maps in it.
 *
 * To keep the lead-up to an event, hold the recent ones with event_keep_at(), and
 * add those when it comes: the model remembers what they need for a minute.
 */
#ifndef MODEL_EXCERPT_H
#define MODEL_EXCERPT_H

#include "base/error.h"
#include "model/model.h"
#include "stream/writer.h"

/* An event that outlives its round. */
struct kept_event {
	uint64_t time_ns, index;
	uint32_t cpu;
	struct event_task running;
	uint32_t raw_size;
	uint8_t raw[] __attribute__((aligned(8)));
};

/* @kept has room for the event's raw bytes behind it. */
void event_keep_at(struct kept_event *kept, const struct event *event);

/*
 * What moves one run's excerpts clear of those of the runs before, which may be
 * from another boot, so that all fit in one recording. All zeroes moves nothing.
 */
struct excerpt_shift {
	uint64_t start_ns;	/* of the run; notes from before it count from here */
	uint64_t time_ns, index, file;	/* each is added */
};

struct excerpt *excerpt_new(struct excerpt_shift shift);
void excerpt_free(struct excerpt *excerpt);

/* Add events in the order read. */
void excerpt_add_kept(struct excerpt *excerpt, struct model *model, const struct kept_event *kept);

/*
 * Writes the events of the excerpts, which may be in any order and may overlap.
 * An EVENT_GAP parts those that do not touch.
 */
struct error *excerpt_write(struct writer *writer, struct excerpt *const *excerpts, size_t count);

#endif
