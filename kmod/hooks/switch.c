// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/smp.h>

#ifdef CONFIG_ARM
#include <asm/thread_notify.h>
#endif

#include "base/config.h"
#include "base/tracepoint.h"
#include "context/running.h"
#include "context/sleep.h"
#include "context/stack.h"
#include "hooks/switch.h"
#include "hooks/switch_perf.h"
#include "latency/routine.h"
#include "victims/task_poll.h"

static __always_inline u32 switch_stacks(struct apmu_lane *lane, u64 now_ns)
{
	return lane->switch_stacks ? apmu_stack_capture(lane, NULL, now_ns) : 0;
}

noinline void apmu_switch_write(struct apmu_lane *lane, bool preempt, struct task_struct *prev,
				struct task_struct *next)
{
	u64 now_ns;

	if (!lane->live)
		return;
	now_ns = apmu_now();
	apmu_task_name(lane, prev, now_ns);
	apmu_task_name(lane, next, now_ns);
	apmu_running_switch(lane, now_ns, preempt ? APMU_SWITCH_PREEMPTED : task_state_index(prev),
			    apmu_task_field(prev), apmu_task_field(next),
			    switch_stacks(lane, now_ns));
}

static_assert(TASK_INTERRUPTIBLE == APMU_STATE_SLEEPING);
static_assert(TASK_UNINTERRUPTIBLE == APMU_STATE_BLOCKED);

/*
 * Most switches are between two tasks that the lane has named. All is worked out
 * before the clock is called, so that few registers need saving.
 *
 * Context: the scheduler, IRQs off, runqueue lock held.
 */
static void switch_traced(APMU_PARAMETERS(sched_switch))
{
	struct apmu_lane *lane = apmu_lane_here();
	unsigned int arg = APMU_SWITCH_PREEMPTED;
	struct apmu_rec_switch *rec;
	u32 prev_field, next_field;
	u64 now_ns;

	if (!preempt) {
		arg = apmu_task_raw_state(prev);
		if (unlikely(arg > TASK_UNINTERRUPTIBLE))
			arg = task_state_index(prev);
	}
	if (unlikely(!lane->live || lane->switch_stacks ||
		     !apmu_task_is_named(apmu_task_entry(lane, prev), prev) ||
		     !apmu_task_is_named(apmu_task_entry(lane, next), next))) {
		apmu_switch_write(lane, preempt, prev, next);
		return;
	}
	prev_field = apmu_task_field(prev);
	next_field = apmu_task_field(next);
	now_ns = apmu_clock_now(&lane->clock);
	if (unlikely(!apmu_ring_ready(&lane->ring, now_ns, sizeof(*rec)))) {
		apmu_running_switch(lane, now_ns, arg, prev_field, next_field, 0);
		return;
	}
	rec = apmu_ring_next(&lane->ring, now_ns, apmu_rec_tag(APMU_REC_SWITCH, sizeof(*rec), arg));
	rec->prev = prev_field;
	rec->next = next_field;
	apmu_ring_publish(&lane->ring, rec + 1);
}

void apmu_switch_waking(void *data, struct task_struct *task)
{
	struct apmu_rec_wake rec = { .task = apmu_task_field(task), .waker = apmu_task_field(current) };
	unsigned long flags;
	/* A task that wakes itself gets here with IRQs on. */
	struct apmu_lane *lane = apmu_lane_enter(&flags);
	u64 now_ns;

	if (!lane)
		return;
	now_ns = apmu_now();
	apmu_task_name(lane, task, now_ns);
	apmu_task_name(lane, current, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_WAKE, task_cpu(task), &rec.head, sizeof(rec), 0);
	apmu_irqs_restore(flags);
}

static struct apmu_tracepoint switch_tracepoints[] = {
	APMU_HOOK(sched_switch, switch_traced, APMU_RECORD_SWITCH),
	APMU_HOOK(sched_waking, apmu_switch_waking, APMU_RECORD_WAKE),
	{}
};

/* Whoever has woken since the last look was woken while this task had the CPU. */
static noinline void switch_look(struct apmu_lane *lane, struct pt_regs *regs)
{
	u64 now_ns = apmu_now();

	apmu_task_poll_meet(lane, current, now_ns);
	if (apmu_task_poll_any())
		apmu_task_poll(lane, now_ns, APMU_LOOK_FOR_RISEN);
	apmu_sleep_leaving(lane, regs);
}

/* A routine job needs no look as it gets the CPU from a task that goes on wanting that. */
static bool switch_begins_job(struct apmu_lane *lane)
{
	struct apmu_draft *draft = &lane->ring.draft;

	if (!apmu_draft_has_job(draft))
		return false;
	apmu_job_run(draft, current, 0, apmu_routine_now(lane));
	if (apmu_task_queued(current) && apmu_task_poll_others_rest(lane, draft->ran_ns, draft->task, NULL))
		return true;
	apmu_draft_close(&lane->ring, draft->ran_ns);
	return false;
}

/* With its summary written, it is as if the task that made way for it were leaving only now. */
static bool switch_ends_job(struct apmu_lane *lane)
{
	u64 now_ns = apmu_routine_now(lane);

	if (!lane->leaving.open || !lane->live || !apmu_job_end(lane, now_ns))
		return false;
	lane->leaving.time_ns = now_ns;
	return true;
}

/*
 * perf counts a switch while the old task is still current, and does not say
 * who follows. The record waits in the lane for the next hook on this CPU,
 * which can only run under that task.
 *
 * Context: the scheduler, IRQs off, runqueue lock held.
 */
