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

/* If this interrupt's entry has walked the stacks, and nothing has happened since, they stand. */
static __always_inline u32 apmu_sample_stacks(struct apmu_lane *lane, struct pt_regs *regs,
					      u64 now_ns)
{
	if (unlikely(lane->irq_stack_bytes) && lane->irq_stack_end == lane->ring.next &&
	    !lane->ring.dropping && regs == get_irq_regs())
		return lane->irq_stack_bytes;
	return apmu_stack_capture(lane, regs, now_ns);
}

static __always_inline void apmu_sample_fill(struct apmu_rec_sample *rec, struct pt_regs *regs,
					     u32 space, u32 weight, u32 late)
{
	rec->task = apmu_task_field(current);
	rec->space = space;
	rec->pc = instruction_pointer(regs);
	rec->weight = weight;
	rec->late = late;
}

/* What apmu_sample_write() comes to for a steady sampler. */
static __always_inline void apmu_sample_write_steadily(struct apmu_lane *lane, struct pt_regs *regs,
						       u64 now_ns, u16 index, u32 weight, u32 late)
{
	struct apmu_rec_sample *rec;
	u32 space = 0, attached = 0;
	u16 arg = index | apmu_sample_context(regs, false);

	if (arg & APMU_SAMPLE_USER)
		space = apmu_maps_space(lane, regs, now_ns);
	if (lane->sample_stacks)
		attached = apmu_sample_stacks(lane, regs, now_ns);
	rec = apmu_ring_begin(&lane->ring, now_ns, APMU_REC_SAMPLE, arg, sizeof(*rec), attached,
			      APMU_LOSS_SAMPLES);
	if (unlikely(!rec))
		return;
	apmu_sample_fill(rec, regs, space, weight, late);
	apmu_lane_commit(lane, rec, sizeof(*rec), attached);
}

#endif
