// SPDX-License-Identifier: GPL-2.0
#include "capture/drain.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/order.h"

#define DRAIN_BATCH_BYTES	(64 << 10)
#define DRAIN_MIN_SHARE		(4 << 10)

/* How far a ring can be taken in one piece. */
struct reach {
	uint32_t size;
	uint32_t skip;		/* the unused end of the ring, after that */
	uint64_t time_ns;
	bool early;		/* it stopped for room or for a wrap, not for time */
	bool broken;
};

struct error *drain_map(struct drain *drain, int fd, const struct apmu_config *config)
{
	size_t page = sysconf(_SC_PAGESIZE);
	off_t stride = APMU_RING_STRIDE(page, config->ring_bytes);

	drain->ring_bytes = config->ring_bytes;
	drain->mapped_bytes = page + config->ring_bytes;
	while (drain->nr_rings < min_u64(config->nr_rings, DRAIN_MAX_RINGS)) {
		uint8_t *base = mmap(NULL, drain->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				     fd, drain->nr_rings * stride);
		int code = errno;

		if (base == MAP_FAILED)
			return error_fix(error_errno(code, "cannot map the module's rings"),
					 code == EINVAL ?
					 "build the module and pmuread from the same release" :
					 "ask for smaller rings with -m");
		/* A child that outlives us must not keep the session. */
		madvise(base, drain->mapped_bytes, MADV_DONTFORK);
		drain->rings[drain->nr_rings++] = (struct drain_ring){
			.page = (void *)base,
			.data = base + page,
		};
	}
	return NULL;
}

void drain_unmap(struct drain *drain)
{
	while (drain->nr_rings)
		munmap(drain->rings[--drain->nr_rings].page, drain->mapped_bytes);
}

static struct reach ring_reach(const struct drain *drain, const struct drain_ring *ring,
			       uint64_t limit_ns)
{
	/* Pairs with the module's release of head. */
	uint32_t held = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE) - ring->tail;
	uint32_t offset = ring->tail & (drain->ring_bytes - 1), to_end = drain->ring_bytes - offset;
	uint32_t share = max_u64(DRAIN_BATCH_BYTES / drain->nr_rings, DRAIN_MIN_SHARE);
	uint32_t end = min_u64(held, to_end), size = 0;
	uint64_t time_ns = ring->time_ns;
	struct reach reach = { .early = held > to_end };

	while (size < end) {
		const struct apmu_rec *rec = record_at(ring->data + offset + size);
		uint64_t next_ns = record_time(rec, time_ns);

		if (rec->type == APMU_REC_WRAP) {
			reach.skip = to_end - size;
			reach.early = true;
			break;
		}
		if (!record_is_attached(rec) && (next_ns > limit_ns || size >= share)) {
			reach.early = next_ns <= limit_ns;
			break;
		}
		time_ns = next_ns;
		size += record_size(rec);
	}
	reach.size = size;
	reach.time_ns = time_ns;
	reach.broken = held > drain->ring_bytes || size + reach.skip > end ||
		       ring->page->cpu >= APMU_MAX_CPUS;
	return reach;
}

static void ring_take(struct drain *drain, uint32_t index, const struct reach *reach,
		      struct drain_batch *batch)
{
	struct drain_ring *ring = &drain->rings[index];

	if (reach->size)
		batch->sections[batch->nr_sections++] = (struct section){
			.ring = index,
			.cpu = ring->page->cpu,
			.base_ns = ring->time_ns,
			.data = ring->data + (ring->tail & (drain->ring_bytes - 1)),
			.size = reach->size,
		};
	ring->tail += reach->size + reach->skip;
	ring->time_ns = reach->time_ns;
}

struct error *drain_take(struct drain *drain, uint64_t horizon_ns, struct drain_batch *batch)
{
	struct reach reaches[DRAIN_MAX_RINGS];

	*batch = (struct drain_batch){ .sections = batch->sections, .end_ns = horizon_ns };
	for (size_t i = 0; i < drain->nr_rings; i++) {
		reaches[i] = ring_reach(drain, &drain->rings[i], batch->end_ns);
		if (reaches[i].early) {
			batch->end_ns = min_u64(batch->end_ns, reaches[i].time_ns);
			batch->more = true;
		}
	}
	for (size_t i = 0; i < drain->nr_rings; i++) {
		if (reaches[i].time_ns > batch->end_ns)
			reaches[i] = ring_reach(drain, &drain->rings[i], batch->end_ns);
		if (reaches[i].broken)
			return error_fix(error_new("ring %zu holds a malformed record", i),
					 "build the module and pmuread from the same release");
		ring_take(drain, i, &reaches[i], batch);
	}
	return NULL;
}

uint64_t drain_latest_ns(const struct drain *drain)
{
	uint64_t latest_ns = 0;

	for (size_t i = 0; i < drain->nr_rings; i++)
		latest_ns = max_u64(latest_ns, drain->rings[i].time_ns);
	return latest_ns;
}

void drain_release(struct drain *drain)
{
	/* Pairs with the module's acquire of tail. */
	for (size_t i = 0; i < drain->nr_rings; i++)
		__atomic_store_n(&drain->rings[i].page->tail, drain->rings[i].tail,
				 __ATOMIC_RELEASE);
}
