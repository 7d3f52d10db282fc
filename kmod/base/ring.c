// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/clock.h"
#include "base/ring.h"

#define NOTICE_BYTES ((u32)(sizeof(struct apmu_rec_time) + sizeof(struct apmu_rec_lost)))
#define MISSED_BYTES ((u32)(sizeof(struct apmu_rec_task) + sizeof(struct apmu_rec_long_wait)))

DECLARE_WAIT_QUEUE_HEAD(apmu_reader_wait);

static void ring_wake_reader(struct irq_work *work)
{
	wake_up_interruptible(&apmu_reader_wait);
}

int apmu_ring_init(struct apmu_ring *ring, unsigned int cpu, u32 bytes, u32 reserve)
{
	struct apmu_ring_page *page = vmalloc_user(PAGE_SIZE + bytes);

	if (!page)
		return -ENOMEM;
	page->cpu = cpu;
	*ring = (struct apmu_ring){
		.mask = bytes - 1,
		.cpu = cpu,
		.data = (void *)page + PAGE_SIZE,
		.page = page,
		.reserve = reserve,
		.woken_at_tail = U32_MAX,
	};
	init_irq_work(&ring->wake, ring_wake_reader);
	if (reserve)
		ring->missed = kcalloc(APMU_NR_MISSED, sizeof(*ring->missed), GFP_KERNEL);
	return reserve && !ring->missed ? -ENOMEM : 0;
}

void apmu_ring_free(struct apmu_ring *ring)
{
	if (!ring->page)
		return;
	irq_work_sync(&ring->wake);
	kfree(ring->missed);
	vfree(ring->page);
	ring->page = NULL;
}

bool apmu_ring_wants_reader(const struct apmu_ring *ring)
{
	u32 tail = READ_ONCE(ring->page->tail);

	/* The reader is woken by the room that a record asks for, and it may use less. */
	return READ_ONCE(ring->woken_at_tail) == tail ||
	       READ_ONCE(ring->page->head) - tail > ring->mask / 2;
}

/* The slow path works on the head, and the fast one on pointers. */
static void ring_pause(struct apmu_ring *ring)
{
	ring->head = (unsigned long)ring->next + ring->to_head;
}

static void ring_resume(struct apmu_ring *ring, u32 room)
{
	ring->next = ring->data + (ring->head & ring->mask);
	ring->limit = ring->next + room;
	ring->to_head = ring->head - (unsigned long)ring->next;
}

static u32 ring_to_end(const struct apmu_ring *ring)
{
	return ring->mask + 1 - (ring->head & ring->mask);
}

static void *ring_put(struct apmu_ring *ring, u8 type, u32 size, u32 delta_ns)
{
	void *rec = ring->data + (ring->head & ring->mask);

	apmu_rec_set(rec, type, size, 0, delta_ns);
	ring->head += size;
	return rec;
}

static void ring_put_copy(struct apmu_ring *ring, u8 type, const void *from, u32 size)
{
	const struct apmu_rec *head = from;
	void *rec = ring_put(ring, type, size, 0);

	memcpy(rec, from, size);
	apmu_rec_set(rec, type, size, head->arg, 0);
}

static void ring_put_missed(struct apmu_ring *ring, struct apmu_missed_wait *missed)
{
	u64 ago_ns = ring->time_ns - min(missed->end_ns, ring->time_ns);

	if (!missed->rec.wait_ns)
		return;
	missed->rec.ago_us = min_t(u64, div_u64(ago_ns, NSEC_PER_USEC), U32_MAX);
	if (missed->rival.tid)
		ring_put_copy(ring, APMU_REC_TASK, &missed->rival, sizeof(missed->rival));
	ring_put_copy(ring, APMU_REC_MISSED_WAIT, &missed->rec, sizeof(missed->rec));
	missed->rec.wait_ns = 0;
}

static u32 ring_notice_bytes(const struct apmu_ring *ring)
{
	return NOTICE_BYTES + (ring->missed ? APMU_NR_MISSED * MISSED_BYTES : 0);
}

