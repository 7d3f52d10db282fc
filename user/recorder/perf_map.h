/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf-PID.map, in which a JIT lists its code as it makes it: "START SIZE NAME", the
 * numbers in hex. A later line replaces what it overlaps. The names stay in the file.
 */
#ifndef RECORDER_PERF_MAP_H
#define RECORDER_PERF_MAP_H

#include "base/array.h"
#include "symbols/elf_file.h"

#define PERF_MAP_MAX_ENTRIES	(1 << 18)	/* then the older half is forgotten */
#define PERF_MAP_MAX_BYTES	(1 << 30)

struct perf_map_entry {
	uint64_t start;
	uint32_t size, name_at;
};

/* Starts as zeroes, but for @fd. */
struct perf_map {
	int fd;
	uint32_t read_to;
	bool skipping;		/* the rest of a line that is too long */
	ARRAY(struct perf_map_entry) entries;	/* in the order of the file */
};

/* Reads the whole lines that were added, up to 4 MiB. Returns the index of the first new entry. */
size_t perf_map_read(struct perf_map *map);

/* Sets @found to the latest entry for @address, less what later ones cover. */
bool perf_map_find(const struct perf_map *map, uint64_t address, struct perf_map_entry *found);

void perf_map_name(const struct perf_map *map, const struct perf_map_entry *entry,
		   char name[ELF_MAX_NAME]);

void perf_map_close(struct perf_map *map);

#endif
