// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "base/state.h"
#include "context/maps.h"
#include "context/symbol.h"
#include "counter/source.h"
#include "hooks/irq.h"
#include "hooks/switch.h"
#include "latency/routine.h"
#include "session.h"
#include "tap.h"
#include "victims/task_poll.h"

/* What would need another hook, or more from one. */
#define RECORD_REFUSED	(APMU_RECORD_IRQ_STACK | APMU_RECORD_SWITCH_STACK | APMU_RECORD_TALLY | \
			 APMU_RECORD_HOOKS | APMU_RECORD_SHARED)

/* The flag that asks for each type. A tap with a probe gets every type. */
static const u8 type_flags[] = {
	[APMU_REC_TASK]			= U8_MAX,
	[APMU_REC_IRQ_ENTRY]		= APMU_RECORD_IRQ_ENTRY,
	[APMU_REC_IRQ_EXIT]		= APMU_RECORD_IRQ_EXIT,
	[APMU_REC_SWITCH]		= APMU_RECORD_SWITCH,
	[APMU_REC_RUNNING]		= APMU_RECORD_SWITCH,
	[APMU_REC_SOFTIRQ_ENTRY]	= APMU_RECORD_SOFTIRQ,
	[APMU_REC_SOFTIRQ_EXIT]		= APMU_RECORD_SOFTIRQ,
	[APMU_REC_THREAD_WAKE]		= APMU_RECORD_THREADS,
	[APMU_REC_THREAD_START]		= APMU_RECORD_THREADS,
	[APMU_REC_THREAD_END]		= APMU_RECORD_THREADS,
	[APMU_REC_WAKE]			= APMU_RECORD_WAKE,
};

/* How far the owner's ring has been copied. */
struct tap_cursor {
	u32 head;
	u64 time_ns;
};

static DEFINE_PER_CPU(struct tap_cursor, cursors);

static struct {
	u64 record;
	bool probed;
	u32 irqs_unseen;	/* before it began */
	u64 stopped_ns;
} tap;

static u32 rec_size(const struct apmu_rec *rec)
{
	return (READ_ONCE(rec->words) + 1) * sizeof(*rec);
}

static bool tap_wants(u8 type)
{
	return tap.probed || (type < ARRAY_SIZE(type_flags) && type_flags[type] & tap.record);
}

static unsigned int tap_loss_of(u8 type)
{
	if (type == APMU_REC_IRQ_ENTRY || type == APMU_REC_IRQ_EXIT)
		return APMU_LOSS_IRQS;
	return type == APMU_REC_SWITCH || type == APMU_REC_RUNNING ? APMU_LOSS_SWITCHES : APMU_LOSS_OTHER;
}

static enum apmu_urgency tap_urgency_of(u8 type)
{
	if (type == APMU_REC_LONG_WAIT || type == APMU_REC_MISSED_WAIT)
		return APMU_VITAL;
	return type == APMU_REC_SAMPLE || type == APMU_REC_LOCK_WAIT ? APMU_URGENT : APMU_ROUTINE;
}

static void tap_add_losses(struct apmu_ring *ring, const struct apmu_rec_lost *rec)
{
	unsigned int loss;

	for (loss = 0; loss < APMU_NR_LOSSES; loss++)
		ring->lost[loss] = apmu_clamp_u32((u64)ring->lost[loss] + rec->events[loss]);
	ring->dropping = true;
	ring->limit = ring->next;
}

/* Returns false if there was no room. */
static bool tap_write(struct apmu_ring *ring, const struct apmu_rec *rec, u32 size, u32 attached,
		      u64 time_ns)
{
	struct apmu_rec *copy;

	if (ring->urgency != tap_urgency_of(rec->type))
		apmu_ring_set_urgency(ring, tap_urgency_of(rec->type));
	preempt_disable();
	copy = apmu_ring_begin(ring, time_ns, rec->type, rec->arg, size, attached, tap_loss_of(rec->type));
	preempt_enable();
	if (!copy)
		return false;
	memcpy(copy + 1, rec + 1, size + attached - sizeof(*rec));
	apmu_ring_commit(ring, size + attached);
	return true;
}

/* The owner can write to its ring, so no size that is read there may lead out of it. */
static void tap_copy_lane(struct apmu_ring *to, struct apmu_lane *from, struct tap_cursor *cursor)
{
	const struct apmu_ring *ring = &from->ring;
	/* Pairs with the release in apmu_ring_publish(). */
	u32 left = smp_load_acquire(&ring->page->head) - cursor->head, used;

	for (left = min(left, ring->mask + 1) & ~7; left; left -= used, cursor->head += used) {
		const void *at = ring->data + (cursor->head & ring->mask);
		const struct apmu_rec *rec = at;
		u32 room = min(left, ring->mask + 1 - (cursor->head & ring->mask));
		u32 size = rec->type == APMU_REC_WRAP ? room : min(rec_size(rec), room);

		for (used = size; used < room && rec[used / 8].type & APMU_REC_ATTACHED;)
			used = min(used + rec_size(at + used), room);
		cursor->time_ns += rec->delta_ns;
		if (rec->type == APMU_REC_TIME && size >= sizeof(struct apmu_rec_time))
			cursor->time_ns = ((const struct apmu_rec_time *)at)->time_ns;
		else if (rec->type == APMU_REC_LOST && size >= sizeof(struct apmu_rec_lost))
			tap_add_losses(to, at);
		else if (rec->type > APMU_REC_LOST && tap_wants(rec->type) &&
			 !tap_write(to, rec, size, tap.probed ? used - size : 0, cursor->time_ns) &&
			 rec->type == APMU_REC_TASK)
			apmu_task_forget(from);
	}
}

