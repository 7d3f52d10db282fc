/* SPDX-License-Identifier: GPL-2.0 */
/* Takes records out of the module's rings, without copying them. */
#ifndef CAPTURE_DRAIN_H
#define CAPTURE_DRAIN_H

#include "base/error.h"
#include "capture/record.h"

#define DRAIN_MAX_RINGS (2 * APMU_MAX_CPUS)

struct drain_ring {
	struct apmu_ring_page *page;
	const uint8_t *data;
	uint32_t tail;		/* past what has been taken; the page's may lag */
	uint64_t time_ns;	/* of the last record taken */
};

/* All zeroes is one with no rings. */
struct drain {
	size_t nr_rings, mapped_bytes;
	uint32_t ring_bytes;
	struct drain_ring rings[DRAIN_MAX_RINGS];
};

/* One interval of time. The caller supplies room for a section a ring. */
struct drain_batch {
	struct section *sections;
	size_t nr_sections;
	uint64_t end_ns;
	bool more;		/* it stops short of the horizon */
};

struct error *drain_map(struct drain *drain, int fd, const struct apmu_config *config);
void drain_unmap(struct drain *drain);

/*
 * Takes the events up to @horizon_ns; or up to an earlier time, the same for all
 * rings, where they are too many or a ring wraps. They last until drain_release().
 */
struct error *drain_take(struct drain *drain, uint64_t horizon_ns, struct drain_batch *batch);

/* The time of the latest record taken. */
uint64_t drain_latest_ns(const struct drain *drain);

/* Gives the room of what was taken back to the module. */
void drain_release(struct drain *drain);

#endif