static void switch_counted(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	struct apmu_lane *lane = apmu_lane_here();
	u16 state = apmu_task_state(current);
	u64 now_ns;

	if (unlikely(apmu_draft_has_job(&lane->ring.draft)) && switch_ends_job(lane))
		return;
	if (lane->leaving.open)
		apmu_running_noticed(lane, 0);
	if (!lane->live)
		return;
	if (unlikely(apmu_looks_follow()) && !switch_begins_job(lane))
		switch_look(lane, NULL);
	now_ns = apmu_now();
	apmu_task_name(lane, current, now_ns);
	lane->leaving.arg = state ?: current->pid ? APMU_SWITCH_PREEMPTED : 0;
	lane->leaving.prev = apmu_task_field(current);
	lane->leaving.attached = switch_stacks(lane, now_ns);
	lane->leaving.time_ns = now_ns;
	lane->seen_task = NULL;
	WRITE_ONCE(lane->leaving.open, true);
}

#ifdef CONFIG_ARM

/* Context: __switch_to(), which has saved the old task's registers; it is still current. */
static int switch_notified(struct notifier_block *block, unsigned long action, void *thread)
{
	struct apmu_lane *lane = raw_cpu_ptr(&apmu_irq_lane);
	struct task_struct *next = apmu_thread_task(thread);
	struct pt_regs regs;
	u32 attached = 0;
	u64 now_ns;
	u16 state;

	if (action != THREAD_NOTIFY_SWITCH || !lane->live)
		return NOTIFY_DONE;
	if (unlikely(apmu_looks_follow())) {
		apmu_stack_saved_regs(current, &regs);
		switch_look(lane, &regs);
	}
	now_ns = apmu_now();
	state = apmu_task_state(current);
	apmu_task_name(lane, current, now_ns);
	apmu_task_name(lane, next, now_ns);
	if (apmu_config.record & APMU_RECORD_SWITCH_STACK) {
		apmu_stack_saved_regs(current, &regs);
		attached = apmu_stack_capture(lane, &regs, now_ns);
	}
	apmu_running_switch(lane, now_ns, state ?: current->pid ? APMU_SWITCH_PREEMPTED : 0,
			    apmu_task_field(current), apmu_task_field(next), attached);
	return NOTIFY_OK;
}

static struct notifier_block switch_notifier = {
	.notifier_call = switch_notified,
};

static void switch_listen(bool on)
{
	if (apmu_config.switch_source != APMU_SOURCE_NOTIFIER)
		return;
	if (on)
		thread_register_notifier(&switch_notifier);
	else
		thread_unregister_notifier(&switch_notifier);
}

#else

static void switch_listen(bool on) {}

#endif

static void switch_flush_here(void *unused)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);

	if (lane->leaving.open)
		apmu_running_noticed(lane, 0);
}

void __cold apmu_switch_flush(void)
{
	unsigned int cpu;

	if (apmu_config.switch_source != APMU_SOURCE_PERF)
		return;
	apmu_for_each_cpu(cpu)
		if (READ_ONCE(per_cpu(apmu_irq_lane, cpu).leaving.open))
			smp_call_function_single(cpu, switch_flush_here, NULL, true);
}

void __cold apmu_switch_choose(struct apmu_config *config)
{
	if (!apmu_tracepoints_find(switch_tracepoints)) {
		config->record &= ~APMU_RECORD_WAKE;
		config->switch_source = IS_ENABLED(CONFIG_PERF_EVENTS) ?
					    APMU_SOURCE_PERF : APMU_SOURCE_INFERRED;
		if (IS_ENABLED(CONFIG_ARM))
			config->switch_source = APMU_SOURCE_NOTIFIER;
	} else {
		config->switch_source = APMU_SOURCE_TRACEPOINT;
	}
	if (!(config->record & APMU_RECORD_SWITCH))
		config->switch_source = APMU_SOURCE_NONE;
	config->record &= ~APMU_RECORD_LOOKS;
	if (config->record & APMU_RECORD_WAITS && config->switch_source != APMU_SOURCE_TRACEPOINT &&
	    config->switch_source != APMU_SOURCE_NONE)
		config->record |= APMU_RECORD_LOOKS;
	if (config->switch_source == APMU_SOURCE_INFERRED)
		config->record &= ~APMU_RECORD_SWITCH_STACK;
	else
		config->record &= ~APMU_RECORD_SIGHTINGS;
}

bool apmu_switch_is_guessed(void)
{
	return apmu_config.switch_source == APMU_SOURCE_PERF ||
	       apmu_config.switch_source == APMU_SOURCE_INFERRED;
}

int __cold apmu_switch_start(void)
{
	unsigned int cpu;

	apmu_for_each_cpu(cpu) {
		struct apmu_lane *lane = per_cpu_ptr(&apmu_irq_lane, cpu);

		lane->guessing = apmu_switch_is_guessed();
		lane->switch_stacks = apmu_config.record & APMU_RECORD_SWITCH_STACK;
	}
	if (apmu_config.switch_source == APMU_SOURCE_PERF)
		return apmu_perf_hook_switches(switch_counted);
	switch_listen(true);
	return apmu_config.record & APMU_RECORD_WAITS ? 0 : apmu_tracepoints_attach(switch_tracepoints);
}

void __cold apmu_switch_stop(void)
{
	switch_listen(false);
	apmu_tracepoints_detach(switch_tracepoints);
}

void __cold apmu_switch_cpu_stop(void)
{
	unsigned long flags = apmu_irqs_save();

	switch_flush_here(NULL);
	apmu_irqs_restore(flags);
}
