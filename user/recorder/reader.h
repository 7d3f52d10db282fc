/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events in time order, from a recording or live, each applied to the model:
 *
 *	while ((event = reader_next(reader)))
 *		...
 *	return reader_close(reader);
 *
 * or, to get control about ten times a second even when nothing happens:
 *
 *	while (reader_next_round(reader)) {
 *		while ((event = reader_next_in_round(reader)))
 *			...
 *	}
 */
#ifndef RECORDER_READER_H
#define RECORDER_READER_H

#include "model/model.h"
#include "recorder/live.h"

struct reader {
	struct model *model;	/* its facts and setup are there once the reader is open */
	struct live *live;	/* NULL for a recording */
	struct source *source;
	struct error *err;	/* why the events ended early; reader_close() returns it */

	struct round round;
	bool round_is_new;
	struct event event;
	uint64_t nr_events;
};

/* "-" is standard input. @path and @request must outlast the reader. */
struct error *reader_open_file(const char *path, struct reader **opened);
struct error *reader_open_live(const struct live_request *request, struct reader **opened);

/* NULL at the end, and after an error. */
const struct event *reader_next(struct reader *reader);

/* Events left unread in a round never reach the model. model->end_ns is the round's end. */
bool reader_next_round(struct reader *reader);
const struct event *reader_next_in_round(struct reader *reader);

/* Frees the model too, and with it every name. */
struct error *reader_close(struct reader *reader);

#endif
