// SPDX-License-Identifier: GPL-2.0
#include "analysis/timeline/cpu_clock.h"

#include "base/clock.h"
#include "base/order.h"

/* udelay() waits in WFE only for 100 us or more. */
#define SHORT_HANDLER_NS	(100 * NS_PER_US)

/* The system's clock may tick in steps of 100 ns or more. */
#define LEAST_NS		(5 * NS_PER_US)
#define MEMORY_NS		(40 * NS_PER_US)

/* Where handlers are recorded more seldom than this, as little is remembered as will do. */
#define SELDOM_NS		(10 * NS_PER_MS)

void cpu_clock_add(struct cpu_clock *clock, const struct event *exit)
{
	if (!exit->irq.cycles || exit->irq.duration_ns > SHORT_HANDLER_NS)
		return;
	while (clock->recent.ns > (exit->time_ns - clock->last_ns > SELDOM_NS ? 2 * LEAST_NS : MEMORY_NS)) {
		clock->recent.ns /= 2;
		clock->recent.cycles /= 2;
	}
	clock->last_ns = exit->time_ns;
	clock->recent.ns += exit->irq.duration_ns;
	clock->recent.cycles += exit->irq.cycles;
	clock->ever.ns += exit->irq.duration_ns;
	clock->ever.cycles += exit->irq.cycles;
}

uint32_t cpu_clock_khz(const struct cpu_clock *clock, const struct clock_sum *since)
{
	struct clock_sum sum = clock->recent;

	if (since && clock->ever.ns >= since->ns + LEAST_NS)
		sum = (struct clock_sum){ clock->ever.cycles - since->cycles,
					  clock->ever.ns - since->ns };
	return sum.ns >= LEAST_NS ? min_u64(sum.cycles * NS_PER_MS / sum.ns, UINT32_MAX) : 0;
}

static bool incident_is_work(const struct incident *incident)
{
	const struct part *main = incident_main(incident);

	return incident->cause != CAUSE_UNKNOWN && incident->cause != CAUSE_IDLE_EXIT &&
	       incident->cause != CAUSE_FIRMWARE && incident->cause != CAUSE_RT_THROTTLED &&
	       main->cause != CAUSE_CGROUP_THROTTLED && !main->asleep &&
	       !blame_is_delaying(&main->stack) && !incident->console;
}

bool slow_clock_find(struct slow_clock *slow, const struct model *model,
		     const struct incident *incident)
{
	const struct facts *facts = &model->facts;
	uint32_t cpu = incident->cpu % APMU_MAX_CPUS;

	*slow = (struct slow_clock){
		.khz = incident->clock_khz,
		.top_khz = facts_number(facts, "cpufreq.%u.top_khz", cpu) ?:
			   model->setup.cpus[cpu].cycles_khz,
		.governor = facts_text(facts, "cpufreq.%u.governor", cpu),
		.min_khz = facts_number(facts, "cpufreq.%u.min_khz", cpu),
		.max_khz = facts_number(facts, "cpufreq.%u.max_khz", cpu),
	};
	if (!slow->khz || slow->khz >= slow->top_khz - slow->top_khz / 4 ||
	    !incident_is_work(incident))
		return false;
	slow->best_case_ns = (double)incident->latency_ns * slow->khz / slow->top_khz;
	return true;
}
