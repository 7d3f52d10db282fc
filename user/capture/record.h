/* SPDX-License-Identifier: GPL-2.0 */
/* Walking over records, in a ring or out of one. */
#ifndef CAPTURE_RECORD_H
#define CAPTURE_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "armpmu_prof.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#define RECORD_MAX_BYTES (256 * 8)

/* Types 0x70 to 0x7f are the reader's own; the module never writes them. */
#define RECORD_GAP	0x70	/* head only: events of every CPU are missing before this */
#define RECORD_CONTEXT	0x71	/* in an excerpt: who is running; not a switch */

struct record_context {
	struct apmu_rec head;
	__u32 task;
	__u32 reserved;
};

/* Whole records of one ring, 8-byte aligned. The first one's delta counts from @base_ns. */
struct section {
	uint32_t ring, cpu;
	uint64_t base_ns;
	const uint8_t *data;
	size_t size;
};

static inline const struct apmu_rec *record_at(const uint8_t *data)
{
	return (const void *)data;
}

static inline size_t record_size(const struct apmu_rec *rec)
{
	return sizeof(*rec) + rec->words * (size_t)8;
}

static inline bool record_is_attached(const struct apmu_rec *rec)
{
	return rec->type >= APMU_REC_ATTACHED;
}

/* The time of @rec, given that of the record before it. */
static inline uint64_t record_time(const struct apmu_rec *rec, uint64_t before_ns)
{
	if (rec->type == APMU_REC_TIME && rec->words)
		return ((const struct apmu_rec_time *)(const void *)rec)->time_ns;
	return record_is_attached(rec) ? before_ns : before_ns + rec->delta_ns;
}

#endif
