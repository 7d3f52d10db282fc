// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "base/config.h"
#include "base/lane.h"
#include "compat/compat.h"

DEFINE_PER_CPU(struct apmu_lane, apmu_irq_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_nmi_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_hook_lane);

struct apmu_lane *apmu_lanes[2 * APMU_MAX_CPUS];
unsigned int apmu_nr_lanes;

static int lane_alloc(struct apmu_lane *lane, unsigned int cpu)
{
	memset(lane, 0, sizeof(*lane));
	apmu_lanes[apmu_nr_lanes++] = lane;
	return apmu_ring_init(&lane->ring, cpu, apmu_config.ring_bytes,
			      apmu_config.long_wait_ns ? apmu_config.ring_bytes / 8 : 0);
}

/* The caller frees, even after a failure. */
int apmu_lanes_alloc(void)
{
	bool nmi = apmu_kernel_has_nmi() && apmu_config.sample_source == APMU_SOURCE_PERF;
	bool hooks = apmu_config.record & APMU_RECORD_HOOKS;
	unsigned int cpu, nr_rings = hweight64(apmu_config.cpus) * (1 + nmi + hooks);
	int err;

	/* The rings cannot be swapped or reclaimed: leave the board half its memory. */
	if ((u64)(apmu_config.ring_bytes >> PAGE_SHIFT) * nr_rings > si_mem_available() / 2 ||
	    nr_rings > ARRAY_SIZE(apmu_lanes))
		return -ENOMEM;
	apmu_for_each_cpu(cpu) {
		err = lane_alloc(per_cpu_ptr(&apmu_irq_lane, cpu), cpu);
		if (!err && nmi)
			err = lane_alloc(per_cpu_ptr(&apmu_nmi_lane, cpu), cpu);
		if (!err && hooks)
			err = lane_alloc(per_cpu_ptr(&apmu_hook_lane, cpu), cpu);
		if (err)
			return err;
	}
	return 0;
}

void apmu_lanes_free(void)
{
	while (apmu_nr_lanes) {
		struct apmu_lane *lane = apmu_lanes[--apmu_nr_lanes];

		apmu_ring_free(&lane->ring);
		kfree(lane->spaces);
		kfree(lane->scratch);
		kfree(lane->tasks);
		memset(lane, 0, sizeof(*lane));
	}
}

void apmu_lanes_set_live(bool live)
{
	struct apmu_lane *lane;
	unsigned int i;

	/* Set-up ends with calls on every CPU, so each has seen its lane by now. */
	apmu_for_each_lane(lane, i) {
		WRITE_ONCE(lane->live, live);
		WRITE_ONCE(lane->irq_direct, live && lane->irq_plain);
	}
}

bool apmu_lane_write(struct apmu_lane *lane, u64 now_ns, u8 type, u16 arg,
		     const struct apmu_rec *rec, u32 size, u32 attached)
{
	struct apmu_rec *copy;

	copy = apmu_ring_begin(&lane->ring, now_ns, type, arg, size, attached, APMU_LOSS_OTHER);
	if (!copy)
		return false;
	memcpy(copy + 1, rec + 1, size - sizeof(*rec));
	apmu_lane_commit(lane, copy, size, attached);
	return true;
}
