// SPDX-License-Identifier: GPL-2.0
#include "compat/timers.h"
#include "context/sample.h"
#include "context/task.h"
#include "context/unmask.h"
#include "latency/held_irq.h"

#define ON_TIME_NS	(50 * NSEC_PER_USEC)

struct held_irq_cpu {
	struct hrtimer_cpu_base *timers;
	u32 period_ns;
};

static DEFINE_PER_CPU(struct held_irq_cpu, held_irq_cpus);

/* The shortest time between overflows of a counter of all cycles; 0 if there is none. */
static u32 held_irq_period_ns(void)
{
	u32 least_ns = apmu_config.probe_ns, ns;
	unsigned int i;

	if (apmu_config.sample_source == APMU_SOURCE_TIMER ||
	    apmu_config.probe_source == APMU_SOURCE_TIMER)
		return 0;
	for (i = 0; i < apmu_config.nr_counters; i++) {
		const struct apmu_counter *counter = &apmu_config.counters[i];

		if (counter->event != APMU_EVENT_CYCLES || counter->flags || counter->cpus ||
		    !counter->frequency)
			continue;
		ns = max_t(u32, NSEC_PER_SEC / counter->frequency, ON_TIME_NS);
		least_ns = min_not_zero(least_ns, ns);
	}
	return least_ns;
}

void apmu_held_irq_cpu_start(void)
{
	struct held_irq_cpu *held = this_cpu_ptr(&held_irq_cpus);
	struct hrtimer_sleeper unused;

	hrtimer_setup_sleeper_on_stack(&unused, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	held->timers = unused.timer.base->cpu_base;
	destroy_hrtimer_on_stack(&unused.timer);
	held->period_ns = held_irq_period_ns();
	if (held->period_ns && (apmu_config.record & APMU_RECORD_IRQS) == APMU_RECORD_IRQS)
		this_cpu_write(apmu_irq_lane.quiet_ns, 2ULL * held->period_ns);
}

/*
 * A timer that is on time clears the section. Overflows that come as NMIs leave no
 * record in this lane, and then only one that is overdue tells anything.
 */
static bool held_irq_timers_agree(const struct held_irq_cpu *held, u64 now_ns)
{
	u64 due_ns = apmu_timers_due_ns(held->timers);

	if (apmu_timer_is_fine() && due_ns <= now_ns)
		return now_ns - due_ns > ON_TIME_NS;
	return !apmu_kernel_has_nmi();
}

void apmu_held_irq_check(struct apmu_lane *lane, u64 quiet_ns, u64 now_ns)
{
	const struct held_irq_cpu *held = this_cpu_ptr(&held_irq_cpus);
	struct apmu_sample sample = {
		.regs = get_irq_regs(),
		.time_ns = now_ns,
		.weight = apmu_clamp_u32(quiet_ns),
		.late = apmu_clamp_u32(quiet_ns - held->period_ns),
		.arg = APMU_SAMPLE_HELD_IRQ | APMU_SAMPLE_BYSTANDER,
		.explain = true,
	};

	if (!hardirq_count() || !sample.regs || user_mode(sample.regs) ||
	    (is_idle_task(current) && !softirq_count()) ||
	    !held_irq_timers_agree(held, now_ns) || !apmu_regs_follow_unmask(sample.regs))
		return;
	apmu_task_name(lane, current, now_ns);
	apmu_sample_write(lane, &sample);
}
