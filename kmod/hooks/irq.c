// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include <asm/irq_regs.h>

#include "base/config.h"
#include "base/tracepoint.h"
#include "context/stack.h"
#include "counter/source.h"
#include "hooks/irq.h"
#include "hooks/switch.h"
#include "latency/held_irq.h"
#include "latency/latency_probe.h"
#include "latency/routine.h"
#include "victims/task_poll.h"

/* Room for the IRQs of drivers that load during the session. */
#define SPARE_SLOTS	512
#define RESCAN_JIFFIES	(HZ / 20)

/* Anything that needs to know of hard IRQs. */
#define RECORD_HARDIRQ	(APMU_RECORD_IRQS | APMU_RECORD_THREADS)

struct apmu_irq_slot *apmu_irq_slots __read_mostly;
unsigned int apmu_nr_irq_slots __read_mostly;

static unsigned long scanned_at;

static void irq_write(struct apmu_lane *lane, u8 type, unsigned int irq, u64 now_ns, u32 attached)
{
	struct apmu_rec *rec;

	rec = apmu_ring_begin(&lane->ring, now_ns, type, irq, sizeof(*rec), attached,
			      APMU_LOSS_IRQS);
	if (likely(rec))
		apmu_lane_commit(lane, rec, sizeof(*rec), attached);
}

noinline void apmu_irq_write_slowly(u64 now_ns, struct apmu_lane *lane, u32 tag)
{
	union apmu_head head = { .tag = tag };

	irq_write(lane, head.rec.type, head.rec.arg, now_ns, 0);
}

static unsigned int irq_look(unsigned int irq)
{
	return apmu_looks_follow() && irq < apmu_nr_irq_slots && apmu_irq_slots[irq].brings_work ?
	       APMU_LOOK_WIDELY : APMU_LOOK_BRIEFLY;
}

/* The counts are read as soon as the clock is, so that a handler's cycles give the CPU's speed. */
noinline void apmu_irq_enter_slowly(u64 now_ns, struct apmu_lane *lane, unsigned int irq)
{
	/* A driver may also call a flow handler from a task or a softirq. */
	struct pt_regs *regs = hardirq_count() ? get_irq_regs() : NULL;
	struct apmu_rec_counts counts;
	u32 counted = apmu_source_put_counts(&counts), attached = 0;
	u64 quiet_ns = now_ns - lane->ring.time_ns;
	bool quiet = apmu_irq_ends_silence(lane, now_ns) && lane->ring.timed && !lane->ring.dropping;

	apmu_routine_settle(lane, now_ns);
	apmu_running_notice(lane, now_ns);
	if (apmu_config.irq_source == APMU_SOURCE_WRAP && lane->irqs_taken)
		lane->irq_unseen = lane->irqs_taken != (u32)kstat_this_cpu->irqs_sum;
	if (quiet)
		apmu_held_irq_check(lane, quiet_ns, now_ns);
	if (regs)
		apmu_latency_probe_irq_enter(lane, regs, irq, now_ns);
	if (apmu_config.record & APMU_RECORD_IRQ_ENTRY) {
		if (apmu_config.record & APMU_RECORD_IRQ_STACK) {
			apmu_task_name(lane, current, now_ns);
			attached = apmu_stack_capture(lane, regs, now_ns);
		}
		lane->irq_stack_bytes = regs ? attached : 0;
		if (counted)
			memcpy(lane->scratch + attached, &counts, sizeof(counts));
		irq_write(lane, APMU_REC_IRQ_ENTRY, irq, now_ns, attached + counted);
		lane->irq_stack_end = lane->ring.next;
	}
	if (regs && apmu_looks_follow() && apmu_task_poll_any())
		apmu_latency_probe_poll(lane, now_ns, irq_look(irq) | APMU_LOOK_BEFORE_HANDLER);
	if (regs)
		apmu_latency_probe_timers_due(lane, now_ns);
}

