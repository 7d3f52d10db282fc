/* SPDX-License-Identifier: GPL-2.0 */
/* The record of one sample. What the usual one needs is inline, for the sampler. */
#ifndef APMU_SAMPLE_H
#define APMU_SAMPLE_H

#include <linux/hardirq.h>

#include <asm/irq_regs.h>

#include "base/config.h"
#include "context/maps.h"
#include "context/stack.h"

struct apmu_sample {
	struct pt_regs *regs;
	const struct apmu_rec_counts *counts;	/* to attach, or NULL */
	u64 time_ns;
	u32 weight;
	u32 late;
	u16 arg;		/* the counter, and flags beyond the context's */
	bool explain;		/* with the kernel stack, even if none was asked for */
};

/* Context: a hard IRQ or an NMI, after apmu_running_notice() and apmu_task_name(). */
void apmu_sample_write(struct apmu_lane *lane, const struct apmu_sample *sample);

/* Describes the code that this interrupt landed in. */
static __always_inline u16 apmu_sample_context(struct pt_regs *regs, bool nmi)
{
	u16 flags = need_resched() ? APMU_SAMPLE_RESCHED : 0;

	if (nmi)
		flags |= APMU_SAMPLE_NMI | (interrupts_enabled(regs) ? 0 : APMU_SAMPLE_MASKED);
	if (user_mode(regs))
		return flags | APMU_SAMPLE_USER;
	/* An NMI that finds IRQs on may be counted twice, once as an IRQ. */
	if (hardirq_count() > HARDIRQ_OFFSET && !interrupts_enabled(regs))
		flags |= APMU_SAMPLE_HARDIRQ;
	if (in_serving_softirq())
		flags |= APMU_SAMPLE_SOFTIRQ;
	else if (softirq_count())
		flags |= APMU_SAMPLE_BH_OFF;
	if (!IS_ENABLED(CONFIG_PREEMPTION) || preempt_count() & PREEMPT_MASK)
		flags |= APMU_SAMPLE_NO_PREEMPT;
	return flags;
}

static __always_inline void apmu_sample_fill(struct apmu_rec_sample *rec, struct task_struct *task,
					     struct pt_regs *regs, u32 space, u32 weight, u32 late)
{
	rec->task = apmu_task_field(task);
	rec->space = space;
	rec->pc = instruction_pointer(regs);
	rec->weight = weight;
	rec->late = late;
}

/*
 * What apmu_sample_write() comes to for a steady sampler, when the lane knows the code and
 * the ring has room for any stack. If it returns false, call that. @task is current.
 */
static __always_inline bool apmu_sample_write_steadily(struct apmu_lane *lane, struct task_struct *task,
						       struct pt_regs *regs, u64 now_ns, u16 index,
						       u32 weight, u32 late)
{
	struct apmu_rec_sample *rec;
	u32 space = 0;
	void *end;

	if (user_mode(regs)) {
		if (unlikely(!apmu_maps_are_known(lane, task, regs)) ||
		    (lane->sample_stacks && apmu_user_is_32bit(regs)))
			return false;
		space = lane->mapped.space;
	} else if (lane->sample_stacks) {
		return false;
	}
	if (unlikely(!apmu_ring_ready(&lane->ring, now_ns, sizeof(*rec) + APMU_MAX_STACK_BYTES)))
		return false;
	rec = apmu_ring_next(&lane->ring, now_ns, apmu_rec_tag(APMU_REC_SAMPLE, sizeof(*rec),
							       index | apmu_sample_context(regs, false)));
	apmu_sample_fill(rec, task, regs, space, weight, late);
	end = rec + 1;
	if (lane->sample_stacks)
		end += apmu_stack_walk_user(end, task, regs, space);
	apmu_ring_publish(&lane->ring, end);
	return true;
}

#endif
