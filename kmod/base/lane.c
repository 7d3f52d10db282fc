// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/lane.h"
#include "compat/compat.h"

DEFINE_PER_CPU(struct apmu_lane, apmu_irq_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_nmi_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_hook_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_copy_lane);
DEFINE_PER_CPU(struct apmu_lane, apmu_tap_lane);

struct apmu_lanes apmu_lanes[APMU_NR_READERS];

#define MAX_KINDS 3

/* Returns how many lanes each CPU needs. */
static unsigned int lanes_choose(struct apmu_lane __percpu **kinds, enum apmu_reader reader,
				 const struct apmu_config *config)
{
	unsigned int count = 0;

	if (reader == APMU_TAP) {
		if (config->nr_counters)
			kinds[count++] = &apmu_tap_lane;
		if (!count || config->record & ~(APMU_RECORD_SAMPLE_STACK | APMU_RECORD_SHARED))
			kinds[count++] = &apmu_copy_lane;
		return count;
	}
	kinds[count++] = &apmu_irq_lane;
	if (apmu_kernel_has_nmi() && config->sample_source == APMU_SOURCE_PERF)
		kinds[count++] = &apmu_nmi_lane;
	if (config->record & APMU_RECORD_HOOKS)
		kinds[count++] = &apmu_hook_lane;
	return count;
}

/* The caller frees, even after a failure. */
int apmu_lanes_alloc(enum apmu_reader reader, const struct apmu_config *config)
{
	struct apmu_lanes *lanes = &apmu_lanes[reader];
	struct apmu_lane __percpu *kinds[MAX_KINDS];
	unsigned int nr_kinds = lanes_choose(kinds, reader, config);
	unsigned int cpu, i, nr_rings = hweight64(config->cpus) * nr_kinds;
	u32 bytes = config->ring_bytes;

	/* The rings cannot be swapped or reclaimed: leave the board half its memory. */
	if ((u64)(bytes >> PAGE_SHIFT) * nr_rings > si_mem_available() / 2 ||
	    nr_rings >= ARRAY_SIZE(lanes->at))
		return -ENOMEM;
	for (cpu = 0; cpu < APMU_MAX_CPUS; cpu++) {
		for (i = 0; i < nr_kinds && apmu_cpu_in(cpu, config->cpus); i++) {
			struct apmu_lane *lane = per_cpu_ptr(kinds[i], cpu);

			memset(lane, 0, sizeof(*lane));
			lanes->at[lanes->count++] = lane;
			/* A response is timed against timers, and across CPUs. */
			lane->clock.may_count = !config->probe_ns;
			lane->sample_stacks = config->record & APMU_RECORD_SAMPLE_STACK;
			if (apmu_ring_init(&lane->ring, cpu, bytes, config->long_wait_ns ? bytes / 8 : 0))
				return -ENOMEM;
		}
	}
	return 0;
}

void apmu_lanes_free(enum apmu_reader reader)
{
	struct apmu_lane *lane;
	unsigned int i;

	apmu_for_each_lane(lane, i, reader) {
		apmu_ring_free(&lane->ring);
		kfree(lane->spaces);
		kfree(lane->scratch);
		kfree(lane->tasks);
		memset(lane, 0, sizeof(*lane));
	}
	memset(&apmu_lanes[reader], 0, sizeof(apmu_lanes[reader]));
}

void apmu_lanes_set_live(enum apmu_reader reader, bool live)
{
	struct apmu_lane *lane;
	unsigned int i;

	/* Set-up ends with calls on every CPU, so each has seen its lane by now. */
	apmu_for_each_lane(lane, i, reader)
		WRITE_ONCE(lane->live, live);
}

void apmu_lanes_finish(enum apmu_reader reader, u64 now_ns)
{
	struct apmu_lane *lane;
	unsigned int i;

	apmu_for_each_lane(lane, i, reader)
		apmu_ring_finish(&lane->ring, now_ns);
}

noinline unsigned long apmu_irqs_save(void)
{
	unsigned long flags;

	local_irq_save(flags);
	return flags;
}

noinline void apmu_irqs_restore(unsigned long flags)
{
	local_irq_restore(flags);
}

struct apmu_lane *apmu_lane_enter(unsigned long *flags)
{
	struct apmu_lane *lane;

	*flags = apmu_irqs_save();
	lane = apmu_lane_here();
	if (READ_ONCE(lane->live) && !in_nmi())
		return lane;
	apmu_irqs_restore(*flags);
	return NULL;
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
