/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers single events, given in time order, into rounds for a writer. */
#ifndef STREAM_COMPOSER_H
#define STREAM_COMPOSER_H

#include "stream/writer.h"

/* Starts as zeroes but for @writer. */
struct composer {
	struct writer *writer;
	struct composer_cpu {
		struct buffer records;
		uint64_t base_ns, time_ns;
	} cpus[APMU_MAX_CPUS];
	uint64_t start_ns, end_ns;
	size_t size;
};

/* Adds whole records, all at @time_ns; their own deltas are replaced. */
struct error *composer_add(struct composer *composer, uint32_t cpu, uint64_t time_ns,
			   const void *records, size_t size);

/* Hands what it holds to the writer as one round, and frees its memory. */
struct error *composer_flush(struct composer *composer);

#endif
