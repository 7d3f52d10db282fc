// SPDX-License-Identifier: GPL-2.0
#include "stream/pack.h"

#include "base/hash.h"

#define PACK_FULL_STREAMS	(64 << 10)
#define PACK_FULL_ENTRIES	(160 << 10)
#define PACK_FEW_ENTRIES	(32 << 10)
#define PACK_FULL_RECORDS	(4 << 20)

#define LOOSE(rec, member) \
	(1 << (offsetof(struct rec, member) / sizeof(uint32_t) - PACK_PAYLOAD))

/* Each chunk carries this table, so it can be tuned without changing the format. */
static const uint8_t pack_loose[PACK_NR_TYPES] = {
	[APMU_REC_SAMPLE] = LOOSE(apmu_rec_sample, weight) | LOOSE(apmu_rec_sample, late),
	[APMU_REC_RUNNING] = LOOSE(apmu_rec_running, switches) |
			     LOOSE(apmu_rec_running, window_ns) | LOOSE(apmu_rec_running, sleeps) |
			     LOOSE(apmu_rec_running, runtime) | LOOSE(apmu_rec_running, prev_runtime),
	[APMU_REC_THREAD_WAKE] = LOOSE(apmu_rec_thread, sleeps),
	[APMU_REC_THREAD_START] = LOOSE(apmu_rec_thread, sleeps),
	[APMU_REC_THREAD_END] = LOOSE(apmu_rec_thread, sleeps),
	[APMU_REC_TIMER_DUE] = LOOSE(apmu_rec_timer_due, late_ns),
	[APMU_REC_TASK_STATE] = LOOSE(apmu_rec_task_state, switches) |
				LOOSE(apmu_rec_task_state, window_ns) |
				LOOSE(apmu_rec_task_state, cpu) | LOOSE(apmu_rec_task_state, ran_ns) |
				LOOSE(apmu_rec_task_state, left_ns) |
				LOOSE(apmu_rec_task_state, made_way_ns),
	[APMU_REC_RETURN] = LOOSE(apmu_rec_return, duration_ns),
	[APMU_REC_STACK] = LOOSE(apmu_rec_stack, frames),
	[APMU_REC_COUNTS] = LOOSE(apmu_rec_counts, cycles) | LOOSE(apmu_rec_counts, instructions),
};

typedef uint64_t __attribute__((may_alias)) pack_pair_t;

/* The bits of a pair of words that are not loose, by the pair's two loose flags. */
static const uint64_t pair_firm[] = { UINT64_MAX, 0xffffffff00000000, 0x00000000ffffffff, 0 };

static inline uint64_t record_hash(const pack_word_t *words, size_t pairs, unsigned int loose)
{
	const pack_pair_t *pair = (const void *)(words + PACK_PAYLOAD), *end = pair + pairs;
	uint64_t hash = hash_mix(0, words[0]);

	for (; loose && pair < end; loose >>= 2)
		hash = hash_mix(hash, *pair++ & pair_firm[loose & 3]);
	while (pair < end)
		hash = hash_mix(hash, *pair++);
	return hash;
}

static inline bool record_matches(const pack_word_t *words, const pack_word_t *entry, size_t pairs,
				  unsigned int loose)
{
	const pack_pair_t *a = (const void *)(words + PACK_PAYLOAD), *end = a + pairs;
	const pack_pair_t *b = (const void *)(entry + PACK_PAYLOAD);
	uint64_t differ = 0;

	if (words[0] != entry[0])
		return false;
	for (; loose && a < end; loose >>= 2)
		differ |= (*a++ ^ *b++) & pair_firm[loose & 3];
	while (a < end)
		differ |= *a++ ^ *b++;
	return !differ;
}

static inline pack_word_t *packer_entry(const struct packer *packer, uint32_t offset)
{
	return (void *)(packer->entries.data + offset);
}

