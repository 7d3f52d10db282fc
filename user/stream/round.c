// SPDX-License-Identifier: GPL-2.0
#include "stream/round.h"

/* There are few rings, so a scan is quicker than a heap. */
static struct section *round_earliest(struct round *round, uint64_t *time_ns)
{
	struct section *best = NULL;

	for (size_t i = 0; i < round->nr_sections; i++) {
		struct section *section = &round->sections[i];
		uint64_t next_ns;

		if (!section->size)
			continue;
		next_ns = record_time(record_at(section->data), section->base_ns);
		if (!best || next_ns < *time_ns) {
			best = section;
			*time_ns = next_ns;
		}
	}
	return best;
}

static void round_take_gap(struct round *round, struct event *event, uint64_t time_ns)
{
	static const _Alignas(8) struct apmu_rec gap = { .type = RECORD_GAP };

	event_decode(event, (const uint8_t *)&gap, sizeof(gap));
	event->time_ns = time_ns;
	round->after_gap = false;
}

bool round_take(struct round *round, struct event *event)
{
	uint64_t time_ns = round->end_ns;
	struct section *section;
	bool known = false;

	while (!known) {
		section = round_earliest(round, &time_ns);
		if (round->after_gap) {
			round_take_gap(round, event, time_ns);
			return true;
		}
		if (!section)
			return false;
		known = event_decode(event, section->data, section->size);
		section->data += event->raw_size;
		section->size -= event->raw_size;
		section->base_ns = time_ns;
	}
	event->time_ns = time_ns;
	event->cpu = section->cpu;
	event->ring = section->ring;
	return true;
}
