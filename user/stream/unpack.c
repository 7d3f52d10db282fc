// SPDX-License-Identifier: GPL-2.0
#include "stream/unpack.h"

#include "base/order.h"

bool unpacker_start(struct unpacker *unpacker, struct cursor body)
{
	uint64_t literals, codes, noise;
	uint8_t type;

	unpacker->entries.size = 0;
	unpacker->offsets.count = 0;
	memset(unpacker->last, 0, sizeof(unpacker->last));
	memset(unpacker->loose, 0, sizeof(unpacker->loose));
	unpacker->record_bytes = cursor_varint(&body);
	while ((type = cursor_byte(&body)))
		unpacker->loose[type] = cursor_byte(&body);
	literals = cursor_varint(&body);
	codes = cursor_varint(&body);
	noise = cursor_varint(&body);
	unpacker->literals = cursor_take(&body, literals);
	unpacker->codes = cursor_take(&body, codes);
	unpacker->noise = cursor_take(&body, noise);
	if (body.failed)
		cursor_fail(&unpacker->literals);
	return !body.failed;
}

static pack_word_t *unpacker_entry(const struct unpacker *unpacker, size_t number)
{
	return (void *)(unpacker->entries.data + unpacker->offsets.items[number - 1]);
}

static void literal_get(struct cursor *in, pack_word_t *words, size_t count)
{
	for (size_t first = 0; first < count; first += 8) {
		for (unsigned int mask = cursor_byte(in); mask; mask &= mask - 1) {
			size_t i = first + __builtin_ctz(mask);

			if (i < count)
				words[i] ^= cursor_varint(in);
			else
				cursor_fail(in);
		}
	}
}

/* Makes a new entry from the literals, and returns its number. */
static size_t unpacker_miss(struct unpacker *unpacker)
{
	struct apmu_rec head = {};
	pack_word_t *entry;
	size_t size;

	head.type = cursor_byte(&unpacker->literals);
	head.words = cursor_byte(&unpacker->literals);
	head.arg = cursor_varint(&unpacker->literals);
	size = record_size(&head);
	entry = memset(buffer_reserve(&unpacker->entries, size), 0, size);
	if (unpacker->last[head.type]) {
		const void *last = unpacker_entry(unpacker, unpacker->last[head.type]);

		memcpy(entry, last, min_u64(size, record_size(last)));
	}
	memcpy(entry, &head, sizeof(*entry));
	literal_get(&unpacker->literals, entry + PACK_PAYLOAD, (size_t)2 * head.words);
	*array_push(&unpacker->offsets) = unpacker->entries.size;
	unpacker->entries.size += size;
	return unpacker->offsets.count;
}

static inline uint32_t difference_get(struct cursor *in)
{
	uint32_t zigzag = cursor_varint(in);

	return zigzag >> 1 ^ -(zigzag & 1);
}

/* Returns the size of the record put at @out, or 0 if there is none that fits. */
static size_t unpacker_record(struct unpacker *unpacker, uint8_t *out, size_t room)
{
	uint64_t number = cursor_varint(&unpacker->codes);
	struct apmu_rec head;
	pack_word_t *entry;
	size_t size;

	if (unpacker->codes.failed || number > unpacker->offsets.count)
		return 0;
	if (!number)
		number = unpacker_miss(unpacker);
	entry = unpacker_entry(unpacker, number);
	memcpy(&head, entry, sizeof(head));
	size = record_size(&head);
	unpacker->last[head.type] = number;
	if (!record_is_attached(&head))
		entry[PACK_DELTA] += difference_get(&unpacker->noise);
	for (unsigned int loose = unpacker->loose[head.type]; loose; loose &= loose - 1) {
		size_t i = PACK_PAYLOAD + __builtin_ctz(loose);

		if (i < size / sizeof(*entry))
			entry[i] += difference_get(&unpacker->noise);
	}
	if (size > room || unpacker->noise.failed || unpacker->literals.failed)
		return 0;
	memcpy(out, entry, size);
	return size;
}

static bool unpacker_section(struct unpacker *unpacker, struct section *section, uint64_t end_ns)
{
	uint64_t ring = cursor_varint(&unpacker->literals);
	uint64_t cpu = cursor_varint(&unpacker->literals);
	uint64_t base_ns = end_ns - cursor_varint(&unpacker->literals);
	uint64_t words = cursor_varint(&unpacker->literals);
	uint8_t *out;

	if (ring >= ROUND_MAX_RINGS || cpu >= APMU_MAX_CPUS || words > unpacker->record_bytes / 8)
		return false;
	*section = (struct section){ ring, cpu, base_ns, NULL, words * 8 };
	unpacker->record_bytes -= section->size;
	out = buffer_reserve(&unpacker->records, section->size);
	unpacker->records.size += section->size;
	for (size_t done = 0, size; done < section->size; done += size) {
		size = unpacker_record(unpacker, out + done, section->size - done);
		if (!size)
			return false;
	}
	return true;
}

bool unpacker_next(struct unpacker *unpacker, struct round *round)
{
	uint64_t end_ns = cursor_varint(&unpacker->literals);
	uint64_t count = cursor_varint(&unpacker->literals);
	bool good = count <= ROUND_MAX_RINGS;

	round->nr_sections = 0;
	unpacker->records.size = 0;
	for (size_t i = 0; good && i < count; i++)
		good = unpacker_section(unpacker, &round->sections[i], end_ns);
	if (!good || unpacker->literals.failed) {
		cursor_fail(&unpacker->literals);
		return false;
	}
	for (size_t i = 0, offset = 0; i < count; offset += round->sections[i++].size)
		round->sections[i].data = unpacker->records.data + offset;
	round->nr_sections = count;
	round->end_ns = end_ns;
	return true;
}

void unpacker_free(struct unpacker *unpacker)
{
	buffer_free(&unpacker->entries);
	buffer_free(&unpacker->records);
	array_free(&unpacker->offsets);
}
