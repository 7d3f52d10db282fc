// SPDX-License-Identifier: GPL-2.0
#include <asm/irq_regs.h>

#include "base/config.h"
#include "compat/timers.h"
#include "context/running.h"
#include "context/sample.h"
#include "latency/latency_probe.h"
#include "latency/task_poll.h"
#include "latency/timers_due.h"

#define FOLLOW_UP_NS	(10 * NSEC_PER_USEC)

/* Long enough for any idle state, and it then measures the way out of it. */
#define DEEP_IDLE_NS	(50 * NSEC_PER_MSEC)

/* Once it has ended so many sleeps itself, it has measured that, and leaves the CPU alone for longer. */
#define EAGER_SLEEPS	40
#define LAZY_IDLE_NS	(500 * NSEC_PER_MSEC)

/* Some other interrupt, a tick if no other, has come by then. */
#define HOLD_NS		(10 * NSEC_PER_MSEC)

/* A routine interrupt is over by then. */
#define ROUTINE_NS	(20 * NSEC_PER_USEC)

/* One in so many is recorded all the same, which keeps its cost and the CPU's speed known. */
#define ROUTINE_RUN	16

/* The first expiries meet cold caches. */
#define SETTLED_AFTER	8

struct probe {
	struct hrtimer timer;
	bool running;
	bool reported;		/* this expiry's lateness is in the ring */
	bool asleep;		/* it has backed off, and no interrupt has come since */
	u32 step_ns;
	u64 due_ns;
	u64 held_due_ns;	/* when it was due, if it is being held back; else 0 */

	u64 entered_ns;		/* the latest interrupt */
	unsigned int entered_irq;
	unsigned int irq;	/* in which it last fired */
	bool routine;		/* the latest interrupt */
	u8 unweighed;		/* expiries from the first routine one on */
	bool to_weigh;		/* it fired in that, and in the usual way */
	u8 weighed;
	u32 cost_ns;		/* usually, of such an expiry; or 0 */
	u32 period_ns;

	u32 sleep_ns;		/* the longest lately that a device ended; 0 if there was none */
	u8 nr_ended;		/* sleeps that the probe ended, up to EAGER_SLEEPS */
	u64 timed_ns;		/* when a timer last ended one about as long */
};

static DEFINE_PER_CPU(struct probe, probes);

/* Each copy would take four relocations. */
static noinline struct probe *probe_here(void)
{
	return this_cpu_ptr(&probes);
}

static void probe_plan(struct probe *probe, u64 now_ns, u32 step_ns)
{
	probe->step_ns = step_ns;
	probe->due_ns = now_ns + step_ns;
	probe->reported = false;
	probe->asleep = false;
	probe->held_due_ns = 0;
}

static void probe_arm(struct probe *probe, u64 now_ns, u32 step_ns)
{
	probe_plan(probe, now_ns, step_ns);
	hrtimer_start(&probe->timer, ns_to_ktime(probe->due_ns), HRTIMER_MODE_ABS_PINNED_HARD);
}

static u32 probe_lateness(const struct probe *probe, u64 now_ns)
{
	return apmu_clamp_u32(now_ns - probe->due_ns - hrtimer_resolution);
}

static bool probe_is_late(const struct probe *probe, u64 now_ns)
{
	return !probe->reported && probe_lateness(probe, now_ns) >
				   max(apmu_config.probe_ns, probe->cost_ns) / 2;
}

