/* SPDX-License-Identifier: GPL-2.0 */
/* An address space: its executable mappings, now and in the recent past. */
#ifndef MODEL_SPACE_H
#define MODEL_SPACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

#define SPACE_MAX_MAPS	65536
#define SPACE_MAX_PAST	256

struct dso;

struct map {
	uint64_t start, end, offset;
	struct dso *dso;
	uint64_t since_ns, until_ns;
	uint64_t noted_ns;	/* of the latest note that gave it */
};

struct space {
	uint32_t id;
	int32_t pid;
	bool seen;			/* since the model's last sweep */
	ARRAY(struct map) maps;		/* sorted; they never overlap */
	ARRAY(struct map) past;		/* replaced ones, oldest first */
};

/* The map in force that is the same as @map but for its times, or NULL. */
struct map *space_find_same(const struct space *space, const struct map *map);

/* Ends the maps that @map overlaps. Returns false if it was there already. */
bool space_add(struct space *space, const struct map *map);

/* Failing a map of that time, the present one: a snapshot may come after its samples. */
const struct map *space_find(const struct space *space, uint64_t address, uint64_t time_ns);

void space_free(struct space *space);

#endif
