/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs rounds into the body of an events chunk, so that deflate is left with a
 * few bytes an event. A record is looked up among those that the chunk has seen,
 * less its delta and its "loose" words, which change every time and are written
 * as differences. docs/format.md has the layout; stream/unpack.h undoes it.
 */
#ifndef STREAM_PACK_H
#define STREAM_PACK_H

#include "stream/chunk.h"
#include "stream/round.h"

#define PACK_NR_TYPES	256
#define PACK_NR_LOOSE	8	/* only the first 32-bit words of a payload can be loose */
#define PACK_NR_PARTS	4
#define PACK_SLOT_BITS	12

/* A 32-bit word of a record, whatever its structure says. */
typedef uint32_t __attribute__((may_alias)) pack_word_t;

/* A record's head is two words: type, size and arg, then the delta. */
#define PACK_DELTA	1
#define PACK_PAYLOAD	2

/* All zeroes is an empty packer. */
struct packer {
	struct buffer preface, codes, literals, noise;
	struct buffer entries;	/* the records seen, each after its number */
	uint32_t nr_entries;
	size_t record_bytes;
	uint32_t slots[1 << PACK_SLOT_BITS];	/* by hash: an offset into @entries, or 0 */
	uint32_t last[PACK_NR_TYPES];		/* by type: the same */
};

void packer_add(struct packer *packer, const struct round *round);

/* Whether the chunk has grown as large as is good for memory. */
bool packer_is_full(const struct packer *packer);

/* Encodes the rounds added so far, and starts afresh. */
void packer_finish(struct packer *packer, struct chunk_header *header, struct buffer *stored);

void packer_free(struct packer *packer);

#endif