static void probe_sample(struct apmu_lane *lane, struct probe *probe, struct pt_regs *regs,
			 u64 now_ns, const struct apmu_rec_counts *counts)
{
	struct apmu_sample sample = {
		.regs = regs,
		.counts = counts,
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

/* Anyone's timer shows how long the way out of idle was. A device's interrupt does not. */
static void probe_wake(struct probe *probe, u64 now_ns)
{
	u64 due_ns = min(apmu_timers_due_ns(probe->timer.base->cpu_base), probe->due_ns);
	u32 slept_ns = apmu_clamp_u32(min(now_ns, due_ns) - (probe->due_ns - probe->step_ns));

	if (due_ns > now_ns) {
		probe->sleep_ns = max(slept_ns, probe->sleep_ns - probe->sleep_ns / 8);
	} else if (slept_ns >= probe->sleep_ns / 2) {
		probe->sleep_ns = 0;
		probe->timed_ns = now_ns;
	}
	probe_plan(probe, due_ns, 0);
}

/* A tap's counts of interrupts must agree with the kernel's. */
static bool probe_is_routine(struct probe *probe, unsigned int irq, u64 now_ns)
{
	return irq == probe->irq && probe->due_ns <= now_ns && !probe->reported &&
	       probe->weighed == SETTLED_AFTER && probe->unweighed < ROUTINE_RUN - 1 &&
	       !is_idle_task(current) && !local_softirq_pending() && !apmu_reader_pids[APMU_TAP] &&
	       apmu_timer_is_fine() && !apmu_timers_run_beside(&probe->timer, now_ns + ROUTINE_NS) &&
	       apmu_task_poll_at_rest(now_ns);
}

/*
 * When interrupts are unmasked, another may be taken before the timer's, and
 * only the first one lands in the code that kept them off. A victim that ran
 * before that section must be known not to have waited through it.
 */
bool apmu_latency_probe_irq_enter(struct apmu_lane *lane, struct pt_regs *regs, unsigned int irq,
				  u64 now_ns)
{
	struct probe *probe = probe_here();
	bool asleep = probe->asleep, far = asleep && probe->due_ns > now_ns;

	if (!probe->running)
		return false;
	probe->entered_ns = now_ns;
	probe->entered_irq = irq;
	if (asleep) {
		probe->nr_ended += !far && probe->nr_ended < EAGER_SLEEPS;
		probe_wake(probe, now_ns);
	}
	if (probe_is_late(probe, now_ns)) {
		if (apmu_task_poll_any())
			apmu_task_poll(lane, now_ns, APMU_LOOK_BRIEFLY);
		probe_sample(lane, probe, regs, now_ns,
			     lane->draft.withdrawn && lane->draft.counts.head.type ?
			     &lane->draft.counts : NULL);
	}
	if (far)
		probe_arm(probe, now_ns, probe->period_ns);
	probe->routine = !asleep && probe_is_routine(probe, irq, now_ns);
	return probe->routine;
}

/* The way into the interrupt and out, and reading its records, take three times its handler. */
static void probe_weigh(struct probe *probe, u64 now_ns)
{
	u32 cost_ns = (probe->reported ? 2 : 4) *
		      min_t(u64, now_ns - probe->entered_ns, NSEC_PER_MSEC);

	if (probe->cost_ns)
		cost_ns = clamp(cost_ns, probe->cost_ns - probe->cost_ns / 8,
				probe->cost_ns + probe->cost_ns / 32 + 1);
	probe->cost_ns = cost_ns;
	probe->period_ns = max(apmu_config.probe_ns, APMU_PROBE_BUDGET * cost_ns);
	probe->weighed += probe->weighed < SETTLED_AFTER;
}

/* The interrupt in which it backed off may have gone on to give the CPU work. */
bool apmu_latency_probe_irq_leave(u64 now_ns)
{
	struct probe *probe = probe_here();
	bool routine = probe->routine;

	if (!probe->running)
		return false;
	if (probe->to_weigh)
		probe_weigh(probe, now_ns);
	probe->to_weigh = false;
	probe->routine = false;
	if (probe->asleep && (need_resched() || local_softirq_pending()))
		probe_arm(probe, now_ns, probe->period_ns);
	return routine && probe->due_ns > probe->entered_ns && now_ns - probe->entered_ns < ROUTINE_NS;
}

u32 apmu_latency_probe_cost(void)
{
	unsigned int cpu;
	u32 most_ns = 0;

	apmu_for_each_cpu(cpu)
		if (READ_ONCE(per_cpu(probes, cpu).weighed) == SETTLED_AFTER)
			most_ns = max(most_ns, READ_ONCE(per_cpu(probes, cpu).cost_ns));
	return most_ns;
}

/*
 * Only an interrupt ends idle, and that brings the probe back. Where devices end
 * every long sleep, the probe now and then ends one a little sooner, to time its exit.
 */
static void probe_plan_next(struct probe *probe, u64 now_ns, bool waiting)
{
	u32 longest_ns = probe->nr_ended < EAGER_SLEEPS ? DEEP_IDLE_NS : LAZY_IDLE_NS;
	u32 sleep_ns = longest_ns;

	if (waiting) {
		probe_plan(probe, now_ns, min(2 * probe->step_ns ?: U32_MAX, probe->period_ns));
		return;
	}
	if (!(apmu_config.record & APMU_RECORD_DEEP_IDLE) || !apmu_timer_is_fine() ||
	    !is_idle_task(current) || need_resched() || softirq_count() || !probe->entered_ns) {
		probe_plan(probe, now_ns, probe->period_ns);
		return;
	}
	if (probe->sleep_ns && now_ns - probe->timed_ns > longest_ns)
		sleep_ns = probe->sleep_ns - probe->sleep_ns / 8;
	probe_plan(probe, now_ns, max(sleep_ns, probe->period_ns));
	probe->asleep = true;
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
		if (!probe->routine && apmu_task_poll_any())
			saw = apmu_task_poll(lane, now_ns, APMU_LOOK_CLOSELY);
		/* With preemption off, someone may be waiting whom we do not watch. */
		if (need_resched() && !user_mode(regs) && !is_idle_task(current))
			saw |= APMU_SAW_NEWS;
		if (apmu_task_runs_long(now_ns))
			saw |= APMU_SAW_NEWS;
		if (probe_is_late(probe, now_ns) || (!probe->reported && saw & APMU_SAW_NEWS))
			probe_sample(lane, probe, regs, now_ns, NULL);
		apmu_task_poll_end(lane);
		probe->irq = probe->entered_irq;
		/* Those between routine ones have more to do than most, and would weigh too much. */
		if (probe->routine || probe->unweighed)
			probe->unweighed = (probe->unweighed + 1) % ROUTINE_RUN;
		/* On a slow core every expiry seems late, and takes a sample, until one is weighed. */
		probe->to_weigh = (!probe->reported || !probe->cost_ns) && probe->entered_ns &&
				  !probe->unweighed;
	}
	/* From after the work above, so that the CPU always gets some time of its own. */
	probe_plan_next(probe, probe->routine ? now_ns : apmu_now(), saw & APMU_SAW_WAITING);
	hrtimer_set_expires(timer, ns_to_ktime(probe->due_ns));
	return HRTIMER_RESTART;
}

void apmu_latency_probe_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how)
{
	struct probe *probe = probe_here();
	u32 step_ns = max_t(u32, FOLLOW_UP_NS, probe->cost_ns);

	if (apmu_task_poll(lane, now_ns, how) & APMU_SAW_WAKE && probe->running &&
	    probe->due_ns > now_ns + step_ns)
		probe_arm(probe, now_ns, step_ns);
}

