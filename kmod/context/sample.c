// SPDX-License-Identifier: GPL-2.0
#include "context/sample.h"
#include "context/unmask.h"

/* If this interrupt's entry has walked the stacks, and nothing has happened since, they stand. */
static u32 sample_stacks(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	if (unlikely(lane->irq_stack_bytes) && lane->irq_stack_end == lane->ring.next &&
	    !lane->ring.dropping && regs == get_irq_regs())
		return lane->irq_stack_bytes;
	return apmu_stack_capture(lane, regs, now_ns);
}

void apmu_sample_write(struct apmu_lane *lane, const struct apmu_sample *sample)
{
	struct pt_regs *regs = sample->regs;
	u16 arg = sample->arg | apmu_sample_context(regs, in_nmi());
	struct apmu_rec_sample *rec;
	u32 space = 0, attached = 0, copied = 0;

	if (lane->irq_unseen)
		arg |= APMU_SAMPLE_UNSEEN_IRQ;
	if (arg & APMU_SAMPLE_USER)
		space = apmu_maps_space(lane, regs, sample->time_ns);
	else if (sample->explain && !apmu_regs_follow_unmask(regs))
		arg |= APMU_SAMPLE_NO_UNMASK;
	if (lane->sample_stacks) {
		attached = sample_stacks(lane, regs, sample->time_ns);
		copied = apmu_stack_copy_size(&lane->ring);
	} else if (sample->explain && apmu_config.record & (APMU_RECORD_WAITS | APMU_RECORD_LOOKS)) {
		attached = apmu_stack_capture(lane, regs, sample->time_ns);
	} else if (sample->explain && !(arg & APMU_SAMPLE_USER)) {
		attached = apmu_stack_capture_kernel(lane, regs);
	}
	if (unlikely(sample->counts)) {
		*(struct apmu_rec_counts *)(lane->scratch + attached) = *sample->counts;
		attached += sizeof(*sample->counts);
	}

	rec = apmu_ring_begin(&lane->ring, sample->time_ns, APMU_REC_SAMPLE, arg, sizeof(*rec),
			      attached + apmu_stack_copy_room(copied), APMU_LOSS_SAMPLES);
	if (unlikely(!rec))
		return;
	apmu_sample_fill(rec, current, regs, space, sample->weight, sample->late);
	if (attached)
		memcpy(rec + 1, lane->scratch, attached);
	if (copied)
		copied = apmu_stack_copy((void *)(rec + 1) + attached, copied);
	apmu_ring_commit(&lane->ring, sizeof(*rec) + attached + copied);
}
