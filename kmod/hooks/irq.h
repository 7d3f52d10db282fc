/* SPDX-License-Identifier: GPL-2.0 */
/* Hard IRQs and softirqs: by tracepoint, or by wrapping the flow handlers. */
#ifndef APMU_IRQ_H
#define APMU_IRQ_H

#include "base/lane.h"
#include "base/tracepoint.h"
#include "context/irq_desc.h"
#include "context/running.h"
#include "latency/routine.h"

/* irq.c */

enum { APMU_IRQ_ENTRY, APMU_IRQ_EXIT };

extern struct apmu_tracepoint apmu_irq_tracepoints[];

void apmu_irq_choose(struct apmu_config *config);

/* The caller stops and releases, even after a failure. */
int apmu_irq_start(void);
void apmu_irq_stop(void);

/* Context: a grace period after apmu_irq_stop(). */
void apmu_irq_release(void);

/* Hooks the IRQs that have appeared since last time. */
void apmu_irq_rescan(bool urgent);

void apmu_irq_enter_slowly(u64 now_ns, struct apmu_lane *lane, unsigned int irq);
void apmu_irq_leave_slowly(struct apmu_lane *lane, unsigned int irq, u64 now_ns);

/* Writes a head alone. @now_ns comes first, as the clock leaves it in that register. */
void apmu_irq_write_slowly(u64 now_ns, struct apmu_lane *lane, u32 tag);

static __always_inline u32 apmu_irq_tag(u8 type, unsigned int irq)
{
	return apmu_rec_tag(type, sizeof(struct apmu_rec), irq);
}

/* As the last thing that a hook does, it saves no register. */
static __always_inline void apmu_irq_write_head(struct apmu_lane *lane, u32 tag, u64 now_ns)
{
	struct apmu_rec *rec;

	if (unlikely(!apmu_ring_ready(&lane->ring, now_ns, sizeof(*rec)))) {
		apmu_irq_write_slowly(now_ns, lane, tag);
		return;
	}
	rec = apmu_ring_next(&lane->ring, now_ns, tag);
	apmu_ring_publish(&lane->ring, rec + 1);
}

static __always_inline bool apmu_irq_ends_silence(const struct apmu_lane *lane, u64 now_ns)
{
	return (s64)(now_ns - lane->ring.time_ns) > (s64)lane->quiet_ns;
}

/* Context: IRQs off, not an NMI, the lane live. */
static __always_inline void apmu_irq_enter(struct apmu_lane *lane, unsigned int irq)
{
	u64 now_ns = lane->clock.may_count ? apmu_clock_now(&lane->clock) : apmu_now();

	if (unlikely(lane->irq_extras || apmu_irq_ends_silence(lane, now_ns))) {
		if (!apmu_routine_irq_enter(now_ns, lane, irq))
			apmu_irq_enter_slowly(now_ns, lane, irq);
		return;
	}
	apmu_running_notice_inline(lane, now_ns);
	apmu_irq_write_head(lane, apmu_irq_tag(APMU_REC_IRQ_ENTRY, irq), now_ns);
}

/* Context: IRQs off, after apmu_irq_enter(). */
static __always_inline void apmu_irq_leave(struct apmu_lane *lane, unsigned int irq, u64 now_ns)
{
	lane->seen_ns = now_ns;
	if (unlikely(lane->irq_extras))
		apmu_irq_leave_slowly(lane, irq, now_ns);
	else
		apmu_irq_write_head(lane, apmu_irq_tag(APMU_REC_IRQ_EXIT, irq), now_ns);
}

/* irq_wrap.c: the table of what was there before. */

struct apmu_irq_slot {
	irq_flow_handler_t flow;
	bool threaded;		/* a thread of it is wrapped */
	bool known, has_threads, wrap_due;	/* as of the last scan */
	bool brings_work;	/* a device's, or an IPI; not a timer's or the PMU's */
};

extern struct apmu_irq_slot *apmu_irq_slots;
extern unsigned int apmu_nr_irq_slots;

void apmu_wrap_scan(unsigned int irq, bool first);
void apmu_wrap_restore(unsigned int irq);

/* The flow handler that is the kernel's own. Context: desc->lock. */
irq_flow_handler_t apmu_wrap_original(struct irq_desc *desc);

u32 apmu_irq_unseen(void);
void apmu_wrap_reset(void);

/* irq_thread.c: the functions of IRQ threads. */

void apmu_thread_scan(unsigned int irq);

/* Never waits for a driver. While one of its threads is stuck, the module stays loaded. */
void apmu_threads_restore(void);
void apmu_threads_exit(void);

/* The handler of @irq has asked for @task. Context: hard IRQ. */
void apmu_thread_woken(struct apmu_lane *lane, unsigned int irq, struct task_struct *task,
		       u64 now_ns);

#endif