/* A new entry starts as the last record of its type, cut or padded with zeroes. */
static uint32_t packer_open_entry(struct packer *packer, const struct apmu_rec *rec)
{
	size_t size = record_size(rec), shared = 0;
	uint8_t *out = buffer_reserve(&packer->entries, sizeof(uint64_t) + size);
	uint64_t number = ++packer->nr_entries;

	memcpy(out, &number, sizeof(number));
	out += sizeof(number);
	if (packer->last[rec->type]) {
		const uint8_t *last = packer->entries.data + packer->last[rec->type];

		shared = record_at(last)->words < rec->words ? record_size(record_at(last)) : size;
		memcpy(out, last, shared);
	}
	memset(out + shared, 0, size - shared);
	packer->entries.size += sizeof(number) + size;
	return out - packer->entries.data;
}

/* Writes the firm words that differ from @entry's, eight to a mask, and updates it. */
static uint8_t *literal_put(uint8_t *out, const pack_word_t *words, pack_word_t *entry,
			    size_t count, unsigned int loose)
{
	uint8_t *mask = out;

	for (size_t i = 0; i < count; i++, loose >>= 1) {
		uint32_t change = words[i] ^ entry[i];

		if (i % 8 == 0) {
			mask = out++;
			*mask = 0;
		}
		if (!change || (loose & 1))
			continue;
		*mask |= 1 << i % 8;
		out = varint_put(out, change);
		entry[i] = words[i];
	}
	return out;
}

static __attribute__((noinline)) uint32_t packer_miss(struct packer *packer,
						      const struct apmu_rec *rec)
{
	const pack_word_t *words = (const void *)rec;
	uint32_t offset = packer_open_entry(packer, rec);
	pack_word_t *entry = packer_entry(packer, offset);
	uint8_t *out = buffer_reserve(&packer->literals, 2 * record_size(rec));

	*out++ = rec->type;
	*out++ = rec->words;
	out = varint_put(out, rec->arg);
	out = literal_put(out, words + PACK_PAYLOAD, entry + PACK_PAYLOAD, (size_t)2 * rec->words,
			  pack_loose[rec->type]);
	packer->literals.size = out - packer->literals.data;
	entry[0] = words[0];
	return offset;
}

static inline uint8_t *difference_put(uint8_t *out, uint32_t word, pack_word_t *before)
{
	uint32_t difference = word - *before;

	*before = word;
	return varint_put(out, difference << 1 ^ -(difference >> 31));
}

/* Where the next code and the next noise go. */
struct pack_ends {
	uint8_t *codes, *noise;
};

/* @pairs and @loose are @rec's own, passed so that they can be constants. */
static inline __attribute__((always_inline)) void
packer_add_record(struct packer *packer, struct pack_ends *ends, const struct apmu_rec *rec,
		  unsigned int pairs, unsigned int loose)
{
	const pack_word_t *words = (const void *)rec;
	unsigned int type = rec->type;
	size_t slot = hash_slot(record_hash(words, pairs, loose), PACK_SLOT_BITS);
	uint32_t offset = packer->slots[slot];
	pack_word_t *entry;

	if (offset && record_matches(words, packer_entry(packer, offset), pairs, loose)) {
		entry = packer_entry(packer, offset);
		ends->codes = varint_put(ends->codes, entry[-2]);
	} else {
		*ends->codes++ = 0;
		offset = packer_miss(packer, rec);
		packer->slots[slot] = offset;
		entry = packer_entry(packer, offset);
	}
	packer->last[type] = offset;
	if (type < APMU_REC_ATTACHED)
		ends->noise = difference_put(ends->noise, words[PACK_DELTA], &entry[PACK_DELTA]);
	for (; loose; loose &= loose - 1) {
		size_t i = PACK_PAYLOAD + __builtin_ctz(loose);

		if (i < PACK_PAYLOAD + 2 * pairs)
			ends->noise = difference_put(ends->noise, words[i], &entry[i]);
	}
}

