// SPDX-License-Identifier: GPL-2.0
#include <linux/workqueue.h>

#include "perf.h"
#include "session.h"
#include "source.h"

/* For switches, locks and counting. */
#define MAX_SWITCH_HOOKS 3

struct switch_events {
	struct perf_event *of_hook[MAX_SWITCH_HOOKS];
};

static perf_overflow_handler_t switch_hooks[MAX_SWITCH_HOOKS];
static unsigned int nr_switch_hooks;
static DEFINE_PER_CPU(struct switch_events, switch_events);

static struct perf_event *perf_create(struct perf_event_attr *attr, unsigned int cpu,
				      perf_overflow_handler_t handler, void *context)
{
	attr->size = sizeof(*attr);
	attr->pinned = 1;
	return perf_event_create_kernel_counter(attr, cpu, NULL, handler, context);
}

bool apmu_perf_has_pmu(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES, .disabled = 1,
	};
	struct perf_event *event = perf_create(&attr, raw_smp_processor_id(), NULL, NULL);

	/* Only "no driver knows this event" proves that the registers are free. */
	if (IS_ERR(event))
		return PTR_ERR(event) != -ENOENT;
	perf_event_release_kernel(event);
	return true;
}

static void perf_unhook_cpu(unsigned int hook, unsigned int cpu)
{
	struct perf_event **event = &per_cpu(switch_events, cpu).of_hook[hook];

	if (*event)
		perf_event_release_kernel(*event);
	*event = NULL;
}

/* A CPU that goes offline detaches its events for good. */
static int perf_hook_cpu(unsigned int hook, unsigned int cpu)
{
	struct perf_event *event = per_cpu(switch_events, cpu).of_hook[hook];
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
	};

	if (event && READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT)
		return 0;
	perf_unhook_cpu(hook, cpu);
	event = perf_create(&attr, cpu, switch_hooks[hook], NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENODEV ? 0 : PTR_ERR(event);
	per_cpu(switch_events, cpu).of_hook[hook] = event;
	return 0;
}

int apmu_perf_hook_switches(perf_overflow_handler_t handler)
{
	unsigned int hook = nr_switch_hooks, cpu;
	int err = 0;

	if (hook == MAX_SWITCH_HOOKS)
		return -ENOSPC;
	switch_hooks[nr_switch_hooks++] = handler;
	apmu_for_each_cpu(cpu)
		err = err ?: perf_hook_cpu(hook, cpu);
	return err;
}

static void perf_rehook(struct work_struct *work)
{
	unsigned int hook, cpu;

	for (hook = 0; hook < nr_switch_hooks; hook++)
		apmu_for_each_cpu(cpu)
			perf_hook_cpu(hook, cpu);
}

static DECLARE_WORK(rehook_work, perf_rehook);

/* Making or releasing a software event takes the hotplug lock, so a worker does it. */
void apmu_perf_cpu_start(void)
{
	if (nr_switch_hooks)
		queue_work(system_unbound_wq, &rehook_work);
}

void apmu_perf_unhook_switches(void)
{
	unsigned int cpu;

	cancel_work_sync(&rehook_work);
	for (; nr_switch_hooks; nr_switch_hooks--)
		apmu_for_each_cpu(cpu)
			perf_unhook_cpu(nr_switch_hooks - 1, cpu);
}

struct perf_event *apmu_perf_count_cycles(u64 period, perf_overflow_handler_t handler)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period,
	};

	return perf_create(&attr, smp_processor_id(), handler, NULL);
}

void apmu_perf_release(struct perf_event *event)
{
	perf_event_release_kernel(event);
}

/*
 * The driver has re-armed the counter already, and clamps period_left when the
 * interrupt is a whole period late. So keep the deadline as a count.
 *
 * Context: the PMU's hard IRQ, or an NMI.
 */
static void perf_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct apmu_sampler *sampler = event->overflow_handler_context;
	u64 count = local64_read(&event->count);

	apmu_sampler_overflow(sampler, regs, apmu_clamp_u32(count - sampler->perf.count),
			      apmu_clamp_u32(count - sampler->perf.deadline));
	sampler->perf.count = count;
	sampler->perf.deadline = count + local64_read(&event->hw.period_left);
	event->hw.sample_period = sampler->period;
}

static int perf_start(struct apmu_sampler *sampler)
{
	bool cycles = sampler->event == APMU_EVENT_CYCLES;
	struct perf_event_attr attr = {
		.type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
		.config = cycles ? PERF_COUNT_HW_CPU_CYCLES : sampler->event,
		.sample_period = sampler->period,
		.exclude_user = !!(sampler->flags & APMU_COUNT_NO_USER),
		.exclude_kernel = !!(sampler->flags & APMU_COUNT_NO_KERNEL),
		.exclude_hv = !!(sampler->flags & APMU_COUNT_NO_KERNEL),
	};
	struct perf_event *event;

	sampler->perf.count = 0;
	sampler->perf.deadline = sampler->period;
	event = perf_create(&attr, smp_processor_id(), perf_overflow, sampler);
	if (IS_ERR(event))
		return PTR_ERR(event);
	/* A pinned event that found no free counter is left in error. */
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return -ENOSPC;
	}
	sampler->perf.event = event;
	return 0;
}

static void perf_stop(struct apmu_sampler *sampler)
{
	perf_event_release_kernel(sampler->perf.event);
}

static u32 perf_read(struct apmu_sampler *sampler)
{
	struct perf_event *event = sampler->perf.event;

	if (event->state == PERF_EVENT_STATE_ACTIVE && !(event->hw.state & PERF_HES_STOPPED))
		event->pmu->read(event);
	return local64_read(&event->count);
}

const struct apmu_sampler_ops apmu_perf_ops = {
	.start = perf_start,
	.stop = perf_stop,
	.read = perf_read,
};
