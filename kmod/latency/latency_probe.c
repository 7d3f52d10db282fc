// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <linux/timerqueue.h>

#include <asm/irq_regs.h>

#include "base/config.h"
#include "context/running.h"
#include "context/sample.h"
#include "latency/latency_probe.h"
#include "latency/task_poll.h"

#define FOLLOW_UP_NS	(10 * NSEC_PER_USEC)

/* Long enough for any idle state, and it then measures the way out of it. */
#define DEEP_IDLE_NS	(50 * NSEC_PER_MSEC)

#define MAX_DUE_TIMERS	8

struct probe {
	struct hrtimer timer;
	bool running;
	bool reported;		/* this expiry's lateness is in the ring */
	u32 step_ns;
	u64 due_ns;
};

static DEFINE_PER_CPU(struct probe, probes);

/* What a sleeping task's timer calls. The function is private, its address is not. */
static enum hrtimer_restart (*wake_sleeper)(struct hrtimer *timer);

static void probe_plan(struct probe *probe, u64 now_ns, u32 step_ns)
{
	probe->step_ns = step_ns;
	probe->due_ns = now_ns + step_ns;
	probe->reported = false;
}

static void probe_arm(struct probe *probe, u64 now_ns, u32 step_ns)
{
	probe_plan(probe, now_ns, step_ns);
	hrtimer_start(&probe->timer, probe->due_ns, HRTIMER_MODE_ABS_PINNED_HARD);
}

static u32 probe_lateness(const struct probe *probe, u64 now_ns)
{
	return apmu_clamp_u32(now_ns - probe->due_ns - hrtimer_resolution);
}

static bool probe_is_late(const struct probe *probe, u64 now_ns)
{
	return !probe->reported && probe_lateness(probe, now_ns) > apmu_config.probe_ns / 2;
}

static void probe_sample(struct apmu_lane *lane, struct probe *probe, struct pt_regs *regs,
			 u64 now_ns)
{
	struct apmu_sample sample = {
		.regs = regs,
		.time_ns = now_ns,
		.late = probe_lateness(probe, now_ns),
		.weight = apmu_clamp_u32(now_ns - probe->due_ns + probe->step_ns),
		.arg = APMU_SAMPLE_PROBE,
		.explain = true,
	};

	apmu_task_name(lane, current, now_ns);
	apmu_sample_write(lane, &sample);
	probe->reported = true;
}

/*
 * When interrupts are unmasked, another may be taken before the timer's, and
 * only the first one lands in the code that kept them off.
 */
void apmu_latency_probe_irq_enter(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	struct probe *probe = this_cpu_ptr(&probes);

	if (!probe->running)
		return;
	if (probe_is_late(probe, now_ns))
		probe_sample(lane, probe, regs, now_ns);
	else if (probe->step_ns > apmu_config.probe_ns &&
		 probe->due_ns > now_ns + apmu_config.probe_ns)
		probe_arm(probe, now_ns, apmu_config.probe_ns);
}

static u32 probe_next_step(const struct probe *probe, bool waiting)
{
	if (waiting)
		return min(2 * probe->step_ns, apmu_config.probe_ns);
	/* Only an interrupt ends idle, and apmu_latency_probe_irq_enter() then picks up the pace. */
	if (apmu_config.record & APMU_RECORD_DEEP_IDLE && is_idle_task(current) &&
	    !need_resched() && probe->step_ns <= apmu_config.probe_ns)
		return max_t(u32, DEEP_IDLE_NS, apmu_config.probe_ns);
	return apmu_config.probe_ns;
}

