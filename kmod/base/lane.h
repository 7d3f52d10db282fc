/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lane is one ring with all the state of its writer. Each CPU has one, used
 * with IRQs off, and a second for NMIs where the kernel has them. So a hook
 * takes no lock and writes nothing shared. A tap has one for its copies, and one
 * for its samples.
 */
#ifndef APMU_LANE_H
#define APMU_LANE_H

#include <linux/percpu.h>

#include "base/clock.h"
#include "base/config.h"
#include "base/ring.h"

struct apmu_maps_range;
struct apmu_space_cache;
struct apmu_task_entry;

struct apmu_lane {
	struct apmu_ring ring;
	struct apmu_clock clock;
	struct apmu_task_entry *tasks;
	bool live;
	bool sample_stacks, switch_stacks;
	bool guessing;		/* hooks must notice who is running */
	bool irq_extras;	/* an IRQ takes more than its two heads */
	bool irq_shared;	/* more handlers of this IRQ are to come */
	u8 irq_depth;
	bool irq_unseen;	/* one that is not hooked came just before this one */
	u32 irqs_taken;		/* by the kernel's count, as of the last exit */
	u64 quiet_ns;		/* an IRQ after a longer silence may have been held off */

	/* The task last noticed, and a switch whose next task is not yet known. */
	struct task_struct *seen_task;
	pid_t seen_tid;
	unsigned long seen_switches;
	u64 seen_ns;
	struct {
		bool open;
		u16 arg;
		u32 prev;
		u32 attached;
		u64 time_ns;
	} leaving;

	/* The task whose maps were last found to be in order, and how it was then. */
	struct {
		u64 key;
		u64 stamp;
		const struct apmu_maps_range *checked;
		u32 space;
	} mapped;

	/* The stacks that an IRQ's entry left in @scratch, and the ring's end after it. */
	u32 irq_stack_bytes;
	void *irq_stack_end;

	void *scratch;		/* attachments, until their size is known */
	struct apmu_space_cache *spaces;
};

DECLARE_PER_CPU(struct apmu_lane, apmu_irq_lane);
DECLARE_PER_CPU(struct apmu_lane, apmu_nmi_lane);
DECLARE_PER_CPU(struct apmu_lane, apmu_hook_lane);
DECLARE_PER_CPU(struct apmu_lane, apmu_copy_lane);
DECLARE_PER_CPU(struct apmu_lane, apmu_tap_lane);

/* One reader's, in the order of their rings' offsets, and then NULL. */
struct apmu_lanes {
	unsigned int count;
	struct apmu_lane *at[2 * APMU_MAX_CPUS + 1];
};

extern struct apmu_lanes apmu_lanes[APMU_NR_READERS];

#define apmu_for_each_lane(lane, i, reader) \
	for ((i) = 0; ((lane) = apmu_lanes[reader].at[i]); (i)++)

/* With their rings. The session adds @tasks, @scratch and @spaces, which are freed here. */
int apmu_lanes_alloc(enum apmu_reader reader, const struct apmu_config *config);
void apmu_lanes_free(enum apmu_reader reader);
void apmu_lanes_set_live(enum apmu_reader reader, bool live);

/* Marks the last drops in their rings. Context: the writers are gone. */
void apmu_lanes_finish(enum apmu_reader reader, u64 now_ns);

/* As local_irq_save() and its partner, which take a hundred bytes each where there are pseudo-NMIs. */
unsigned long apmu_irqs_save(void);
void apmu_irqs_restore(unsigned long flags);

/* Returns this CPU's lane with IRQs off, if it is live and this is no NMI; else NULL. */
struct apmu_lane *apmu_lane_enter(unsigned long *flags);

/* Hidden, or the compiler keeps base and offset apart, in two saved registers. */
static __always_inline struct apmu_lane *apmu_lane_here(void)
{
	struct apmu_lane *lane = raw_cpu_ptr(&apmu_irq_lane);

	OPTIMIZER_HIDE_VAR(lane);
	return lane;
}

/* Publishes @rec, with the first @attached bytes of the scratch space. */
static __always_inline void apmu_lane_commit(struct apmu_lane *lane, void *rec, u32 size,
					     u32 attached)
{
	if (attached)
		memcpy(rec + size, lane->scratch, attached);
	apmu_ring_publish(&lane->ring, rec + size + attached);
}

/* Writes @rec, whose head is filled in here. For events off the hottest paths. False: it was lost. */
bool apmu_lane_write(struct apmu_lane *lane, u64 now_ns, u8 type, u16 arg,
		     const struct apmu_rec *rec, u32 size, u32 attached);

#endif
