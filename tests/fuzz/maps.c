// SPDX-License-Identifier: GPL-2.0
/* Maps that overlap in any way leave a space that agrees with a table of its pages. */
#include "base/cursor.h"
#include "model/space.h"
#include "support/fuzz.h"

#define NR_PAGES 256

/* Where a space may begin: the last one ends at the top, and maps past it wrap. */
static const uint64_t bases[] = { 0, 0xffff8000, UINT64_MAX - NR_PAGES };

struct pages {
	uint64_t base;
	struct map maps[NR_PAGES];
};

static void pages_add(struct pages *pages, const struct map *map)
{
	for (size_t i = 0; i < NR_PAGES; i++) {
		struct map *old = &pages->maps[i];

		if (map->start <= pages->base + i && pages->base + i < map->end)
			*old = *map;
		else if (map->start < map->end && old->start < map->end && map->start < old->end)
			*old = (struct map){};
	}
}

static void pages_check(const struct pages *pages, const struct space *space, uint64_t time_ns)
{
	for (size_t i = 0; i < NR_PAGES; i++) {
		const struct map *want = &pages->maps[i];
		const struct map *now = space_find(space, pages->base + i, UINT64_MAX);
		const struct map *then = space_find(space, pages->base + i, time_ns);

		assert(now ? now->start == want->start && now->end == want->end &&
			     now->offset == want->offset : !want->end);
		assert(then ? then->start <= pages->base + i && pages->base + i < then->end : !now);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	struct pages pages = { bases[cursor_byte(&in) % ARRAY_SIZE(bases)], {} };
	struct space space = {};
	uint64_t time_ns = 0;

	while (in.left) {
		struct map map = { .start = pages.base + cursor_byte(&in), .until_ns = UINT64_MAX };

		map.end = map.start + cursor_byte(&in) % (NR_PAGES + 2 - (map.start - pages.base));
		map.offset = cursor_byte(&in);
		time_ns = cursor_varint(&in);
		map.since_ns = time_ns;
		space_add(&space, &map);
		pages_add(&pages, &map);
	}
	assert(space.past.count <= SPACE_MAX_PAST);
	pages_check(&pages, &space, time_ns / 2);
	space_free(&space);
	return 0;
}
