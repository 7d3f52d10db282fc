// SPDX-License-Identifier: GPL-2.0
#include <linux/workqueue.h>

#include "base/config.h"
#include "hooks/switch_perf.h"

/* For switches, locks and counting. */
#define MAX_SWITCH_HOOKS 3

struct switch_events {
	struct perf_event *of_hook[MAX_SWITCH_HOOKS];
};

static perf_overflow_handler_t switch_hooks[MAX_SWITCH_HOOKS];
static unsigned int nr_switch_hooks;
static DEFINE_PER_CPU(struct switch_events, switch_events);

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
	event = apmu_perf_create(&attr, cpu, switch_hooks[hook], NULL);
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
