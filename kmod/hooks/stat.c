// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/state.h"
#include "base/tracepoint.h"
#include "context/task.h"
#include "counter/pmu.h"
#include "counter/source.h"
#include "hooks/stat.h"
#include "hooks/stat_task.h"
#include "hooks/switch_perf.h"

#define PACE_INSTRUCTIONS	200000
#define PACE_NS			(250 * NSEC_PER_USEC)	/* with no overflow to be had */
#define TURN_NS			(4 * NSEC_PER_MSEC)	/* of events that share a counter */
#define WRAP_NS			(250 * NSEC_PER_MSEC)	/* well within 32 bits */

struct count_sums {
	u64 enabled_ns;
	struct apmu_tally_event events[APMU_MAX_TALLIES];
};

struct count_slot {
	struct apmu_sampler sampler;
	unsigned int event;
	u32 last;
};

struct count_cpu {
	bool running, frozen;
	u32 timer_ns;
	struct hrtimer timer;
	struct apmu_sampler pacer;

	/* The cycle counter's slot, if it is used, comes before the shared ones. */
	unsigned int nr_slots, first_shared;
	struct count_slot slots[APMU_MAX_COUNTERS];
	unsigned int nr_queued, turn;
	u8 queue[APMU_MAX_TALLIES];

	struct task_struct *task;
	unsigned long switches;
	u64 looked_ns;
	struct count_sums kept, doubtful;
};

static DEFINE_PER_CPU(struct count_cpu *, count_cpus);
static struct apmu_count *wanted;
static enum apmu_source switch_source;

static void count_gather(struct count_cpu *count, struct count_sums *sums)
{
	u64 now_ns = apmu_now(), elapsed_ns = now_ns - count->looked_ns;
	struct count_slot *slot;

	count->looked_ns = now_ns;
	if (sums)
		sums->enabled_ns += elapsed_ns;
	for (slot = count->slots; slot < count->slots + count->nr_slots; slot++) {
		u32 value = apmu_pmu_ops.read(&slot->sampler);

		if (sums) {
			sums->events[slot->event].value += value - slot->last;
			sums->events[slot->event].running_ns += elapsed_ns;
		}
		slot->last = value;
	}
}

static void count_settle(struct count_cpu *count, bool target)
{
	unsigned int i;

	if (!count->doubtful.enabled_ns)
		return;
	for (i = 0; target && i < wanted->nr_events; i++) {
		count->kept.events[i].value += count->doubtful.events[i].value;
		count->kept.events[i].running_ns += count->doubtful.events[i].running_ns;
	}
	count->kept.enabled_ns += target ? count->doubtful.enabled_ns : 0;
	memset(&count->doubtful, 0, sizeof(count->doubtful));
}

/* Only a look that is @paced falls fairly on each task. Context: IRQs off. */
static void count_look(struct count_cpu *count, bool paced)
{
	bool target, sure;

	if (!count || !count->running || count->frozen)
		return;
	target = apmu_stat_task_note();
	sure = switch_source != APMU_SOURCE_INFERRED || !apmu_config.nr_targets ||
	       (count->task == current && count->switches == apmu_task_switches(current));
	count->task = current;
	count->switches = apmu_task_switches(current);
	count_gather(count, !sure ? &count->doubtful : target ? &count->kept : NULL);
	if (paced)
		count_settle(count, target);
}

/* Context: the PMU's hard IRQ. */
static void count_paced(void)
{
	count_look(__this_cpu_read(count_cpus), true);
}

/* Context: the scheduler, IRQs off, the old task still current; as for the next. */
static void count_switch_traced(APMU_PARAMETERS(sched_switch))
{
	count_look(__this_cpu_read(count_cpus), false);
}

static void count_switch_counted(struct perf_event *event, struct perf_sample_data *data,
				 struct pt_regs *regs)
{
	count_look(__this_cpu_read(count_cpus), false);
}

static struct apmu_tracepoint count_tracepoints[] = {
	APMU_HOOK(sched_switch, count_switch_traced, APMU_RECORD_TALLY),
	{}
};

static void count_assign(struct count_slot *slot, unsigned int event)
{
	slot->event = event;
	slot->sampler.ops = &apmu_pmu_ops;
	slot->sampler.event = wanted->events[event].event;
	slot->sampler.flags = wanted->events[event].flags;
}

