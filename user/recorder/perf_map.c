// SPDX-License-Identifier: GPL-2.0
#include "recorder/perf_map.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"

#define BLOCK_BYTES	16384
#define BLOCKS_AT_ONCE	256

/* Reads a number and the blanks after it, and returns what follows, or NULL. */
static const char *hex_parse(const char *text, uint64_t *value)
{
	char *end;

	if (!text || !isxdigit((unsigned char)*text))
		return NULL;
	*value = strtoull(text, &end, 16);
	return *end == ' ' || *end == '\t' ? end + strspn(end, " \t") : NULL;
}

static void perf_map_add(struct perf_map *map, const char *line)
{
	uint64_t start = 0, size = 0;
	const char *name = hex_parse(hex_parse(line + strspn(line, " \t"), &start), &size);

	if (name && *name && *name != '\r' && size && size <= UINT32_MAX && start + size > start)
		*array_push(&map->entries) =
			(struct perf_map_entry){ start, size, map->read_to + (name - line) };
}

/* Returns false at the end of the file, or at a line that is still being written. */
static bool perf_map_read_block(struct perf_map *map)
{
	char block[BLOCK_BYTES + 1], *line = block, *end;
	ssize_t size = pread(map->fd, block, BLOCK_BYTES, map->read_to);

	for (; size > 0 && (end = memchr(line, '\n', block + size - line)); line = end + 1) {
		*end = '\0';
		if (!map->skipping)
			perf_map_add(map, line);
		map->skipping = false;
		map->read_to += end + 1 - line;
	}
	if (size == BLOCK_BYTES && line == block) {
		block[size] = '\0';
		if (!map->skipping)
			perf_map_add(map, line);
		map->skipping = true;
		map->read_to += size;
	}
	return size == BLOCK_BYTES;
}

size_t perf_map_read(struct perf_map *map)
{
	struct stat st;
	size_t first;

	/* It is being written afresh. */
	if (!fstat(map->fd, &st) && st.st_size < (off_t)map->read_to) {
		map->entries.count = 0;
		map->read_to = 0;
		map->skipping = false;
	}
	if (map->entries.count >= PERF_MAP_MAX_ENTRIES)
		array_remove(&map->entries, 0, map->entries.count / 2);
	first = map->entries.count;
	for (int i = 0; i < BLOCKS_AT_ONCE; i++)
		if (map->read_to >= PERF_MAP_MAX_BYTES ||
		    map->entries.count >= PERF_MAP_MAX_ENTRIES || !perf_map_read_block(map))
			break;
	return first;
}

bool perf_map_find(const struct perf_map *map, uint64_t address, struct perf_map_entry *found)
{
	uint64_t low = 0, high = UINT64_MAX;

	for (size_t i = map->entries.count; i--;) {
		const struct perf_map_entry *entry = &map->entries.items[i];
		uint64_t end = entry->start + entry->size;

		if (entry->start > address) {
			high = min_u64(high, entry->start);
		} else if (end <= address) {
			low = max_u64(low, end);
		} else {
			low = max_u64(low, entry->start);
			*found = (struct perf_map_entry){ low, min_u64(high, end) - low,
							  entry->name_at };
			return true;
		}
	}
	return false;
}

void perf_map_name(const struct perf_map *map, const struct perf_map_entry *entry,
		   char name[ELF_MAX_NAME])
{
	ssize_t size = pread(map->fd, name, ELF_MAX_NAME - 1, entry->name_at);

	name[size > 0 ? size : 0] = '\0';
	name[strcspn(name, "\r\n")] = '\0';
}

void perf_map_close(struct perf_map *map)
{
	close(map->fd);
	array_free(&map->entries);
}
