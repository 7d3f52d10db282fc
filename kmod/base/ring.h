/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring with one writer, mapped by the reader. Nothing that the reader can
 * write is trusted: the true head is kept here, and a wild tail only makes the
 * ring look full.
 */
#ifndef APMU_RING_H
#define APMU_RING_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/smp.h>
#include <linux/types.h>
#include <linux/wait.h>

#include "base/draft.h"
#include "uapi/armpmu_prof.h"

/* For a record that is simply written again later. */
#define APMU_LOSS_NONE APMU_NR_LOSSES

/* A ring that is full still holds two waits: an IRQ thread's, and a task's. */
#define APMU_NR_MISSED 2

/* How much of a ring's reserve a record may use. */
enum apmu_urgency {
	APMU_ROUTINE,		/* none */
	APMU_URGENT,		/* most */
	APMU_VITAL,		/* all */
};

struct apmu_missed_wait {
	struct apmu_rec_long_wait rec;	/* none, if its wait_ns is 0 */
	struct apmu_rec_task rival;	/* none, if its TID is 0 */
	u64 end_ns;
};

struct apmu_ring {
	u64 time_ns;		/* of the last record */
	void *next;		/* where the next one goes */
	void *limit;		/* up to here, records need no second thought */
	struct apmu_ring_page *page;
	unsigned long to_head;	/* added to @next, it gives the head */
	struct apmu_draft draft;

	u32 head;		/* only while notices are being written */
	u32 mask;
	u32 cpu;
	void *data;
	bool timed;		/* the reader has been told time_ns */
	bool dropping;
	u32 reserve;		/* bytes that routine records leave free */
	enum apmu_urgency urgency;
	u32 woken_at_tail;
	u32 lost[APMU_NR_LOSSES];
	struct irq_work wake;
	struct apmu_missed_wait *missed;	/* APMU_NR_MISSED, if it has a reserve */
};

/* The reader sleeps here. */
extern wait_queue_head_t apmu_reader_wait;

int apmu_ring_init(struct apmu_ring *ring, unsigned int cpu, u32 bytes, u32 reserve);
void apmu_ring_free(struct apmu_ring *ring);
bool apmu_ring_wants_reader(const struct apmu_ring *ring);

/* Has it read soon, though it is not half full. Context: its writer. */
void apmu_ring_call_reader(struct apmu_ring *ring);

static inline u32 apmu_ring_used(const struct apmu_ring *ring)
{
	return READ_ONCE(ring->page->head) - READ_ONCE(ring->page->tail);
}

/* Marks the last drops in the stream. Context: the writer is gone. */
void apmu_ring_finish(struct apmu_ring *ring, u64 now_ns);

/*
 * Records @wait now if there is room, and else when there is, unless a longer one
 * takes its place. Of each head only the arg is read. Context: as for apmu_ring_begin().
 */
void apmu_ring_miss_wait(struct apmu_ring *ring, const struct apmu_missed_wait *wait);

bool apmu_ring_make_room(struct apmu_ring *ring, u64 now_ns, u32 bytes, unsigned int loss);

/* For the records that follow. Context: as for apmu_ring_begin(). */
static inline void apmu_ring_set_urgency(struct apmu_ring *ring, enum apmu_urgency urgency)
{
	ring->urgency = urgency;
	ring->limit = ring->next;
}

/*
 * A CPU on its way offline might never run @work, and the session's release would
 * wait for it for ever. The reader's next round does the job then.
 */
static inline void apmu_work_queue(struct irq_work *work)
{
	if (cpu_active(smp_processor_id()))
		irq_work_queue(work);
}

static inline u32 apmu_clamp_u32(u64 value)
{
	return clamp_t(s64, value, 0, U32_MAX);
}

static __always_inline void apmu_rec_set(void *rec, u8 type, u32 size, u16 arg, u32 delta_ns)
{
	*(struct apmu_rec *)rec = (struct apmu_rec){
		.type = type, .words = size / 8 - 1, .arg = arg, .delta_ns = delta_ns,
	};
}

/* A head as two words, which one instruction stores. The tag is all but the delta. */
union apmu_head {
	struct apmu_rec rec;
	u32 tag;
};