noinline void apmu_irq_leave_slowly(struct apmu_lane *lane, unsigned int irq, u64 now_ns)
{
	struct apmu_rec_counts counts;
	u32 counted = apmu_source_put_counts(&counts);

	apmu_draft_close(&lane->ring, now_ns);
	lane->irq_stack_bytes = 0;
	lane->irq_unseen = false;
	lane->irqs_taken = kstat_this_cpu->irqs_sum;
	apmu_latency_probe_irq_leave(now_ns);
	if (apmu_task_poll_any())
		apmu_latency_probe_poll(lane, now_ns, irq_look(irq));
	if (!(apmu_config.record & APMU_RECORD_IRQ_EXIT))
		return;
	if (counted)
		memcpy(lane->scratch, &counts, sizeof(counts));
	irq_write(lane, APMU_REC_IRQ_EXIT, irq, now_ns, counted);
}

/*
 * The tracepoints fire for each handler of a shared line. One interrupt is one
 * span here, as it is one count in /proc/interrupts.
 *
 * Context: IRQs off, or an NMI.
 */
static noinline void irq_entry_fully(void *data, int irq, struct irqaction *action)
{
	struct apmu_lane *lane = apmu_lane_here();

	if (unlikely(in_nmi()))
		return;
	if (unlikely(lane->irq_shared)) {
		lane->irq_shared = false;
	} else if (likely(lane->live)) {
		lane->irq_depth++;
		apmu_irq_enter(lane, irq);
	}
}

static noinline void irq_exit_recorded(struct apmu_lane *lane, int irq, struct irqaction *action, int ret)
{
	u64 now_ns = apmu_now();

	if (unlikely(ret == IRQ_WAKE_THREAD))
		apmu_thread_woken(lane, irq, action->thread, now_ns);
	if (unlikely(READ_ONCE(action->next))) {
		lane->irq_shared = true;
		return;
	}
	lane->irq_depth--;
	apmu_irq_leave(lane, irq, now_ns);
}

static noinline void irq_exit_fully(void *data, int irq, struct irqaction *action, int ret)
{
	struct apmu_lane *lane = apmu_lane_here();

	if (unlikely(in_nmi() || !lane->irq_depth))
		return;
	if (apmu_draft_in_handler(&lane->ring.draft) && ret != IRQ_WAKE_THREAD && !READ_ONCE(action->next) &&
	    apmu_routine_irq_leave(lane))
		lane->irq_depth--;
	else
		irq_exit_recorded(lane, irq, action, ret);
}

/* The tag is made first, so that one register keeps it across the clock's call. */
static __always_inline void irq_write_now(struct apmu_lane *lane, u8 type, int irq)
{
	union apmu_head head = { .tag = apmu_irq_tag(type, irq) };
	u64 now_ns;

	OPTIMIZER_HIDE_VAR(head.tag);
	now_ns = apmu_clock_now(&lane->clock);
	if (type == APMU_REC_IRQ_ENTRY && unlikely(apmu_irq_ends_silence(lane, now_ns)))
		apmu_irq_enter_slowly(now_ns, lane, head.rec.arg);
	else
		apmu_irq_write_head(lane, head.tag, now_ns);
}

/* Most interrupts have one handler, are not nested, wake no thread, and take two heads. */
static void irq_entry_plainly(void *data, int irq, struct irqaction *action)
{
	struct apmu_lane *lane = apmu_lane_here();

	if (unlikely(!lane->live || lane->irq_depth)) {
		irq_entry_fully(data, irq, action);
		return;
	}
	lane->irq_depth = 1;
	irq_write_now(lane, APMU_REC_IRQ_ENTRY, irq);
}

static void irq_exit_plainly(void *data, int irq, struct irqaction *action, int ret)
{
	struct apmu_lane *lane = apmu_lane_here();

	if (unlikely(!lane->live || lane->irq_depth != 1 || ret == IRQ_WAKE_THREAD ||
		     READ_ONCE(action->next))) {
		irq_exit_fully(data, irq, action, ret);
		return;
	}
	lane->irq_depth = 0;
	irq_write_now(lane, APMU_REC_IRQ_EXIT, irq);
}

static void irq_soft_write(u8 type, unsigned int vector)
{
	unsigned long flags;
	struct apmu_lane *lane = apmu_lane_enter(&flags);
	struct apmu_rec rec;

	if (!lane)
		return;
	apmu_lane_write(lane, apmu_now(), type, vector, &rec, sizeof(rec), 0);
	apmu_irqs_restore(flags);
}

