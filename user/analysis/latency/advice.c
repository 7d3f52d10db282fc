// SPDX-License-Identifier: GPL-2.0
#include "analysis/latency/advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "analysis/timeline/cpu_clock.h"
#include "analysis/timeline/idle_exit.h"
#include "base/order.h"

#define TOP_PRIORITY	99
#define PLAIN		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.@/"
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

/* Which of a pool's workers takes an item is a matter of chance, so none can be tuned. */
static bool actor_is_kworker(const struct actor *actor)
{
	return !strncmp(actor->comm, "kworker/", strlen("kworker/"));
}

static void advice_move(struct advice *advice, const struct model *model,
			const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	uint32_t cpu = part_cpu(incident, main);
	uint32_t others = model->setup.info.online_cpus & ~(1ULL << cpu);
	const struct actor *task = main->who.tid > 0 ? &main->who : &incident->task;

	if (!others)
		return;
	/* The first CPU does the housekeeping, so take the last. */
	others = 1U << (31 - __builtin_clz(others));
	/* The task that the IRQ wakes would stay where it last ran. */
	if (main->phase < PHASE_TASK_WAIT && incident->irq >= 0 && incident->task.tid > 0)
		advice_run(advice, REMEDY_MOVE_BOTH,
			   "echo %x > /proc/irq/%d/smp_affinity; taskset -p %x %d",
			   others, incident->irq, others, incident->task.tid);
	else if (main->phase < PHASE_TASK_WAIT && incident->irq >= 0)
		advice_run(advice, REMEDY_MOVE_IRQ, "echo %x > /proc/irq/%d/smp_affinity", others,
			   incident->irq);
	else if (task->comm && main->phase >= PHASE_TASK_WAIT && !actor_is_kworker(task))
		advice_run(advice, REMEDY_MOVE_TASK, "taskset -p %x %d", others, task->tid);
}

/* Raising one task alone would only leave the next on the path waiting instead. */
static size_t incident_outranked(const struct incident *incident, int rival,
				 const struct actor *tasks[INCIDENT_MAX_PARTS + 1])
{
	size_t count = 0;

	for (size_t i = 0; i <= incident->nr_parts; i++) {
		const struct actor *task = i < incident->nr_parts ? &incident->parts[i].who :
								    &incident->task;
		size_t at = 0;

		while (at < count && tasks[at]->tid != task->tid)
			at++;
		if (at == count && task->tid > 0 && actor_chrt_priority(task) <= rival &&
		    task->tid != incident_main(incident)->task.tid && !actor_is_kworker(task))
			tasks[count++] = task;
	}
	return count;
}

static void advice_on_rival(struct advice *advice, const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	int rival = actor_chrt_priority(&main->task), lowest = TOP_PRIORITY;
	const struct actor *tasks[INCIDENT_MAX_PARTS + 1];
	size_t count = incident_outranked(incident, rival, tasks);
	char tids[128] = "";

	for (size_t i = 0; i < count; i++) {
		lowest = min_u64(lowest, actor_chrt_priority(tasks[i]));
		snprintf(tids + strlen(tids), sizeof(tids) - strlen(tids), " %d", tasks[i]->tid);
	}
	if (actor_is_kworker(&main->who))
		advice_say(advice, REMEDY_LEAVE_WORKQUEUE);
	else if (count && lowest > 1 && (count > 1 || rival >= TOP_PRIORITY))
		advice_run(advice, REMEDY_LOWER_RIVAL, "chrt -f -p %d %d", lowest - 1, main->task.tid);
	else if (count > 1 && rival < TOP_PRIORITY)
		advice_run(advice, REMEDY_RAISE_PATH, "for p in%s; do chrt -f -p %d $p; done", tids,
			   rival + 1);
	else if (count && rival < TOP_PRIORITY)
		advice_run(advice, REMEDY_RAISE_VICTIM, "chrt -f -p %d%s", rival + 1, tids);
}

static void advice_on_lock(struct advice *advice, const struct incident *incident)
{
	const struct part *main = incident_main(incident);
	uint64_t ns;
	const struct actor *preemptor = incident_preemptor(incident, &ns);
	int priority = preemptor ? actor_chrt_priority(preemptor) + 1 : 0;

	if (!preemptor || main->lock == APMU_LOCK_RT_MUTEX || priority > TOP_PRIORITY ||
	    main->who.tid != main->holder.tid)
		return advice_say(advice, REMEDY_SHORTEN);
	if (!actor_is_kworker(&main->holder))
		advice_run(advice, REMEDY_RAISE_HOLDER, "chrt -f -p %d %d",
			   (int)max_u64(priority, actor_chrt_priority(&main->waiter)), main->holder.tid);
	if (priority <= actor_chrt_priority(&main->waiter))
		advice_say(advice, REMEDY_INHERIT);
}

static bool path_is_plain(const char *path)
{
	return *path && !path[strspn(path, PLAIN)] && strlen(path) < APMU_LABEL_LEN - 1;
}

static void advice_on_quota(struct advice *advice, const struct model *model,
			    const struct part *main)
{
	const char *old = facts_text(&model->facts, "mount.cgroup");
	const char *mount = *old ? old : facts_text(&model->facts, "mount.cgroup2");

	if (path_is_plain(mount) && path_is_plain(main->culprit))
		advice_run(advice, REMEDY_LIFT_QUOTA, "echo %s > %s/%s/cpu.%s", *old ? "-1" : "max",
			   mount, main->culprit, *old ? "cfs_quota_us" : "max");
	advice_run(advice, REMEDY_ESCAPE_QUOTA, "chrt -f -p 1 %d", main->who.tid);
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
		advice_say(advice, REMEDY_FIND_HOG);
	else if (incident_main(incident)->asleep)
		advice_say(advice, REMEDY_LOOK_AT_SLEEP);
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
	case CAUSE_CONTENTION:
		advice_on_rival(advice, incident);
		break;
	case CAUSE_INVERSION:
		return advice_on_lock(advice, incident);
	case CAUSE_IDLE_EXIT:
		return advice_on_idle(advice, model, incident->cpu);
	case CAUSE_OWN_WORK:
	case CAUSE_SLEEP:
		return advice_say(advice, REMEDY_SHORTEN);
	case CAUSE_SLOW_PEER:
		return advice_say(advice, incident_main(incident)->phase == PHASE_WORK_WAIT ?
				  REMEDY_OWN_WORKQUEUE : REMEDY_SHORTEN);
	case CAUSE_IO:
		return advice_say(advice, REMEDY_DEFER_IO);
	case CAUSE_DEVICE:
		return advice_say(advice, REMEDY_ASK_DEVICE);
	case CAUSE_PAGE_FAULT:
		return advice_say(advice, REMEDY_LOCK_MEMORY);
	case CAUSE_MEMORY:
		return advice_say(advice, REMEDY_PREALLOCATE);
	case CAUSE_CGROUP_THROTTLED:
		return advice_on_quota(advice, model, incident_main(incident));
	case CAUSE_RT_THROTTLED:
		advice_run(advice, REMEDY_TAME_HOG, "chrt -o -p 0 %d",
			   incident_main(incident)->task.tid);
		return;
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