/* Context: the timer's hard IRQ, on RT too. */
static enum hrtimer_restart probe_fire(struct hrtimer *timer)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	struct probe *probe = container_of(timer, struct probe, timer);
	struct pt_regs *regs = get_irq_regs();
	u64 now_ns = apmu_now();
	unsigned int saw = 0;

	if (lane->live && regs) {
		apmu_running_notice(lane, now_ns);
		if (apmu_task_poll_any())
			saw = apmu_task_poll(lane, now_ns, APMU_LOOK_CLOSELY);
		/* With preemption off, someone may be waiting whom we do not watch. */
		if (need_resched() && !user_mode(regs) && !is_idle_task(current))
			saw |= APMU_SAW_NEWS;
		if (probe_is_late(probe, now_ns) || (!probe->reported && saw & APMU_SAW_NEWS))
			probe_sample(lane, probe, regs, now_ns);
		apmu_task_poll_end(lane);
	}
	/* From after the work above, so that the CPU always gets some time of its own. */
	probe_plan(probe, apmu_now(), probe_next_step(probe, saw & APMU_SAW_WAITING));
	hrtimer_set_expires(timer, probe->due_ns);
	return HRTIMER_RESTART;
}

void apmu_latency_probe_poll(struct apmu_lane *lane, u64 now_ns)
{
	struct probe *probe = this_cpu_ptr(&probes);

	if (apmu_task_poll(lane, now_ns, APMU_LOOK_BRIEFLY) & APMU_SAW_WAKE && probe->running &&
	    probe->due_ns > now_ns + FOLLOW_UP_NS)
		probe_arm(probe, now_ns, FOLLOW_UP_NS);
}

/* Context: the timer base's lock. */
static void probe_write_due(struct apmu_lane *lane, struct hrtimer_clock_base *base, u64 now_ns)
{
	struct timerqueue_node *node = timerqueue_getnext(&base->active);
	ktime_t now = ktime_add(now_ns, base->offset);
	unsigned int i;

	for (i = 0; i < MAX_DUE_TIMERS && node && node->expires <= now; i++) {
		struct hrtimer_sleeper *sleeper = container_of(node, struct hrtimer_sleeper,
							       timer.node);
		struct apmu_rec_timer_due rec = { .late_ns = apmu_clamp_u32(now - node->expires) };

		if (sleeper->timer.function == wake_sleeper && sleeper->task) {
			rec.task = apmu_task_field(sleeper->task);
			apmu_task_name(lane, sleeper->task, now_ns);
			apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec),
					0);
		}
		node = timerqueue_iterate_next(node);
	}
}

/* The probe sits in this CPU's timer queues, and so leads to its neighbours there. */
void apmu_latency_probe_timers_due(struct apmu_lane *lane, u64 now_ns)
{
	struct probe *probe = this_cpu_ptr(&probes);
	struct hrtimer_cpu_base *bases;
	unsigned long active;
	unsigned int i;

	if (!probe->running)
		return;
	bases = probe->timer.base->cpu_base;
	/* On one CPU, IRQs off is all the lock there is, and sparse miscounts its trylock. */
	if (IS_ENABLED(CONFIG_SMP) && !raw_spin_trylock(&bases->lock))
		return;
	active = bases->active_bases;
	for_each_set_bit(i, &active, HRTIMER_MAX_CLOCK_BASES)
		probe_write_due(lane, &bases->clock_base[i], now_ns);
	if (IS_ENABLED(CONFIG_SMP))
		raw_spin_unlock(&bases->lock);
}

void apmu_latency_probe_cpu_start(void)
{
	struct probe *probe = this_cpu_ptr(&probes);
	struct hrtimer_sleeper sleeper;

	if (apmu_config.probe_source != APMU_SOURCE_TIMER)
		return;
	hrtimer_init_sleeper_on_stack(&sleeper, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	wake_sleeper = sleeper.timer.function;
	destroy_hrtimer_on_stack(&sleeper.timer);

	hrtimer_init(&probe->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	probe->timer.function = probe_fire;
	local_irq_disable();
	probe_arm(probe, apmu_now(), apmu_config.probe_ns);
	probe->running = true;
	local_irq_enable();
}

void apmu_latency_probe_cpu_stop(void)
{
	struct probe *probe = this_cpu_ptr(&probes);

	if (!probe->running)
		return;
	WRITE_ONCE(probe->running, false);
	hrtimer_cancel(&probe->timer);
}