static void irq_soft_entry_traced(void *data, unsigned int vector)
{
	irq_soft_write(APMU_REC_SOFTIRQ_ENTRY, vector);
}

static void irq_soft_exit_traced(void *data, unsigned int vector)
{
	irq_soft_write(APMU_REC_SOFTIRQ_EXIT, vector);
}

struct apmu_tracepoint apmu_irq_tracepoints[] = {
	[APMU_IRQ_ENTRY] = APMU_HOOK(irq_handler_entry, irq_entry_plainly, RECORD_HARDIRQ),
	[APMU_IRQ_EXIT] = APMU_HOOK(irq_handler_exit, irq_exit_plainly, RECORD_HARDIRQ),
	APMU_HOOK(softirq_entry, irq_soft_entry_traced, APMU_RECORD_SOFTIRQ),
	APMU_HOOK(softirq_exit, irq_soft_exit_traced, APMU_RECORD_SOFTIRQ),
	{}
};

void __cold apmu_irq_choose(struct apmu_config *config)
{
	config->irq_source = APMU_SOURCE_TRACEPOINT;
	if (!apmu_tracepoints_find(apmu_irq_tracepoints)) {
		config->irq_source = APMU_SOURCE_WRAP;
		config->record &= ~APMU_RECORD_SOFTIRQ;
	}
	if (!(config->record & RECORD_HARDIRQ))
		config->irq_source = APMU_SOURCE_NONE;
	apmu_wrap_reset();
}

static void __cold irq_scan(bool first)
{
	unsigned int irq;

	for (irq = 0; irq < min(irq_get_nr_irqs(), apmu_nr_irq_slots); irq++) {
		const struct apmu_irq_slot *slot = &apmu_irq_slots[irq];

		apmu_wrap_scan(irq, first);
		if (apmu_config.record & APMU_RECORD_THREADS && (slot->has_threads || slot->threaded))
			apmu_thread_scan(irq);
	}
	scanned_at = jiffies;
}

void __cold apmu_irq_rescan(bool urgent)
{
	if (urgent || time_after(jiffies, scanned_at + RESCAN_JIFFIES))
		irq_scan(false);
}

int __cold apmu_irq_start(void)
{
	const u64 extras = APMU_RECORD_IRQS | APMU_RECORD_IRQ_STACK | APMU_RECORD_COUNTS;
	unsigned int nr_slots = min(irq_get_nr_irqs() + SPARE_SLOTS, U16_MAX + 1U);
	bool has_extras = (apmu_config.record & extras) != APMU_RECORD_IRQS || apmu_config.probe_ns;
	bool plain = !has_extras && !apmu_switch_is_guessed() && !apmu_kernel_has_nmi();
	unsigned int cpu;

	apmu_for_each_cpu(cpu) {
		struct apmu_lane *lane = per_cpu_ptr(&apmu_irq_lane, cpu);

		lane->quiet_ns = S64_MAX;
		lane->irq_extras = has_extras;
	}
	apmu_irq_tracepoints[APMU_IRQ_ENTRY].hook = plain ? irq_entry_plainly : irq_entry_fully;
	apmu_irq_tracepoints[APMU_IRQ_EXIT].hook = plain ? irq_exit_plainly : irq_exit_fully;
	if (apmu_config.irq_source != APMU_SOURCE_NONE) {
		apmu_irq_slots = kvcalloc(nr_slots, sizeof(*apmu_irq_slots), GFP_KERNEL);
		if (!apmu_irq_slots)
			return -ENOMEM;
		apmu_nr_irq_slots = nr_slots;
		irq_scan(true);
	}
	return apmu_tracepoints_attach(apmu_irq_tracepoints);
}

void __cold apmu_irq_stop(void)
{
	unsigned int irq;

	apmu_tracepoints_detach(apmu_irq_tracepoints);
	for (irq = 0; irq < apmu_nr_irq_slots; irq++)
		apmu_wrap_restore(irq);
	apmu_threads_restore();
}

void __cold apmu_irq_release(void)
{
	apmu_nr_irq_slots = 0;
	kvfree(apmu_irq_slots);
	apmu_irq_slots = NULL;
}
