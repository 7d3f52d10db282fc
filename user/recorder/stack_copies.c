// SPDX-License-Identifier: GPL-2.0
#include "recorder/stack_copies.h"

#include "base/order.h"

struct copy_place {
	struct stack_copies *copies;
	uint32_t space;
	uint64_t time_ns;
};

static struct elf_file *copy_file_at(void *context, uint64_t address, uint64_t *offset)
{
	const struct copy_place *place = context;
	const struct map *map = code_map(&place->copies->model->code, place->space, address,
					 place->time_ns);

	if (!map || !(map->dso->flags & (APMU_MAP_FILE | APMU_MAP_VDSO)))
		return NULL;
	*offset = address - map->start + map->offset;
	return mapped_indexed(place->copies->files, map->dso);
}

/* @walked is the event's user stack as the module wrote it, with only the PC. */
static void copies_add_stack(struct stack_copies *copies, const struct event *event,
			     const struct apmu_rec_stack *walked)
{
	uint64_t regs[UNWIND_ARM_NR_REGS], bytes[APMU_32BIT_STACK_COPY / sizeof(uint64_t)];
	struct copy_place place = { copies, walked->space, event->time_ns };
	struct unwind_sample sample = {
		regs, bytes, event_user_bytes(event, bytes, sizeof(bytes)), copy_file_at, &place
	};
	size_t count, max = min_u64(copies->model->setup.config.max_frames, APMU_MAX_FRAMES);
	struct apmu_rec_stack stack = *walked;
	uint64_t frames[APMU_MAX_FRAMES];
	bool cut;

	memcpy(regs, event->user_regs.values, sizeof(regs));
	count = mapped_unwind(copies->files, &sample, frames, max, &cut);
	if (!count)
		return buffer_add(&copies->records, walked, record_size(&walked->head));
	stack.head.words = sizeof(stack) / 8 - 1 + count;
	stack.head.arg = APMU_STACK_USER | APMU_STACK_UNWOUND | (cut ? APMU_STACK_CUT : 0);
	buffer_add(&copies->records, &stack, sizeof(stack));
	buffer_add(&copies->records, frames, count * sizeof(*frames));
}

static void copies_add_event(struct stack_copies *copies, const struct event *event)
{
	const struct apmu_rec *rec;

	for (size_t at = 0; at < event->raw_size; at += record_size(rec)) {
		rec = record_at(event->raw + at);
		if (rec->type == APMU_REC_STACK && rec->arg & APMU_STACK_USER &&
		    event->user_stack.nr_frames && event->user_regs.count >= UNWIND_ARM_NR_REGS)
			copies_add_stack(copies, event, (const void *)rec);
		else if (rec->type != APMU_REC_USER_REGS && rec->type != APMU_REC_USER_BYTES)
			buffer_add(&copies->records, rec, record_size(rec));
	}
}

/* Adds nothing if the section has no copy. */
static void copies_add_section(struct stack_copies *copies, const struct section *section)
{
	const uint8_t *at = section->data, *end = at + section->size, *done = at, *head = at;
	uint64_t time_ns = section->base_ns;
	struct event event;

	while (at < end) {
		const struct apmu_rec *rec = record_at(at);

		time_ns = record_time(rec, time_ns);
		head = record_is_attached(rec) ? head : at;
		at += record_size(rec);
		if (rec->type != APMU_REC_USER_REGS)
			continue;
		event_decode(&event, head, end - head);
		event.time_ns = time_ns;
		buffer_add(&copies->records, done, head - done);
		copies_add_event(copies, &event);
		done = head + event.raw_size;
		at = done;
	}
	if (done != section->data)
		buffer_add(&copies->records, done, end - done);
}

void stack_copies_unwind(struct stack_copies *copies, struct round *round)
{
	size_t starts[ROUND_MAX_RINGS + 1] = {};

	copies->records.size = 0;
	for (size_t i = 0; i < round->nr_sections; i++) {
		copies_add_section(copies, &round->sections[i]);
		starts[i + 1] = copies->records.size;
	}
	for (size_t i = 0; i < round->nr_sections; i++) {
		if (starts[i + 1] == starts[i])
			continue;
		round->sections[i].data = copies->records.data + starts[i];
		round->sections[i].size = starts[i + 1] - starts[i];
	}
}

void stack_copies_free(struct stack_copies *copies)
{
	buffer_free(&copies->records);
}