static bool count_is_shared(const struct count_cpu *count)
{
	return count->first_shared + count->nr_queued > count->nr_slots;
}

static void count_take_turns(struct count_cpu *count)
{
	struct count_slot *slot = &count->slots[count->first_shared];
	unsigned int turn = ++count->turn;

	for (; slot < count->slots + count->nr_slots; slot++) {
		count_assign(slot, count->queue[turn++ % count->nr_queued]);
		apmu_pmu_program(slot->sampler.pmu.counter, slot->sampler.event,
				 slot->sampler.flags);
	}
	count_gather(count, NULL);
}

/* Context: the timer's hard IRQ, on RT too. */
static enum hrtimer_restart count_tick(struct hrtimer *timer)
{
	struct count_cpu *count = container_of(timer, struct count_cpu, timer);

	count_look(count, !count->pacer.started);
	if (count_is_shared(count))
		count_take_turns(count);
	hrtimer_forward_now(timer, ns_to_ktime(count->timer_ns));
	return HRTIMER_RESTART;
}

static void count_plan(struct count_cpu *count, unsigned int cpu)
{
	unsigned int i;

	count->first_shared = 0;
	count->nr_queued = 0;
	for (i = 0; apmu_source_owns_pmu() && i < wanted->nr_events; i++) {
		const struct apmu_counter *counter = &wanted->events[i];

		if (counter->cpus && !apmu_cpu_in(cpu, counter->cpus))
			continue;
		if (counter->event == APMU_EVENT_CYCLES && !count->first_shared)
			count_assign(&count->slots[count->first_shared++], i);
		else
			count->queue[count->nr_queued++] = i;
	}
}

/* Takes counters until the events or the counters run out. */
static void count_start_slots(struct count_cpu *count)
{
	unsigned int i, most = min(count->first_shared + count->nr_queued, APMU_MAX_COUNTERS + 0U);

	for (i = 0; i < most; i++) {
		if (i >= count->first_shared)
			count_assign(&count->slots[i], count->queue[i - count->first_shared]);
		if (apmu_pmu_ops.start(&count->slots[i].sampler))
			break;
	}
	count->nr_slots = i;
}

static void count_start_pacer(struct count_cpu *count)
{
	const struct apmu_counter pace = {
		.event = APMU_EVENT_INSTRUCTIONS, .period = PACE_INSTRUCTIONS,
	};

	count->pacer = (struct apmu_sampler){ .ops = &apmu_pmu_ops, .pace = count_paced };
	apmu_sampler_init(&count->pacer, &pace, APMU_SAMPLER_PACER, 0);
	count->pacer.started = apmu_config.sample_source == APMU_SOURCE_PMU &&
			       !apmu_pmu_ops.start(&count->pacer);
}

static u32 count_timer_ns(const struct count_cpu *count)
{
	if (switch_source == APMU_SOURCE_INFERRED)
		return count->pacer.started ? TURN_NS : PACE_NS;
	return count_is_shared(count) ? TURN_NS : WRAP_NS;
}

int apmu_stat_cpu_start(void)
{
	struct count_cpu *count = this_cpu_read(count_cpus);
	unsigned long flags;

	if (!count)
		return 0;
	if (switch_source == APMU_SOURCE_INFERRED)
		count_start_pacer(count);
	count_plan(count, smp_processor_id());
	count_start_slots(count);
	count->timer_ns = count_timer_ns(count);

	flags = apmu_irqs_save();
	count_gather(count, NULL);
	count->running = true;
	hrtimer_start(&count->timer, ns_to_ktime(count->timer_ns), HRTIMER_MODE_REL_PINNED_HARD);
	apmu_irqs_restore(flags);
	return 0;
}

void apmu_stat_cpu_stop(void)
{
	struct count_cpu *count = this_cpu_read(count_cpus);
	unsigned long flags;

	if (!count || !count->running)
		return;
	hrtimer_cancel(&count->timer);
	flags = apmu_irqs_save();
	count_look(count, false);
	count->running = false;
	apmu_irqs_restore(flags);
	while (count->nr_slots)
		apmu_pmu_ops.stop(&count->slots[--count->nr_slots].sampler);
	if (count->pacer.started)
		apmu_pmu_ops.stop(&count->pacer);
	count->pacer.started = false;
}

