// SPDX-License-Identifier: GPL-2.0
#include "model/space.h"

/* The index of the first map that ends after @address. */
static size_t space_search(const struct space *space, uint64_t address)
{
	size_t low = 0, high = space->maps.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->maps.items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct map *space_find_now(const struct space *space, uint64_t address)
{
	size_t i = space_search(space, address);

	if (i == space->maps.count || space->maps.items[i].start > address)
		return NULL;
	return &space->maps.items[i];
}

struct map *space_find_same(const struct space *space, const struct map *map)
{
	struct map *old = space_find_now(space, map->start);

	if (old && old->start == map->start && old->end == map->end &&
	    old->offset == map->offset && old->dso == map->dso)
		return old;
	return NULL;
}

static void space_retire(struct space *space, size_t index, uint64_t time_ns)
{
	if (space->past.count == SPACE_MAX_PAST)
		array_remove(&space->past, 0, 1);
	space->maps.items[index].until_ns = time_ns;
	*array_push(&space->past) = space->maps.items[index];
	array_remove(&space->maps, index, 1);
}

bool space_add(struct space *space, const struct map *map)
{
	struct map *same = space_find_same(space, map);
	size_t i = space_search(space, map->start);

	if (same)
		same->noted_ns = map->noted_ns;
	if (same || map->end <= map->start || space->maps.count >= SPACE_MAX_MAPS)
		return false;
	while (i < space->maps.count && space->maps.items[i].start < map->end)
		space_retire(space, i, map->since_ns);
	*array_insert(&space->maps, i) = *map;
	return true;
}

const struct map *space_find(const struct space *space, uint64_t address, uint64_t time_ns)
{
	const struct map *now = space_find_now(space, address);

	if (now && now->since_ns <= time_ns)
		return now;
	array_for_each(map, &space->past)
		if (map->start <= address && address < map->end && time_ns < map->until_ns)
			return map;
	return now;
}

void space_free(struct space *space)
{
	array_free(&space->maps);
	array_free(&space->past);
}