void apmu_latency_probe_hold(void)
{
	struct probe *probe = probe_here();
	u64 due_ns = probe->due_ns;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) || !probe->running || probe->asleep ||
	    !apmu_timer_is_fine())
		return;
	probe_arm(probe, apmu_now(), HOLD_NS);
	probe->asleep = true;
	probe->held_due_ns = due_ns;
}

void apmu_latency_probe_resume(void)
{
	struct probe *probe = probe_here();
	u64 now_ns;

	if (!probe->running || !probe->held_due_ns)
		return;
	now_ns = apmu_now();
	probe_arm(probe, now_ns, max_t(s64, probe->held_due_ns - now_ns, 1));
}

void apmu_latency_probe_timers_due(struct apmu_lane *lane, u64 now_ns)
{
	struct probe *probe = probe_here();

	if (probe->running)
		apmu_timers_write_due(lane, &probe->timer, now_ns);
}

void apmu_latency_probe_cpu_start(void)
{
	struct probe *probe = probe_here();
	unsigned long flags;

	*probe = (struct probe){ .period_ns = apmu_config.probe_ns };
	if (apmu_config.probe_source != APMU_SOURCE_TIMER)
		return;
	apmu_timers_due_setup();
	hrtimer_setup(&probe->timer, probe_fire, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	flags = apmu_irqs_save();
	probe_arm(probe, apmu_now(), apmu_config.probe_ns);
	probe->running = true;
	apmu_irqs_restore(flags);
}

void apmu_latency_probe_cpu_stop(void)
{
	struct probe *probe = probe_here();

	if (!probe->running)
		return;
	WRITE_ONCE(probe->running, false);
	hrtimer_cancel(&probe->timer);
}