void apmu_tap_copy(void)
{
	unsigned int cpu;

	if (apmu_reader_state(APMU_TAP) != APMU_SESSION_RUNNING)
		return;
	apmu_for_each_cpu(cpu) {
		struct apmu_ring *to = &per_cpu(apmu_copy_lane, cpu).ring;

		if (to->page)
			tap_copy_lane(to, per_cpu_ptr(&apmu_irq_lane, cpu), per_cpu_ptr(&cursors, cpu));
	}
}

/* Says what is in force: the owner's sources, and the finer of the two probes. */
static void tap_choose(struct apmu_config *config)
{
	const struct apmu_config *owner = &apmu_config;

	if (config->record & APMU_RECORD_WAITS)
		config->record |= APMU_RECORD_LOOKS;
	config->record &= (owner->record & ~APMU_RECORD_SUMMARIES) | APMU_RECORD_SAMPLE_STACK;
	config->record |= APMU_RECORD_SHARED;
	config->max_frames = owner->max_frames;
	config->irq_source = config->record & (APMU_RECORD_IRQS | APMU_RECORD_THREADS) ? owner->irq_source : 0;
	config->switch_source = config->record & APMU_RECORD_SWITCH ? owner->switch_source : 0;
	config->probe_source = config->probe_ns ? owner->probe_source : 0;
	if (!config->probe_ns)
		return;
	if (config->probe_ns > owner->probe_ns || config->probe_source != APMU_SOURCE_TIMER ||
	    !apmu_timer_is_fine())
		config->probe_ns = owner->probe_ns;
	config->long_wait_ns = min_not_zero(config->long_wait_ns, owner->long_wait_ns);
}

/* Leaves the session as its owner set it up. */
static void tap_withdraw(void)
{
	apmu_source_untap();
	apmu_task_poll_untap();
	apmu_config_tap(NULL);
	apmu_task_setup(&apmu_config);
	apmu_maps_stop(APMU_TAP);
}

static void tap_free(void)
{
	apmu_maps_release(APMU_TAP);
	apmu_lanes_free(APMU_TAP);
}

int apmu_tap_setup(struct apmu_config *config)
{
	int err = apmu_session_check(config);

	if (err)
		return err;
	/* One lane cannot take both an NMI's samples and a timer's, and the owner's NMIs are not copied. */
	if (apmu_reader_state(APMU_TAP) != APMU_SESSION_NONE || !apmu_session_is_shared() ||
	    config->record & RECORD_REFUSED || config->cpus & ~apmu_config.cpus ||
	    (apmu_kernel_has_nmi() && (config->nr_counters > 1 || (config->probe_ns && !apmu_timer_is_fine()))))
		return -EBUSY;
	tap_choose(config);
	tap.record = config->record;
	tap.probed = config->probe_ns;
	tap.irqs_unseen = apmu_irq_unseen();
	apmu_config_tap(config);
	err = apmu_task_setup(config) ?: apmu_session_add_lanes(APMU_TAP, config) ?: apmu_source_tap(config);
	if (err) {
		tap_withdraw();
		tap_free();
		return err;
	}
	apmu_reader_enter(APMU_TAP, APMU_SESSION_READY);
	return 0;
}

/* From here on the ring names its tasks and maps afresh. Context: its CPU, or that is offline. */
static void tap_begin_lane(void *data)
{
	struct apmu_lane *lane = data;

	apmu_draft_close(&lane->ring, apmu_now());
	per_cpu(cursors, lane->ring.cpu) = (struct tap_cursor){
		(unsigned long)lane->ring.next + lane->ring.to_head, lane->ring.time_ns
	};
	apmu_task_forget(lane);
	apmu_maps_forget(lane);
}

int apmu_tap_start(void)
{
	unsigned int cpu;

	if (apmu_reader_state(APMU_TAP) != APMU_SESSION_READY)
		return apmu_reader_state(APMU_TAP) == APMU_SESSION_STOPPED ? 0 : -EINVAL;
	cpus_read_lock();
	apmu_for_each_cpu(cpu) {
		struct apmu_lane *lane = per_cpu_ptr(&apmu_irq_lane, cpu);

		if (smp_call_function_single(cpu, tap_begin_lane, lane, true))
			tap_begin_lane(lane);
	}
	cpus_read_unlock();
	apmu_task_poll_tap();
	apmu_symbol_start(APMU_TAP);
	apmu_reader_enter(APMU_TAP, APMU_SESSION_RUNNING);
	apmu_lanes_set_live(APMU_TAP, true);
	return 0;
}

void apmu_tap_stop(void)
{
	enum apmu_session_state state = apmu_reader_state(APMU_TAP);

	if (state == APMU_SESSION_NONE || state == APMU_SESSION_STOPPED)
		return;
	apmu_lanes_set_live(APMU_TAP, false);
	apmu_switch_flush();
	tap.stopped_ns = apmu_now();
	apmu_tap_copy();
	apmu_symbol_stop(APMU_TAP);
	tap_withdraw();
	apmu_lanes_finish(APMU_TAP, tap.stopped_ns);
	apmu_reader_enter(APMU_TAP, APMU_SESSION_STOPPED);
	wake_up_interruptible(&apmu_reader_wait);
}

void apmu_tap_sync(struct apmu_sync *sync)
{
	sync->irqs_unseen -= min(sync->irqs_unseen, tap.irqs_unseen);
	if (apmu_reader_state(APMU_TAP) != APMU_SESSION_STOPPED)
		return;
	sync->flags |= APMU_SYNC_STOPPED;
	sync->horizon_ns = tap.stopped_ns;
}

void apmu_tap_release(void)
{
	apmu_tap_stop();
	apmu_reader_enter(APMU_TAP, APMU_SESSION_NONE);
	tap_free();
}
