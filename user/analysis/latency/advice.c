// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "analysis/latency/cpu_clock.h"
#include "analysis/latency/idle_exit.h"

#define TOP_PRIORITY	99
#define CPUFREQ		"/sys/devices/system/cpu/cpu%u/cpufreq/scaling_"

static __attribute__((format(printf, 3, 4))) void advice_run(struct advice *advice,
							     enum remedy remedy,
							     const char *format, ...)
{
	va_list args;

	if (advice->count == ADVICE_MAX)
		return;
	advice->items[advice->count].remedy = remedy;
	va_start(args, format);
	vsnprintf(advice->items[advice->count].command, sizeof(advice->items->command), format,
		  args);
	va_end(args);
	advice->count++;
}

static void advice_say(struct advice *advice, enum remedy remedy)
{
	advice_run(advice, remedy, "%s", "");
}

/* As chrt counts: 0 for a normal task, 100 for a deadline one. */
static int actor_chrt_priority(const struct actor *actor)
{
	return prio_is_realtime(actor->prio) ? TOP_PRIORITY - actor->prio : 0;
}

static void advice_move(struct advice *advice, const struct model *model,
			const struct incident *incident)
{
	uint32_t others = model->setup.info.online_cpus & ~(1ULL << incident->cpu % APMU_MAX_CPUS);
	bool task = incident_main(incident)->phase == PHASE_TASK_WAIT || incident->irq < 0;

	if (!others)
		return;
	/* The first CPU does the housekeeping, so take the last. */
	others = 1U << (31 - __builtin_clz(others));
	if (!task)
		advice_run(advice, REMEDY_MOVE_IRQ, "echo %x > /proc/irq/%d/smp_affinity", others,
			   incident->irq);
	else if (incident->task.comm)
		advice_run(advice, REMEDY_MOVE_TASK, "taskset -p %x %d", others,
			   incident->task.tid);
}

static void advice_on_rival(struct advice *advice, const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	const struct actor *victim = incident_waiter(incident, main);
	int rival = actor_chrt_priority(&main->task), own = actor_chrt_priority(victim);
	int task = incident->task.comm ? actor_chrt_priority(&incident->task) : TOP_PRIORITY;
	bool both_wait = victim == &incident->thread && task <= rival && incident->task.comm;

	/* Raising the thread alone would only leave the task that it wakes waiting instead. */
	if (both_wait && task > 1 && own > 1)
		advice_run(advice, REMEDY_LOWER_RIVAL, "chrt -f -p %d %d",
			   (task < own ? task : own) - 1, main->task.tid);
	else if (both_wait && rival < TOP_PRIORITY)
		advice_run(advice, REMEDY_RAISE_BOTH, "chrt -f -p %d %d; chrt -f -p %d %d",
			   rival + 1, victim->tid, rival + 1, incident->task.tid);
	else if (rival < TOP_PRIORITY)
		advice_run(advice, REMEDY_RAISE_VICTIM, "chrt -f -p %d %d", rival + 1, victim->tid);
	else if (own > 1)
		advice_run(advice, REMEDY_LOWER_RIVAL, "chrt -f -p %d %d", own - 1, main->task.tid);
}

static void advice_on_lock(struct advice *advice, const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	bool preempted = 2 * main->preempted_ns > main->ns;

	if (preempted && main->lock != APMU_LOCK_RT_MUTEX) {
		advice_run(advice, REMEDY_RAISE_HOLDER, "chrt -f -p %d %d",
			   actor_chrt_priority(&incident->thread), main->task.tid);
		advice_say(advice, REMEDY_INHERIT);
	} else {
		advice_say(advice, REMEDY_SHORTEN);
	}
}

static void advice_on_idle(struct advice *advice, const struct model *model, uint32_t cpu)
{
	int state = idle_deepest_state(model, cpu);

	if (state < 0)
		advice_say(advice, REMEDY_STAY_AWAKE);
	else
		advice_run(advice, REMEDY_LIMIT_IDLE,
			   "echo 1 > /sys/devices/system/cpu/cpu%u/cpuidle/state%d/disable", cpu,
			   state);
}

static void advice_on_clock(struct advice *advice, const struct model *model,
			    const struct incident *incident)
{
	struct slow_clock slow;

	if (!slow_clock_find(&slow, model, incident) || !*slow.governor)
		return;
	if (slow.khz < slow.max_khz - slow.max_khz / 8 && strcmp(slow.governor, "performance") != 0)
		advice_run(advice, REMEDY_FAST_GOVERNOR, "echo performance > " CPUFREQ "governor",
			   incident->cpu);
	else if (slow.max_khz < slow.top_khz)
		advice_run(advice, REMEDY_LIFT_CLOCK, "echo %u > " CPUFREQ "max_freq",
			   (uint32_t)slow.top_khz, incident->cpu);
}

/* No thread can stand in for such a handler. */
static bool irq_is_chained(const struct model *model, uint32_t number)
{
	const struct irq *irq = dict_find(&model->irqs, &number);

	return irq && irq->flags & APMU_IRQ_CHAINED;
}

static void advice_on_unknown(struct advice *advice, const struct model *model,
			      const struct incident *incident)
{
	if (incident_main(incident)->phase == PHASE_OVERRUN)
		advice_run(advice, REMEDY_LOOK_AT_JOB, "pmuread sched -d 10 --timeline --task %d",
			   incident->task.tid);
	else if (incident_main(incident)->passed_over)
		advice_run(advice, REMEDY_UNTHROTTLE, "sysctl -w kernel.sched_rt_runtime_us=-1");
	else if (!model->setup.config.probe_ns)
		advice_run(advice, REMEDY_LOOK_CLOSER, "pmuread latency -d 60");
	else
		advice_say(advice, REMEDY_LOOK_OUTSIDE);
}

void advice_find(struct advice *advice, const struct model *model, const struct incident *incident)
{
	advice->count = 0;
	if (incident->console)
		advice_run(advice, REMEDY_QUIET_CONSOLE, "dmesg -n 1");
	advice_on_clock(advice, model, incident);
	switch (incident->cause) {
	case CAUSE_HIGHER_PRIORITY:
		if (incident_main(incident)->lock)
			return advice_say(advice, REMEDY_SHORTEN);
		advice_on_rival(advice, incident);
		break;
	case CAUSE_INVERSION:
		return advice_on_lock(advice, incident);
	case CAUSE_IDLE_EXIT:
		return advice_on_idle(advice, model, incident->cpu);
	case CAUSE_OWN_WORK:
		return advice_say(advice, REMEDY_SHORTEN);
	case CAUSE_RT_THROTTLED:
		advice_run(advice, REMEDY_TAME_HOG, "chrt -o -p 0 %d",
			   incident_main(incident)->task.tid);
		break;
	case CAUSE_FIRMWARE:
		advice_say(advice, REMEDY_ASK_FIRMWARE);
		break;
	case CAUSE_HARDIRQ:
		advice_say(advice, irq_is_chained(model, incident_main(incident)->irq) ?
			   REMEDY_SHORTEN : REMEDY_THREAD_HANDLER);
		break;
	case CAUSE_PREEMPT_OFF:
		advice_say(advice, model->setup.info.kernel & APMU_KERNEL_PREEMPT ?
			   REMEDY_SHORTEN : REMEDY_PREEMPT_KERNEL);
		break;
	case CAUSE_IRQS_OFF:
	case CAUSE_SOFTIRQ:
		advice_say(advice, REMEDY_SHORTEN);
		break;
	default:
		return advice_on_unknown(advice, model, incident);
	}
	advice_move(advice, model, incident);
}
