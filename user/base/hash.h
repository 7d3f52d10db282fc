/* SPDX-License-Identifier: GPL-2.0 */
/* A cheap hash for tables. Its high bits are the good ones. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	return ((hash >> 29 | hash << 35) ^ word) * 0x9e3779b97f4a7c15ULL;
}

static inline uint64_t hash_bytes(const void *data, size_t size)
{
	const uint8_t *bytes = data;
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = hash_mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *bytes++;
	return hash_mix(hash, word);
}

/* An index into a table of 2^@bits slots. */
static inline size_t hash_slot(uint64_t hash, unsigned int bits)
{
	return hash >> (64 - bits);
}

#endif