/* The hot loop. No record gives more codes than its size, or more noise than 5/4 of it. */
static void packer_add_records(struct packer *packer, const uint8_t *at, size_t size)
{
	struct pack_ends ends = {
		buffer_reserve(&packer->codes, size),
		buffer_reserve(&packer->noise, size + size / 4),
	};

	for (const uint8_t *end = at + size; at < end;) {
		const struct apmu_rec *rec = record_at(at);
		unsigned int pairs = rec->words, loose = pack_loose[rec->type];

		at += record_size(rec);
		/* IRQs and switches get a copy each, with no loops in it. */
		if (!pairs)
			packer_add_record(packer, &ends, rec, 0, 0);
		else if (pairs == 1 && !loose)
			packer_add_record(packer, &ends, rec, 1, 0);
		else
			packer_add_record(packer, &ends, rec, pairs, loose);
	}
	packer->codes.size = ends.codes - packer->codes.data;
	packer->noise.size = ends.noise - packer->noise.data;
}

void packer_add(struct packer *packer, const struct round *round)
{
	buffer_add_varint(&packer->literals, round->end_ns);
	buffer_add_varint(&packer->literals, round->nr_sections);
	for (size_t i = 0; i < round->nr_sections; i++) {
		const struct section *section = &round->sections[i];

		buffer_add_varint(&packer->literals, section->ring);
		buffer_add_varint(&packer->literals, section->cpu);
		buffer_add_varint(&packer->literals, round->end_ns - section->base_ns);
		buffer_add_varint(&packer->literals, section->size / 8);
		packer_add_records(packer, section->data, section->size);
		packer->record_bytes += section->size;
	}
}

bool packer_is_full(const struct packer *packer)
{
	return packer->codes.size + packer->literals.size + packer->noise.size >
		       PACK_FULL_STREAMS ||
	       packer->entries.size > PACK_FULL_ENTRIES || packer->record_bytes > PACK_FULL_RECORDS;
}

static void packer_write_preface(struct packer *packer)
{
	buffer_add_varint(&packer->preface, packer->record_bytes);
	for (unsigned int type = 1; type < PACK_NR_TYPES; type++)
		if (pack_loose[type] && packer->last[type])
			buffer_add(&packer->preface, (uint8_t[]){ type, pack_loose[type] }, 2);
	buffer_add(&packer->preface, "", 1);
	buffer_add_varint(&packer->preface, packer->literals.size);
	buffer_add_varint(&packer->preface, packer->codes.size);
	buffer_add_varint(&packer->preface, packer->noise.size);
}

static void packer_reset(struct packer *packer)
{
	packer->preface.size = 0;
	packer->codes.size = 0;
	packer->literals.size = 0;
	packer->noise.size = 0;
	packer->entries.size = 0;
	packer->nr_entries = 0;
	packer->record_bytes = 0;
	memset(packer->slots, 0, sizeof(packer->slots));
	memset(packer->last, 0, sizeof(packer->last));
}

void packer_finish(struct packer *packer, struct chunk_header *header, struct buffer *stored)
{
	bool times_only = !packer->last[APMU_REC_STACK] && !packer->last[APMU_REC_COUNTS];
	const struct chunk_part parts[PACK_NR_PARTS] = {
		{ &packer->preface, CHUNK_PART_PATTERNS },
		{ &packer->literals, CHUNK_PART_PATTERNS },
		{ &packer->codes, CHUNK_PART_PATTERNS },
		{ &packer->noise, times_only ? CHUNK_PART_TIMES : CHUNK_PART_NOISE },
	};

	packer_write_preface(packer);
	/* Deflate's state then takes their place in memory, and does not come on top. */
	if (packer->entries.size > PACK_FEW_ENTRIES)
		buffer_free(&packer->entries);
	chunk_encode(header, stored, parts, PACK_NR_PARTS,
		     packer->record_bytes / CHUNK_MAX_EXPANSION + 1);
	packer_reset(packer);
}

void packer_free(struct packer *packer)
{
	buffer_free(&packer->preface);
	buffer_free(&packer->codes);
	buffer_free(&packer->literals);
	buffer_free(&packer->noise);
	buffer_free(&packer->entries);
}
