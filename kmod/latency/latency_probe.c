// SPDX-License-Identifier: GPL-2.0
#include <asm/irq_regs.h>

#include "base/config.h"
#include "compat/timers.h"
#include "context/running.h"
#include "context/sample.h"
#include "counter/source.h"
#include "latency/latency_probe.h"
#include "latency/routine.h"
#include "latency/spare_timer.h"
#include "latency/timers_due.h"
#include "victims/task_poll.h"

#define FOLLOW_UP_NS	(10 * NSEC_PER_USEC)

/* Long enough for any idle state, and it then measures the way out of it. */
#define DEEP_IDLE_NS	(50 * NSEC_PER_MSEC)

/* Once it has ended so many sleeps itself, it has measured that, and leaves the CPU alone for longer. */
#define EAGER_SLEEPS	40
#define LAZY_IDLE_NS	(500 * NSEC_PER_MSEC)

/* Some other interrupt, a tick if no other, has come by then. */
#define HOLD_NS		(10 * NSEC_PER_MSEC)

/*
 * Among routine expiries, one in so many is recorded, which keeps its cost and the CPU's speed known.
 * A slow probe needs that less often: its incidents are long enough to show the speed themselves.
 */
#define WEIGH_PERIODS	256
#define WEIGH_LEAST_NS	(50 * NSEC_PER_MSEC)
#define WEIGH_MOST_NS	(100 * NSEC_PER_MSEC)

/* The first expiries meet cold caches. */
#define SETTLED_AFTER	8

/* A CPU that idles between its jobs keeps the hrtimer, which the kernel knows to wake it for. */
#define BUSY_AFTER	4

/* So many more expiries go by the spare timer's ticks. At NTP's limit they stray by about half a period. */
#define TICKING_PERIODS	4

DEFINE_PER_CPU(struct apmu_probe, apmu_probes);

static struct apmu_probe *probe_here(void)
{
	return this_cpu_ptr(&apmu_probes);
}

static void probe_plan(struct apmu_probe *probe, u64 now_ns, u32 step_ns)
{
	probe->step_ns = step_ns;
	probe->due_ns = now_ns + step_ns;
	probe->reported = false;
	probe->asleep = false;
	probe->counted = false;
	probe->quiet_task = NULL;
	probe->quick = false;
	probe->held_due_ns = 0;
}

static void probe_start(struct apmu_probe *probe)
{
	if (probe->on_spare)
		apmu_spare_timer_arm(&probe->spare, apmu_clamp_u32(probe->due_ns - apmu_now()));
	else
		hrtimer_start(&probe->timer, ns_to_ktime(probe->due_ns), HRTIMER_MODE_ABS_PINNED_HARD);
}

static void probe_arm(struct apmu_probe *probe, u64 now_ns, u32 step_ns)
{
	probe_plan(probe, now_ns, step_ns);
	probe_start(probe);
}

static u32 probe_lateness(const struct apmu_probe *probe, u64 now_ns)
{
	return apmu_clamp_u32(now_ns - probe->due_ns - hrtimer_resolution);
}

static bool probe_is_late(const struct apmu_probe *probe, u64 now_ns)
{
	return !probe->reported && apmu_probe_is_overdue(probe, now_ns);
}

static void probe_sample(struct apmu_lane *lane, struct apmu_probe *probe, struct pt_regs *regs,
			 u64 now_ns)
{
	struct apmu_rec_counts counts = {};
	struct apmu_sample sample = {
		.regs = regs,
		.time_ns = now_ns,
		.late = probe_lateness(probe, now_ns),
		.weight = apmu_clamp_u32(now_ns - probe->due_ns + probe->step_ns),
		.arg = APMU_SAMPLE_PROBE,
		.explain = true,
	};

	if (probe->counted && apmu_source_put_counts(&counts)) {
		counts.cycles -= apmu_probe_cycles(probe) - probe->cycles;
		counts.instructions = 0;
		sample.counts = &counts;
	}
	apmu_task_name(lane, current, now_ns);
	apmu_sample_write(lane, &sample);
	apmu_runner_note_level(now_ns);
	probe->reported = true;
}

/* Anyone's timer shows how long the way out of idle was. A device's interrupt does not. */
static void probe_wake(struct apmu_probe *probe, u64 now_ns)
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

/*
 * Its ticks say whether the spare timer is late, as NTP may have moved the clock. An idle core
 * may stop it, or lose it. Then it is as if the probe had backed off.
 */
static void probe_check_spare(struct apmu_probe *probe, u64 now_ns)
{
	u32 slept_ns = min_t(u64, now_ns - (probe->due_ns - probe->step_ns), LAZY_IDLE_NS);
	s64 late_ns = apmu_spare_since_ns(&probe->spare, probe->spare.due);

	if (apmu_spare_timer_is_armed(&probe->spare)) {
		if (late_ns <= probe->grace_ns && apmu_probe_is_overdue(probe, now_ns))
			probe->due_ns = now_ns - late_ns;
		if (late_ns <= probe->grace_ns || !is_idle_task(current) || softirq_count())
			return;
	}
	apmu_spare_timer_cancel();
	probe->on_spare = false;
	probe->busy = 0;
	probe_arm(probe, now_ns - slept_ns, slept_ns + probe->period_ns);
	probe->asleep = true;
}

