// SPDX-License-Identifier: GPL-2.0
/* cpuhp_setup_state() where there are only CPU notifiers. A worker is the hotplug thread. */
#ifndef APMU_HAVE_CPUHP

#include <linux/workqueue.h>

/* The session's and the watchdog's. */
#define NR_STATES 2

struct hotplug_state {
	struct notifier_block block;
	int (*start)(unsigned int cpu);
	int (*stop)(unsigned int cpu);
	struct cpumask started;
};

static struct hotplug_state hotplug_states[NR_STATES];

static long hotplug_call_here(void *function)
{
	return ((int (*)(unsigned int cpu))function)(smp_processor_id());
}

/* Context: no CPU comes or goes but @cpu, as for the next. */
static int hotplug_start(struct hotplug_state *state, unsigned int cpu)
{
	int err;

	if (cpumask_test_cpu(cpu, &state->started))
		return 0;
	err = work_on_cpu(cpu, hotplug_call_here, state->start);
	if (!err)
		cpumask_set_cpu(cpu, &state->started);
	return err;
}

static void hotplug_stop(struct hotplug_state *state, unsigned int cpu)
{
	if (cpumask_test_and_clear_cpu(cpu, &state->started))
		work_on_cpu(cpu, hotplug_call_here, state->stop);
}

/* The workqueues' own notifiers come before this one on the way up, and after it on the way down. */
static int hotplug_notified(struct notifier_block *block, unsigned long action, void *cpu)
{
	struct hotplug_state *state = container_of(block, struct hotplug_state, block);

	action &= ~CPU_TASKS_FROZEN;
	if (action == CPU_ONLINE || action == CPU_DOWN_FAILED)
		hotplug_start(state, (unsigned long)cpu);
	else if (action == CPU_DOWN_PREPARE)
		hotplug_stop(state, (unsigned long)cpu);
	return NOTIFY_OK;
}

void apmu_cpuhp_remove(int number)
{
	struct hotplug_state *state = &hotplug_states[number - 1];
	unsigned int cpu;

	cpu_notifier_register_begin();
	__unregister_cpu_notifier(&state->block);
	for_each_online_cpu(cpu)
		hotplug_stop(state, cpu);
	cpu_notifier_register_done();
	WRITE_ONCE(state->start, NULL);
}

int apmu_cpuhp_setup(int kind, const char *name, int (*start)(unsigned int cpu),
		     int (*stop)(unsigned int cpu))
{
	struct hotplug_state *state = hotplug_states;
	unsigned int cpu;
	int err = 0;

	while (cmpxchg(&state->start, NULL, start))
		if (++state == hotplug_states + NR_STATES)
			return -ENOSPC;
	state->stop = stop;
	state->block.notifier_call = hotplug_notified;
	cpu_notifier_register_begin();
	for_each_online_cpu(cpu)
		err = err ?: hotplug_start(state, cpu);
	__register_cpu_notifier(&state->block);
	cpu_notifier_register_done();
	if (err)
		apmu_cpuhp_remove(state - hotplug_states + 1);
	return err ?: state - hotplug_states + 1;
}

#endif
