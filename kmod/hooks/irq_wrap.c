// SPDX-License-Identifier: GPL-2.0
/*
 * IRQ entry and exit with no tracepoints: each descriptor's flow handler is
 * swapped for one that records around it. So a span includes the chip's ack and
 * every handler of a shared line. A chained handler passes no tracepoint, so it is
 * wrapped on any kernel, though only for the latency probe: unseen, it is stolen time.
 * So are the two timers, whose routine interrupts are handled here.
 */
#include <linux/kernel_stat.h>
#include <linux/rcupdate.h>

#include "base/config.h"
#include "hooks/irq.h"
#include "latency/routine_traced.h"
#include "latency/spare_timer.h"

#define NR_SGIS 16

/* Without tracepoints all routine work is done in two wrappers, and the module has room for copies of it. */
#ifdef CONFIG_TRACEPOINTS
#define wrap_flat
#else
#define wrap_flat __attribute__((__flatten__))
#endif

static u32 unseen;

u32 apmu_irq_unseen(void)
{
	return unseen;
}

void apmu_wrap_reset(void)
{
	unseen = 0;
}

/* @now_ns was read before the flags, so it is earlier than the thread's start. */
static noinline void wrap_find_woken(struct apmu_lane *lane, struct irq_desc *desc, u64 now_ns)
{
	struct irqaction *action;

	raw_spin_lock(&desc->lock);
	for (action = desc->action; action; action = action->next)
		if (test_bit(APMU_IRQTF_RUNTHREAD, &action->thread_flags))
			apmu_thread_woken(lane, irq_desc_get_irq(desc), action->thread, now_ns);
	raw_spin_unlock(&desc->lock);
}

/* Context: that of any flow handler, an NMI included. */
static noinline void wrap_flow(struct irq_desc *desc)
{
	unsigned int irq = irq_desc_get_irq(desc);
	struct apmu_irq_slot *slot;
	struct apmu_lane *lane = apmu_lane_here();
	irq_flow_handler_t flow;
	u64 now_ns;

	/* Pairs with the release in wrap_install(): the caller has read handle_irq. */
	smp_rmb();
	slot = &apmu_irq_slots[irq];
	flow = READ_ONCE(slot->flow);
	if (unlikely(!irqs_disabled())) {
		/* Preemptible, so it cannot keep to one lane; and RCU must know of it. */
		rcu_read_lock();
		flow(desc);
		rcu_read_unlock();
		return;
	}
	if (unlikely(!lane->live || in_nmi())) {
		flow(desc);
		return;
	}
	apmu_irq_enter(lane, irq);
	flow(desc);
	if (unlikely(apmu_draft_in_handler(&lane->ring.draft)) && !slot->threaded && apmu_routine_irq_leave(lane))
		return;
	now_ns = apmu_clock_now(&lane->clock);
	if (unlikely(READ_ONCE(slot->threaded)))
		wrap_find_woken(lane, desc, now_ns);
	apmu_irq_leave(lane, irq, now_ns);
}

/* For an interrupt that has turned out not to be routine. */
static __always_inline void wrap_pass_on(struct irq_desc *desc)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || apmu_config.irq_source == APMU_SOURCE_WRAP) {
		wrap_flow(desc);
		return;
	}
	/* Pairs with the release in wrap_install(). */
	smp_rmb();
	apmu_irq_slots[irq_desc_get_irq(desc)].flow(desc);
}

/* These two are what the kernel's flow handler does around the handler of a core's own interrupt. */
static __always_inline void wrap_begin_per_cpu(struct apmu_lane *lane, struct irq_desc *desc)
{
	apmu_desc_count_here(desc)++;
	lane->irqs_taken = ++raw_cpu_ptr(&kstat)->irqs_sum;
	if (unlikely(desc->irq_data.chip->irq_ack))
		desc->irq_data.chip->irq_ack(&desc->irq_data);
}

static __always_inline void wrap_end_per_cpu(struct irq_desc *desc)
{
	if (likely(desc->irq_data.chip->irq_eoi))
		desc->irq_data.chip->irq_eoi(&desc->irq_data);
}

/* A routine expiry needs no handler and passes no hook. */
static wrap_flat void wrap_spare_flow(struct irq_desc *desc)
{
	struct apmu_lane *lane = apmu_lane_here();

	if (likely(apmu_routine_expire(lane))) {
		wrap_begin_per_cpu(lane, desc);
		wrap_end_per_cpu(desc);
	} else {
		wrap_pass_on(desc);
	}
}

/*
 * A routine interrupt of the kernel's timer goes straight to its handler. The way to the two
 * tracepoints would cost more than all else, so it passes those only if another tracer would miss it.
 *
 * Context: that of any per-CPU interrupt, an NMI included.
 */