/*
 * When interrupts are unmasked, another may be taken before the timer's, and
 * only the first one lands in the code that kept them off. A victim that ran
 * before that section must be known not to have waited through it.
 */
void apmu_latency_probe_irq_enter(struct apmu_lane *lane, struct pt_regs *regs, unsigned int irq,
				  u64 now_ns)
{
	struct apmu_probe *probe = probe_here();
	bool far;

	if (!probe->running)
		return;
	apmu_task_poll_meet(lane, current, now_ns);
	if (probe->on_spare)
		probe_check_spare(probe, now_ns);
	far = probe->asleep && probe->due_ns > now_ns;
	probe->entered_ns = now_ns;
	probe->entered_irq = irq;
	if (probe->asleep) {
		probe->nr_ended += !far && probe->nr_ended < EAGER_SLEEPS;
		probe_wake(probe, now_ns);
	}
	if (probe_is_late(probe, now_ns)) {
		if (apmu_task_poll_any())
			apmu_task_poll(lane, now_ns, APMU_LOOK_BRIEFLY);
		probe_sample(lane, probe, regs, now_ns);
	}
	probe->counted = false;
	probe->quiet_task = NULL;
	if (far)
		probe_arm(probe, now_ns, probe->period_ns);
}

static void probe_set_cost(struct apmu_probe *probe, u32 cost_ns)
{
	probe->cost_ns = cost_ns;
	probe->period_ns = max(apmu_config.probe_ns, APMU_PROBE_BUDGET * cost_ns);
	probe->period_ticks = apmu_spare_ticks_in(&probe->spare, probe->period_ns);
	probe->grace_ns = max(apmu_config.probe_ns, cost_ns) / 2 + hrtimer_resolution;
	probe->grace_ticks = apmu_spare_ticks_in(&probe->spare, probe->grace_ns);
	probe->ticking_span_ns = (u64)TICKING_PERIODS * probe->period_ns + probe->grace_ns;
}

/*
 * The way into the interrupt and out, and reading its records, take three times its handler.
 * Anything may have stalled one of the first, so the least of those counts.
 */
static void probe_weigh(struct apmu_probe *probe, u64 now_ns)
{
	u32 cost_ns = (probe->reported ? 2 : 4) *
		      min_t(u64, now_ns - probe->entered_ns, NSEC_PER_MSEC);

	if (probe->weighed < SETTLED_AFTER) {
		cost_ns = min_not_zero(cost_ns, probe->cost_ns);
		probe->weighed++;
	} else {
		cost_ns = clamp(cost_ns, probe->cost_ns - probe->cost_ns / 8,
				probe->cost_ns + probe->cost_ns / 32 + 1);
		probe->weigh_ns = now_ns + clamp_t(u64, (u64)WEIGH_PERIODS * probe->period_ns,
						   WEIGH_LEAST_NS, WEIGH_MOST_NS);
	}
	probe_set_cost(probe, cost_ns);
	probe->was_routine = false;
}

/* The interrupt in which it backed off may have gone on to give the CPU work. */
void apmu_latency_probe_irq_leave(u64 now_ns)
{
	struct apmu_probe *probe = probe_here();

	if (!probe->running)
		return;
	if (probe->to_weigh)
		probe_weigh(probe, now_ns);
	probe->to_weigh = false;
	probe->entered_irq = 0;
	probe->planned = false;
	probe->counted = false;
	probe->quiet_task = NULL;
	if (probe->asleep && (need_resched() || local_softirq_pending()))
		probe_arm(probe, now_ns, probe->period_ns);
}

u32 apmu_latency_probe_cost(void)
{
	unsigned int cpu;
	u32 most_ns = 0;

	apmu_for_each_cpu(cpu)
		if (READ_ONCE(per_cpu(apmu_probes, cpu).weighed) == SETTLED_AFTER)
			most_ns = max(most_ns, READ_ONCE(per_cpu(apmu_probes, cpu).cost_ns));
	return most_ns;
}

/*
 * Only an interrupt ends idle, and that brings the probe back. Where devices end
 * every long sleep, the probe now and then ends one a little sooner, to time its exit.
 */
static void probe_plan_next(struct apmu_probe *probe, u64 now_ns, bool waiting)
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