static bool count_valid(const struct apmu_count *count)
{
	unsigned int i;

	if (count->nr_events > APMU_MAX_TALLIES || count->reserved)
		return false;
	for (i = 0; i < count->nr_events; i++)
		if (count->events[i].event >= APMU_EVENT_CPU_CLOCK ||
		    count->events[i].flags >= (APMU_COUNT_NO_USER | APMU_COUNT_NO_KERNEL))
			return false;
	return true;
}

static int count_alloc(const struct apmu_count *events)
{
	unsigned int cpu;

	wanted = kmemdup(events, sizeof(*events), GFP_KERNEL);
	if (!wanted)
		return -ENOMEM;
	apmu_for_each_cpu(cpu) {
		struct count_cpu *count = kzalloc(sizeof(*count), GFP_KERNEL);

		if (!count)
			return -ENOMEM;
		hrtimer_setup(&count->timer, count_tick, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		per_cpu(count_cpus, cpu) = count;
	}
	return apmu_stat_task_start();
}

int apmu_stat_setup(const struct apmu_count *count)
{
	unsigned int i;
	int err;

	if (!apmu_session_exists() || apmu_session_is(APMU_SESSION_RUNNING) || wanted ||
	    !(apmu_config.record & APMU_RECORD_TALLY) || !count_valid(count))
		return -EINVAL;
	for (i = 0; i < count->nr_events; i++)
		if (count->events[i].flags && apmu_source_owns_pmu() && !apmu_pmu_can_filter())
			return -EDOM;
	switch_source = apmu_tracepoints_find(count_tracepoints) ? APMU_SOURCE_TRACEPOINT :
			IS_ENABLED(CONFIG_PERF_EVENTS) ? APMU_SOURCE_PERF : APMU_SOURCE_INFERRED;
	err = count_alloc(count);
	if (err)
		apmu_stat_release();
	return err;
}

int apmu_stat_start(void)
{
	if (wanted && switch_source == APMU_SOURCE_PERF)
		return apmu_perf_hook_switches(count_switch_counted);
	return wanted ? apmu_tracepoints_attach(count_tracepoints) : 0;
}

static void count_freeze_here(void *unused)
{
	struct count_cpu *count = __this_cpu_read(count_cpus);

	count_look(count, false);
	if (count)
		count->frozen = true;
}

void apmu_stat_freeze(void)
{
	if (!wanted)
		return;
	on_each_cpu(count_freeze_here, NULL, true);
	apmu_stat_task_sweep();
}

void apmu_stat_stop(void)
{
	apmu_tracepoints_detach(count_tracepoints);
}

void apmu_stat_release(void)
{
	unsigned int cpu;

	apmu_stat_task_release();
	apmu_for_each_cpu(cpu) {
		kfree(per_cpu(count_cpus, cpu));
		per_cpu(count_cpus, cpu) = NULL;
	}
	kfree(wanted);
	wanted = NULL;
}

/* Context: the tally's CPU with IRQs off, or any while that is offline. */
static void count_copy(void *data)
{
	struct apmu_tally *tally = data;
	struct count_cpu *count = per_cpu(count_cpus, tally->cpu);

	count_look(count, false);
	tally->enabled_ns = count->kept.enabled_ns;
	memcpy(tally->events, count->kept.events, sizeof(tally->events));
}

int apmu_stat_read(struct apmu_tally *tally)
{
	if (!wanted || !apmu_cpu_in(tally->cpu, apmu_config.cpus) ||
	    tally->flags & ~APMU_TALLY_SWEEP)
		return -EINVAL;
	if (tally->flags & APMU_TALLY_SWEEP && apmu_session_is(APMU_SESSION_RUNNING))
		apmu_stat_task_sweep();
	*tally = (struct apmu_tally){ .cpu = tally->cpu, .switch_source = switch_source };
	cpus_read_lock();
	if (smp_call_function_single(tally->cpu, count_copy, tally, true))
		count_copy(tally);
	cpus_read_unlock();
	apmu_stat_task_read(tally);
	return 0;
}