static wrap_flat void wrap_timer_flow(struct irq_desc *desc)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	struct apmu_lane *lane = apmu_lane_here();
	unsigned int irq = irq_desc_get_irq(desc);

	if (unlikely(irq != probe->timer_irq || !lane->live || desc->action->next ||
		     apmu_tracepoint_is_shared(&apmu_irq_tracepoints[APMU_IRQ_ENTRY]) ||
		     apmu_tracepoint_is_shared(&apmu_irq_tracepoints[APMU_IRQ_EXIT]) ||
		     !(apmu_routine_handler_entry(lane, probe) || apmu_routine_irq_enter(apmu_now(), lane, irq)))) {
		wrap_pass_on(desc);
		return;
	}
	wrap_begin_per_cpu(lane, desc);
	desc->action->handler(irq_desc_get_irq(desc), raw_cpu_ptr(desc->action->percpu_dev_id));
	if (!apmu_routine_irq_leave_quickly(lane, probe) &&
	    !(apmu_draft_in_handler(&lane->ring.draft) && apmu_routine_irq_leave(lane)))
		apmu_irq_leave(lane, irq_desc_get_irq(desc), apmu_now());
	wrap_end_per_cpu(desc);
}

/* The wrapper that is wanted there, or NULL. */
static irq_flow_handler_t wrap_for(struct irq_desc *desc)
{
	if (apmu_spare_irq && irq_desc_get_irq(desc) == apmu_spare_irq)
		return wrap_spare_flow;
	if (apmu_desc_is_chained(desc))
		return apmu_config.probe_ns ? wrap_flow : NULL;
	if (IS_ENABLED(CONFIG_ARM64) && apmu_config.probe_source == APMU_SOURCE_TIMER &&
	    desc->status_use_accessors & IRQ_PER_CPU_DEVID && desc->irq_data.hwirq >= NR_SGIS)
		return wrap_timer_flow;
	return apmu_config.irq_source == APMU_SOURCE_WRAP ? wrap_flow : NULL;
}

static bool wrap_is_ours(irq_flow_handler_t flow)
{
	return flow == wrap_flow || (IS_ENABLED(CONFIG_ARM64) && (flow == wrap_spare_flow || flow == wrap_timer_flow));
}

irq_flow_handler_t apmu_wrap_original(struct irq_desc *desc)
{
	return wrap_is_ours(desc->handle_irq) ? apmu_irq_slots[irq_desc_get_irq(desc)].flow : desc->handle_irq;
}

/* Whether a wrapper is wanted there, and missing. */
static bool wrap_is_due(struct irq_desc *desc)
{
	return !wrap_is_ours(READ_ONCE(desc->handle_irq)) && wrap_for(desc);
}

/* Context: desc->lock. */
static bool __cold wrap_install(struct irq_desc *desc, void *is_new)
{
	struct apmu_irq_slot *slot = &apmu_irq_slots[irq_desc_get_irq(desc)];
	unsigned int cpu;

	if (desc->handle_irq == handle_bad_irq || !desc->handle_irq || !wrap_is_due(desc))
		return false;
	if (*(bool *)is_new && desc->kstat_irqs)
		for_each_possible_cpu(cpu)
			unseen += apmu_desc_count(desc, cpu);
	WRITE_ONCE(slot->flow, desc->handle_irq);
	/* Pairs with the barrier in wrap_flow(). */
	smp_store_release(&desc->handle_irq, wrap_for(desc));
	return true;
}

static bool wrap_finds_threads(struct irq_desc *desc)
{
	const struct irqaction *action;

	raw_spin_lock_irq(&desc->lock);
	for (action = desc->action; action && !action->thread_fn; action = action->next)
		;
	raw_spin_unlock_irq(&desc->lock);
	return action;
}

static bool wrap_survey(struct irq_desc *desc, void *data)
{
	struct apmu_irq_slot *slot = data;

	slot->brings_work = !(desc->status_use_accessors & IRQ_PER_CPU) || desc->irq_data.hwirq < NR_SGIS;
	slot->has_threads = READ_ONCE(desc->action) && wrap_finds_threads(desc);
	slot->wrap_due = wrap_is_due(desc);
	return true;
}

/* A new IRQ has no wrapper, and irq_set_type() may overwrite one. */
void __cold apmu_wrap_scan(unsigned int irq, bool first)
{
	struct apmu_irq_slot *slot = &apmu_irq_slots[irq];
	bool is_new = !first && !slot->known;

	slot->has_threads = false;
	slot->known = apmu_desc_peek(irq, wrap_survey, slot);
	if (slot->known && slot->wrap_due)
		apmu_desc_visit(irq, wrap_install, &is_new);
}

static bool wrap_remove(struct irq_desc *desc, void *unused)
{
	WRITE_ONCE(desc->handle_irq, apmu_wrap_original(desc));
	return true;
}

void __cold apmu_wrap_restore(unsigned int irq)
{
	if (apmu_irq_slots[irq].flow)
		apmu_desc_visit(irq, wrap_remove, NULL);
}