static unsigned int probe_look(struct apmu_lane *lane, struct apmu_probe *probe, struct pt_regs *regs)
{
	u64 now_ns = apmu_now();
	unsigned int saw = 0;

	apmu_routine_settle(lane, now_ns);
	apmu_running_notice(lane, now_ns);
	if (apmu_task_poll_any())
		saw = apmu_task_poll(lane, now_ns, APMU_LOOK_CLOSELY);
	/* With preemption off, someone may be waiting whom we do not watch. */
	if (need_resched() && !user_mode(regs) && !is_idle_task(current))
		saw |= APMU_SAW_NEWS;
	if (apmu_task_runs_long(now_ns))
		saw |= APMU_SAW_NEWS;
	probe->counted = false;
	if (probe_is_late(probe, now_ns) || (!probe->reported && saw & APMU_SAW_NEWS))
		probe_sample(lane, probe, regs, now_ns);
	apmu_task_poll_end(lane);
	/*
	 * On a slow core every expiry seems late, and takes a sample, until one is weighed. Those
	 * that cannot be routine among many that are have more to do, and would weigh too much.
	 */
	probe->to_weigh = (!probe->reported || !probe->cost_ns) && probe->entered_ns &&
			  (!probe->was_routine || now_ns >= probe->weigh_ns);
	return saw;
}

/* Context: either timer's hard IRQ, on RT too. */
static void probe_expire(struct apmu_probe *probe)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	struct pt_regs *regs = get_irq_regs();
	unsigned int saw = lane->live && regs ? probe_look(lane, probe, regs) : 0;

	/* From after that work, so that the CPU always gets some time of its own. */
	probe_plan_next(probe, apmu_now(), saw & APMU_SAW_WAITING);
	if (apmu_spare_has_ticks(&probe->spare)) {
		probe->sched_ns = local_clock();
		probe->sched_ticks = apmu_spare_ticks();
	}
	probe->busy = is_idle_task(current) ? 0 : min(probe->busy + 1, BUSY_AFTER);
	probe->on_spare = probe->has_spare && probe->timer_irq != UINT_MAX && probe->busy == BUSY_AFTER;
}

static enum hrtimer_restart probe_fire(struct hrtimer *timer)
{
	struct apmu_probe *probe = container_of(timer, struct apmu_probe, timer);

	if (!probe->planned) {
		if (probe->entered_irq && probe->weighed == SETTLED_AFTER && apmu_timer_is_fine())
			probe->timer_irq = probe->entered_irq;
		probe_expire(probe);
	}
	probe->planned = false;
	hrtimer_set_expires(timer, ns_to_ktime(probe->due_ns));
	if (!probe->on_spare)
		return HRTIMER_RESTART;
	probe_start(probe);
	return HRTIMER_NORESTART;
}

static void probe_fire_spare(void)
{
	struct apmu_probe *probe = probe_here();

	if (!probe->on_spare)
		return;
	probe_expire(probe);
	probe_start(probe);
}

void apmu_latency_probe_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how)
{
	struct apmu_probe *probe = probe_here();
	u32 step_ns = max_t(u32, FOLLOW_UP_NS, probe->cost_ns);

	if (apmu_task_poll(lane, now_ns, how) & APMU_SAW_WAKE && probe->running &&
	    probe->due_ns > now_ns + step_ns)
		probe_arm(probe, now_ns, step_ns);
}

void apmu_latency_probe_hold(void)
{
	struct apmu_probe *probe = probe_here();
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
	struct apmu_probe *probe = probe_here();
	u64 now_ns;

	if (!probe->running || !probe->held_due_ns)
		return;
	now_ns = apmu_now();
	probe_arm(probe, now_ns, max_t(s64, probe->held_due_ns - now_ns, 1));
}

void apmu_latency_probe_timers_due(struct apmu_lane *lane, u64 now_ns)
{
	struct apmu_probe *probe = probe_here();

	probe->unscanned = false;
	if (probe->running)
		apmu_timers_write_due(lane, &probe->timer, now_ns);
}

void apmu_latency_probe_setup(void)
{
	if (apmu_config.probe_source == APMU_SOURCE_TIMER && apmu_timer_is_fine())
		apmu_spare_timer_claim(probe_fire_spare);
}

void apmu_latency_probe_cpu_start(void)
{
	struct apmu_probe *probe = probe_here();
	unsigned long flags;

	*probe = (struct apmu_probe){ .timer_irq = UINT_MAX, .counter = apmu_source_cycles() };
	probe->raw_cycles = probe->counter && probe->counter->raw;
	probe->has_spare = apmu_spare_timer_cpu_start(&probe->spare);
	if (apmu_spare_has_ticks(&probe->spare))
		probe->routine_ticks = apmu_spare_ticks_in(&probe->spare, APMU_ROUTINE_NS);
	probe_set_cost(probe, 0);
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
	struct apmu_probe *probe = probe_here();
	unsigned long flags;

	if (!probe->running)
		return;
	flags = apmu_irqs_save();
	probe->running = false;
	probe->has_spare = false;
	probe->on_spare = false;
	probe->quiet_task = NULL;
	apmu_draft_close(&apmu_lane_here()->ring, apmu_now());
	apmu_irqs_restore(flags);
	apmu_spare_timer_cpu_stop();
	hrtimer_cancel(&probe->timer);
}
