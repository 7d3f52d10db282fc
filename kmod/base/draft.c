// SPDX-License-Identifier: GPL-2.0
#include "base/ring.h"

#define SUMMARY_MOST_BYTES ((U8_MAX + 1) * 8)

static void draft_end_summary(struct apmu_ring *ring)
{
	struct apmu_draft *draft = &ring->draft;
	struct apmu_rec_jobs *rec = draft->summary;

	if (!rec)
		return;
	apmu_rec_set(rec, APMU_REC_JOBS, ring->next - (void *)rec, 0, ring->time_ns - draft->before_ns);
	rec->left_ns = draft->idle_ns;
	draft->summary = NULL;
	draft->summed = 0;
	apmu_ring_commit(ring, 0);
}

noinline bool apmu_draft_begin_summary(struct apmu_ring *ring, u64 now_ns)
{
	struct apmu_draft *draft = &ring->draft;
	struct apmu_rec_jobs *rec = ring->next;

	if (apmu_ring_delta(ring, now_ns) >> 32 || (void *)(rec + 1) >= draft->limit)
		return false;
	draft_end_summary(ring);
	rec->task = draft->task_field;
	draft->summary = rec;
	draft->summed = draft->task_field;
	draft->full = min(draft->limit, ring->next + SUMMARY_MOST_BYTES);
	draft->before_ns = ring->time_ns;
	ring->next = rec + 1;
	return true;
}

/* Each of these records is a head, and at most two words. */
static noinline void draft_write(struct apmu_ring *ring, u64 time_ns, u8 type, u16 arg, u32 first, u32 second)
{
	bool is_irq = type == APMU_REC_IRQ_ENTRY || type == APMU_REC_IRQ_EXIT;
	unsigned int loss = is_irq ? APMU_LOSS_IRQS : type == APMU_REC_SWITCH ? APMU_LOSS_SWITCHES : APMU_LOSS_OTHER;
	u32 size = is_irq ? sizeof(struct apmu_rec) : sizeof(struct apmu_rec_switch);
	struct apmu_rec_switch *rec = apmu_ring_begin(ring, time_ns, type, arg, size, 0, loss);

	if (!rec)
		return;
	if (!is_irq) {
		rec->prev = first;
		rec->next = second;
	}
	apmu_ring_commit(ring, size);
}

static_assert(offsetof(struct apmu_rec_timer_due, task) == offsetof(struct apmu_rec_switch, prev));
static_assert(offsetof(struct apmu_rec_timer_due, late_ns) == offsetof(struct apmu_rec_switch, next));

/* Times that were counted on by ticks may be a little ahead of the clock. */
noinline void apmu_draft_close(struct apmu_ring *ring, u64 now_ns)
{
	struct apmu_draft *draft = &ring->draft;
	enum apmu_draft_stage stage = draft->stage;
	u64 entered_ns = stage == APMU_DRAFT_ENTERED ? now_ns : min(draft->entered_ns, now_ns);

	if (stage == APMU_DRAFT_CLOSED)
		return;
	WRITE_ONCE(draft->stage, APMU_DRAFT_CLOSED);
	draft->task = NULL;
	ring->limit = draft->limit;
	draft_end_summary(ring);
	if (stage >= APMU_DRAFT_ENTERED)
		draft_write(ring, entered_ns, APMU_REC_IRQ_ENTRY, draft->irq, 0, 0);
	if (stage >= APMU_DRAFT_WOKEN)
		draft_write(ring, entered_ns, APMU_REC_TIMER_DUE, 0, draft->task_field,
			    apmu_clamp_u32(entered_ns - draft->due_ns));
	if (stage >= APMU_DRAFT_WAITING)
		draft_write(ring, min(draft->left_ns, now_ns), APMU_REC_IRQ_EXIT, draft->irq, 0, 0);
	if (stage >= APMU_DRAFT_RUNNING && draft->under_field)
		draft_write(ring, min(draft->ran_ns, now_ns), APMU_REC_SWITCH, draft->switch_arg,
			    draft->under_field, draft->task_field);
	if (stage == APMU_DRAFT_INTERRUPTED)
		draft_write(ring, draft->interrupted_ns, APMU_REC_IRQ_ENTRY, draft->irq, 0, 0);
}
