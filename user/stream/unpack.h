/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the body of an events chunk back into rounds. It trusts nothing in it. */
#ifndef STREAM_UNPACK_H
#define STREAM_UNPACK_H

#include "base/array.h"
#include "base/cursor.h"
#include "stream/pack.h"

/* All zeroes is an unpacker with no rounds left. */
struct unpacker {
	struct cursor codes, literals, noise;
	uint64_t record_bytes;		/* that the chunk has yet to give */
	uint8_t loose[PACK_NR_TYPES];
	struct buffer entries;
	ARRAY(uint32_t) offsets;	/* of each entry */
	uint32_t last[PACK_NR_TYPES];	/* by type: an entry's number, or 0 */
	struct buffer records;		/* of the round last given */
};

/* @body must last until its rounds are read. False if it is malformed. */
bool unpacker_start(struct unpacker *unpacker, struct cursor body);

static inline bool unpacker_has_round(const struct unpacker *unpacker)
{
	return unpacker->literals.left;
}

/* False if the round is malformed; the rest of the chunk is then dropped. */
bool unpacker_next(struct unpacker *unpacker, struct round *round);

void unpacker_free(struct unpacker *unpacker);

#endif
