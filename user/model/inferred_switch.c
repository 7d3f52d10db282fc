// SPDX-License-Identifier: GPL-2.0
#include "model/inferred_switch.h"

#include "base/clock.h"
#include "base/order.h"

uint64_t inferred_switch_blind_ns(const struct setup *setup)
{
	uint64_t tick_ns = NS_PER_S / (setup->info.tick_hz ?: 1);

	return min_u64(setup->look_ns ?: tick_ns, tick_ns);
}

/*
 * Of the times that a task has left a CPU since its last sighting, one shows as
 * a change of task on the CPU where it was, unless it has come back there unseen.
 */
static uint32_t task_count_missed(struct task *task, uint32_t switches, bool same_cpu)
{
	bool reborn = (int32_t)(switches - task->switches) < 0;
	uint32_t left = reborn ? switches : switches - task->switches;
	uint32_t shown = task->sighted && !same_cpu && !reborn;
	bool counted = task->counted;

	task->switches = switches;
	task->counted = true;
	task->sighted = true;
	return counted && left > shown ? left - shown : 0;
}

/* What @task has run for since a record last told. */
static uint64_t task_take_runtime(struct task *task, uint32_t runtime)
{
	int32_t gain = runtime - task->runtime;

	task->runtime = runtime;
	return gain > 0 ? (uint64_t)gain * APMU_RUNTIME_NS : 0;
}

static void running_take_runtimes(struct event_running *running, struct task *task,
				  const struct setup *setup, uint64_t stay_ns)
{
	bool known = task->counted && (task->runtime || !task->sighted);

	running->prev_timed = running->prev_runtime && running->prev->runtime &&
			      !task_is_idle(running->prev) && task_is_known(running->prev);
	if (running->prev_timed)
		running->prev_ran_ns =
			min_u64(task_take_runtime(running->prev, running->prev_runtime), stay_ns);
	running->unseen_ns = task_take_runtime(task, running->runtime);
	if (!known || task_is_idle(task) || setup->config.cpus != setup->info.online_cpus)
		running->unseen_ns = 0;
}

static void running_place(struct event_running *running, const struct task *task,
			  uint64_t blind_ns, uint64_t stay_ns)
{
	uint64_t window_ns = running->window_ns;

	running->error_ns = min_u64(window_ns, blind_ns);
	if (running->prev == task) {
		running->ago_ns = window_ns / 2;
	} else if (task_is_idle(running->prev)) {
		/* Only an interrupt ends idle, and the window opens with one. */
		running->ago_ns = window_ns;
	} else if (running->prev_timed) {
		running->ago_ns = min_u64(stay_ns - running->prev_ran_ns, window_ns);
	} else if (task_is_idle(task)) {
		running->error_ns /= 2;
		running->ago_ns = window_ns - running->error_ns;
	} else {
		running->error_ns = window_ns / 2;
		running->ago_ns = window_ns / 2;
	}
}

void inferred_switch_apply(struct event_running *running, struct task *task,
			   const struct setup *setup, uint64_t *arrived_ns, uint64_t now_ns)
{
	uint64_t stay_ns = now_ns - min_u64(*arrived_ns, now_ns);

	running_take_runtimes(running, task, setup, stay_ns);
	running->missed = task_count_missed(task, running->switches, running->prev == task);
	running_place(running, task, inferred_switch_blind_ns(setup), stay_ns);
	running->ago_ns = min_u64(running->ago_ns, stay_ns);
	*arrived_ns = now_ns - running->ago_ns;
}