/* Writes what must come before a record of @bytes: a wrap, the time, losses, missed waits. */
static void ring_put_notices(struct apmu_ring *ring, u64 now_ns, u32 bytes)
{
	u32 to_end = ring_to_end(ring);

	if (to_end < bytes + ring_notice_bytes(ring)) {
		ring_put(ring, APMU_REC_WRAP, sizeof(struct apmu_rec), 0);
		ring->head += to_end - sizeof(struct apmu_rec);
	}
	now_ns = max(now_ns, ring->time_ns);
	if (!ring->timed || (now_ns - ring->time_ns) >> 32) {
		struct apmu_rec_time *rec = ring_put(ring, APMU_REC_TIME, sizeof(*rec), 0);

		rec->time_ns = now_ns;
		ring->time_ns = now_ns;
		ring->timed = true;
	}
	if (ring->dropping) {
		struct apmu_rec_lost *rec;
		unsigned int i;

		rec = ring_put(ring, APMU_REC_LOST, sizeof(*rec), now_ns - ring->time_ns);
		memcpy(rec->events, ring->lost, sizeof(rec->events));
		memset(ring->lost, 0, sizeof(ring->lost));
		ring->time_ns = now_ns;
		ring->dropping = false;
		for (i = 0; ring->missed && i < APMU_NR_MISSED; i++)
			ring_put_missed(ring, &ring->missed[i]);
	}
}

/* Some is always left free, so that the last notices fit even after a wrap. */
static u32 ring_spare(const struct apmu_ring *ring)
{
	u32 spare = 2 * ring_notice_bytes(ring);

	if (ring->urgency == APMU_VITAL)
		return spare;
	return spare + (ring->urgency == APMU_URGENT ? ring->reserve / 4 : ring->reserve);
}

static bool ring_fits(const struct apmu_ring *ring, u32 free, u32 bytes)
{
	u32 need = bytes + ring_notice_bytes(ring);

	if (ring_to_end(ring) < need)
		need += ring_to_end(ring);
	/* One long gap is easier to read around than many short ones. */
	if (ring->dropping && ring->urgency == APMU_ROUTINE)
		need = max(need, ring->mask / 8);
	return free >= need + ring_spare(ring);
}

static void ring_call_reader(struct apmu_ring *ring, u32 tail)
{
	if (ring->woken_at_tail == tail)
		return;
	WRITE_ONCE(ring->woken_at_tail, tail);
	apmu_work_queue(&ring->wake);
}

void apmu_ring_call_reader(struct apmu_ring *ring)
{
	ring_call_reader(ring, READ_ONCE(ring->page->tail));
}

/* The slow half of apmu_ring_begin(). */
bool apmu_ring_make_room(struct apmu_ring *ring, u64 now_ns, u32 bytes, unsigned int loss)
{
	/* Pairs with the reader's release of tail. */
	u32 tail = smp_load_acquire(&ring->page->tail);
	u32 size = ring->mask + 1;
	u32 used, room;

	apmu_draft_close(ring, now_ns);
	ring_pause(ring);
	used = min(ring->head - tail, size);
	if (used + bytes > size / 2)
		ring_call_reader(ring, tail);
	if (!ring_fits(ring, size - used, bytes)) {
		ring_resume(ring, 0);
		if (loss != APMU_LOSS_NONE) {
			ring->lost[loss] += ring->lost[loss] != U32_MAX;
			ring->dropping = true;
		}
		return false;
	}
	ring_put_notices(ring, now_ns, bytes);

	/* Come back at the end of the ring, at the watermark, or when it is full. */
	used = ring->head - tail;
	room = min(ring_to_end(ring), size - ring_spare(ring) - used);
	if (used + bytes <= size / 2)
		room = min(room, size / 2 - used);
	ring_resume(ring, room);
	return true;
}

void apmu_ring_miss_wait(struct apmu_ring *ring, const struct apmu_missed_wait *wait)
{
	struct apmu_missed_wait *held;

	/* A tap may ask for long waits of an owner that did not. */
	if (!ring->missed)
		return;
	apmu_draft_close(ring, apmu_now());
	held = &ring->missed[!(wait->rec.head.arg & APMU_LONG_THREAD)];
	if (wait->rec.wait_ns > held->rec.wait_ns)
		*held = *wait;
	/* Its own end has not been recorded, whatever else has since the last notice. */
	ring->lost[APMU_LOSS_OTHER] += !ring->dropping;
	ring->dropping = true;
	if (apmu_ring_make_room(ring, wait->end_ns, 0, APMU_LOSS_NONE))
		apmu_ring_commit(ring, 0);
}

void apmu_ring_finish(struct apmu_ring *ring, u64 now_ns)
{
	if (!ring->dropping)
		return;
	ring_pause(ring);
	ring_put_notices(ring, now_ns, 0);
	ring_resume(ring, 0);
	apmu_ring_commit(ring, 0);
}