static __always_inline u32 apmu_rec_tag(u8 type, u32 size, u16 arg)
{
	union apmu_head head;

	apmu_rec_set(&head.rec, type, size, arg, 0);
	return head.tag;
}

/* Hidden, or the compiler subtracts twice, in two widths. */
static __always_inline u64 apmu_ring_delta(const struct apmu_ring *ring, u64 now_ns)
{
	u64 delta_ns = now_ns - ring->time_ns;

	OPTIMIZER_HIDE_VAR(delta_ns);
	return delta_ns;
}

/* Whether @bytes at @now_ns can follow the last record with no notice between. */
static __always_inline bool apmu_ring_ready(const struct apmu_ring *ring, u64 now_ns, u32 bytes)
{
	return !(apmu_ring_delta(ring, now_ns) >> 32) && ring->next + bytes <= ring->limit;
}

/* As apmu_ring_begin(), for a ring that is ready. It makes no call. */
static __always_inline void *apmu_ring_next(struct apmu_ring *ring, u64 now_ns, u32 tag)
{
	union apmu_head *head = ring->next;
	u32 delta_ns = apmu_ring_delta(ring, now_ns);

	ring->time_ns = now_ns;
	head->tag = tag;
	head->rec.delta_ns = delta_ns;
	return head;
}

/*
 * Returns a record of @size bytes with its head filled in and @extra bytes free
 * behind it, or counts a @loss and returns NULL.
 *
 * Context: the ring's own CPU, IRQs off. The runqueue lock may be held, so
 * nothing here wakes a task.
 */
static __always_inline void *apmu_ring_begin(struct apmu_ring *ring, u64 now_ns, u8 type,
					     u16 arg, u32 size, u32 extra, unsigned int loss)
{
	if (unlikely(!apmu_ring_ready(ring, now_ns, size + extra))) {
		if (!apmu_ring_make_room(ring, now_ns, size + extra, loss))
			return NULL;
		/* The fast clock may step back a little when it is adjusted. */
		now_ns = max(now_ns, ring->time_ns);
	}
	return apmu_ring_next(ring, now_ns, apmu_rec_tag(type, size, arg));
}

/* Publishes all that lies before @end. Context: as for apmu_ring_begin(). */
static __always_inline void apmu_ring_publish(struct apmu_ring *ring, void *end)
{
	ring->next = end;
	/* Pairs with the reader's acquire of head. */
	smp_store_release(&ring->page->head, (u32)((unsigned long)end + ring->to_head));
}

/* The same, for the @bytes of the record last begun. */
static __always_inline void apmu_ring_commit(struct apmu_ring *ring, u32 bytes)
{
	apmu_ring_publish(ring, ring->next + bytes);
}

/* For the interrupt that was entered at @now_ns. */
static __always_inline void apmu_ring_draft_entry(struct apmu_ring *ring, unsigned int irq, u64 now_ns)
{
	if (unlikely(ring->draft.stage == APMU_DRAFT_CLOSED)) {
		ring->draft.limit = ring->limit;
		ring->limit = NULL;
	}
	ring->draft.stage = APMU_DRAFT_HANDLING;
	ring->draft.irq = irq;
	ring->draft.entered_ns = now_ns;
}

/* Whether the draft's job, which ends at @now_ns, can join those before it. */
static __always_inline bool apmu_ring_may_sum_up(const struct apmu_ring *ring, u64 now_ns)
{
	const struct apmu_draft *draft = &ring->draft;

	return draft->summed == draft->task_field && ring->next < draft->full && !((now_ns - draft->before_ns) >> 32);
}

/* That takes the place of its records. It ended @idle_ns ago. */
static __always_inline void apmu_ring_sum_up(struct apmu_ring *ring, struct apmu_job job, u32 idle_ns, u64 now_ns)
{
	struct apmu_job *next = ring->next;

	if (unlikely(job.ran_ns >= (now_ns - ring->time_ns) / APMU_LIGHT_SHARE))
		ring->draft.summed = 0;
	*next = job;
	ring->time_ns = now_ns;
	ring->next = next + 1;
	ring->draft.idle_ns = idle_ns;
	ring->draft.stage = APMU_DRAFT_OPEN;
}

#endif
