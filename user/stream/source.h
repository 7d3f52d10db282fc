/* SPDX-License-Identifier: GPL-2.0 */
/* Where rounds come from: a recording (stream/playback.h) or the module (recorder/live.h). */
#ifndef STREAM_SOURCE_H
#define STREAM_SOURCE_H

#include "base/error.h"
#include "stream/round.h"

struct source;

struct source_ops {
	/*
	 * Delivers the notes that the next round needs, then the round, whose bytes
	 * last until the next call. At the end it sets @ended instead.
	 */
	struct error *(*next)(struct source *source, struct round *round);
	struct error *(*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	bool ended;
	uint64_t bytes;			/* of the recording, read or written so far */
	uint64_t damaged_chunks;	/* skipped so far */
};

#endif
