// SPDX-License-Identifier: GPL-2.0
/* One look at one victim, and the course of an IRQ thread's response. */
#include "base/config.h"
#include "context/label.h"
#include "context/running.h"
#include "context/stack.h"
#include "context/task.h"
#include "victims/task_poll.h"

/* A long wait is sampled each time that it has grown by this share. */
#define SAMPLE_SHARE	32

/* The scheduler may have read its clock a little before the look before. */
#define CLOCK_SLACK_NS	(20 * NSEC_PER_USEC)

static void victim_note_blocker(struct apmu_victim *victim)
{
	victim->blocker = current->pid;
	victim->blocker_switches = apmu_task_switches(current);
}

void apmu_victim_woken(struct apmu_victim *victim, u64 now_ns)
{
	if (!victim->woken)
		victim->woken_ns = now_ns;
	/* Pairs with the acquire in victim_open_response(). */
	smp_store_release(&victim->woken, true);
	victim_note_blocker(victim);
	apmu_victim_set_active(victim, true);
}

/* An interrupt that came while the thread worked has waited for that work, not for a CPU. */
static void victim_open_response(struct apmu_victim *victim, u64 now_ns)
{
	/* Pairs with the release in apmu_victim_woken(). */
	bool woken = smp_load_acquire(&victim->woken) && !victim->adopted;

	if (!victim->long_wait.since_ns)
		apmu_long_wait_begin(&victim->long_wait,
				     woken ? max(victim->woken_ns, victim->done_ns) : now_ns,
				     APMU_LONG_THREAD | (victim->adopted ? APMU_LONG_EARLIER : 0));
	if (victim->working)
		victim->long_wait.flags |= APMU_LONG_WORKING;
}

static void victim_close_response(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns,
				  u64 window_ns)
{
	apmu_long_wait_end(lane, &victim->long_wait, victim->task, now_ns, window_ns);
	victim->done_ns = now_ns;
	victim->adopted = false;
	victim->working = false;
	apmu_victim_set_active(victim, victim->woken);
}

void apmu_victim_begin_work(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	if (victim->adopted)
		victim_close_response(lane, victim, now_ns, now_ns - victim->looked_ns);
	victim->working = true;
	victim_open_response(victim, now_ns);
	victim->woken = false;
	victim->state = APMU_STATE_RUNNABLE | APMU_STATE_ON_CPU;
	victim->switches = apmu_task_switches(victim->task);
	victim->looked_ns = now_ns;
	apmu_victim_set_active(victim, true);
}

void apmu_victim_end_work(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	victim_close_response(lane, victim, now_ns, 0);
}

/* The scheduler's clock may leave out interrupts and stolen time, and so fall behind for good. */
static u32 victim_left_ns(const struct apmu_victim *victim, u32 window_ns, u64 now_ns)
{
	u64 look_ns = local_clock() - (apmu_now() - now_ns);
	s64 ago_ns = look_ns - READ_ONCE(victim->task->se.exec_start);

	if (ago_ns <= (s64)window_ns + CLOCK_SLACK_NS)
		return clamp_t(s64, ago_ns, 0, window_ns);
	return window_ns - min(window_ns / 2, apmu_config.probe_ns / 2);
}

static void victim_write_state(struct apmu_lane *lane, struct apmu_victim *victim, u16 flags,
			       u64 now_ns)
{
	u64 runtime_ns = READ_ONCE(victim->task->se.sum_exec_runtime);
	struct apmu_rec_task_state rec = {
		.task = apmu_task_field(victim->task),
		.switches = victim->switches,
		.window_ns = victim->looked_ns ? apmu_clamp_u32(now_ns - victim->looked_ns) : 0,
		.cpu = smp_processor_id(),
		.sleeps = victim->task->nvcsw,
		.ran_ns = apmu_clamp_u32(runtime_ns - victim->runtime_ns),
		.made_way_ns = victim->made_way_ns,
	};

	if (rec.ran_ns || victim->state != APMU_STATE_RUNNABLE)
		rec.left_ns = victim_left_ns(victim, rec.window_ns, now_ns);
	victim->runtime_ns = runtime_ns;
	if (victim->role == APMU_VICTIM_WORKER)
		flags |= APMU_STATE_WORKER;
	apmu_task_name(lane, victim->task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_TASK_STATE, victim->state | flags, &rec.head,
			rec.made_way_ns ? sizeof(rec) : offsetof(typeof(rec), made_way_ns), 0);
}

void apmu_victim_write_dropped(struct apmu_lane *lane, struct apmu_victim *victim)
{
	u64 now_ns = apmu_now();

	if (victim->state == APMU_VICTIM_UNSEEN || !pid_alive(victim->task))
		return;
	apmu_running_notice(lane, now_ns);
	victim_write_state(lane, victim, APMU_STATE_DROPPED, now_ns);
}

static struct apmu_rec_lock_wait victim_lock_wait(const struct apmu_victim *victim,
						  const struct apmu_owner *owner)
{
	struct apmu_rec_lock_wait rec = { .task = apmu_task_field(victim->task) };

	if (owner->task) {
		rec.holder = APMU_TASK(owner->task->pid, owner->task->normal_prio);
		rec.lock = owner->lock;
		rec.holder_cpu = task_cpu(owner->task);
		rec.holder_state = apmu_task_state(owner->task) |
				   (apmu_task_on_cpu(owner->task) ? APMU_STATE_ON_CPU : 0);
	}
	return rec;
}

/* Says what a sleeping IRQ thread waits for: once, and again when its holder changes. */
static void victim_write_wait(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	bool same_sleep = victim->wait.task && victim->wait_switches == victim->switches;
	struct apmu_rec_lock_wait rec;
	struct apmu_owner owner = {};

	if (same_sleep && !victim->wait.lock)
		return;
	apmu_owner_find(victim->task, &owner);
	rec = victim_lock_wait(victim, &owner);
	if (same_sleep && (!owner.task || !memcmp(&rec, &victim->wait, sizeof(rec))))
		return;
	victim->wait = rec;
	victim->wait_switches = victim->switches;
	apmu_task_name(lane, victim->task, now_ns);
	if (owner.task)
		apmu_task_name(lane, owner.task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_LOCK_WAIT, owner.kind, &rec.head, sizeof(rec),
			apmu_stack_capture_stopped(lane, victim->task));
}

/* With a hook on switches, each task tells of its own sleep. */
static bool victim_finds_sleeps(void)
{
	return IS_ENABLED(CONFIG_ARM64) && !IS_ENABLED(CONFIG_PERF_EVENTS) && apmu_looks_follow() &&
	       apmu_config.switch_source == APMU_SOURCE_INFERRED;
}

static bool state_has_place(u16 state)
{
	return state == APMU_STATE_SLEEPING || state == APMU_STATE_BLOCKED;
}

/* For as long as a task sleeps on a lock, the holder is watched with it. */
static void victim_follow_holder(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	struct apmu_owner owner = apmu_sleep_holder(victim->task, &victim->sleep);
	struct apmu_rec_lock_wait rec = victim_lock_wait(victim, &owner);
	struct apmu_sleep sleep;

	if (!owner.task || (!memcmp(&rec, &victim->wait, sizeof(rec)) &&
			    victim->wait_switches == (u32)owner.task->nvcsw))
		return;
	victim->wait = rec;
	victim->wait_switches = owner.task->nvcsw;
	apmu_task_name(lane, owner.task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_LOCK_WAIT, owner.kind, &rec.head, sizeof(rec), 0);
	if (state_has_place(rec.holder_state))
		apmu_sleep_found(lane, owner.task, &sleep, now_ns);
}

/* A listed task's wait for a CPU lasts for as long as looks find it unchanged. */
static void victim_turn_wait(struct apmu_lane *lane, struct apmu_victim *victim, u16 state,
			     u64 now_ns)
{
	u16 flags = 0;

	apmu_long_wait_end(lane, &victim->long_wait, victim->task, now_ns,
			   now_ns - victim->looked_ns);
	if (state != APMU_STATE_RUNNABLE)
		return;
	if (victim->state == APMU_VICTIM_UNSEEN)
		flags = APMU_LONG_EARLIER;
	else if (victim->sleeps == (u32)victim->task->nvcsw &&
		 victim->switches != (u32)apmu_task_switches(victim->task))
		flags = APMU_LONG_PREEMPTED;
	apmu_long_wait_begin(&victim->long_wait, now_ns, flags);
}

static unsigned int victim_change(struct apmu_lane *lane, struct apmu_victim *victim, u16 state,
				  u16 flags, u64 now_ns)
{
	struct task_struct *task = victim->task;
	bool thread = victim->role == APMU_VICTIM_THREAD;

	if (victim->role == APMU_VICTIM_LISTED)
		victim_turn_wait(lane, victim, state, now_ns);
	victim->state = state;
	WRITE_ONCE(victim->changed_ns, now_ns);
	victim->switches = apmu_task_switches(task);
	victim->sleeps = task->nvcsw;
	victim->throttled = false;
	victim->sleep.wait.holder = 0;
	/* With tracepoints there is nothing to add. */
	if (apmu_config.record & APMU_RECORD_WAKE || (thread && !victim->working))
		return 0;
	victim_write_state(lane, victim, flags, now_ns);
	if (!thread && victim_finds_sleeps() && state_has_place(state)) {
		apmu_sleep_found(lane, task, &victim->sleep, now_ns);
		victim->wait.task = 0;
	}
	/* A probe that counts cycles does not come to look closely while the CPU idles. */
	if (thread && apmu_config.probe_ns && apmu_config.probe_source != APMU_SOURCE_TIMER &&
	    state_has_place(state))
		victim_write_wait(lane, victim, now_ns);
	return !thread && state == APMU_STATE_RUNNABLE &&
	       apmu_config.switch_source == APMU_SOURCE_INFERRED ? APMU_SAW_WAKE : 0;
}

/* Whether the IRQ's thread is still on its way from a wake-up to the end of its work. */
static bool victim_responds(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	if (victim->adopted && !apmu_desc_thread_is_busy(&victim->line, victim->task))
		victim_close_response(lane, victim, now_ns, now_ns - victim->looked_ns);
	/* On another CPU, the thread may have done its work before the wake was noted. */
	if (!victim->working && (!victim->woken || victim->state & APMU_STATE_MASK)) {
		victim->woken = false;
		victim_close_response(lane, victim, now_ns, now_ns - victim->looked_ns);
		return false;
	}
	victim_open_response(victim, now_ns);
	return true;
}

static unsigned int victim_sample_due(struct apmu_victim *victim, u64 now_ns, u64 interval_ns)
{
	if (now_ns - victim->sampled_ns < interval_ns)
		return 0;
	victim->sampled_ns = now_ns;
	return APMU_SAW_NEWS;
}

static unsigned int victim_look_closely(struct apmu_lane *lane, struct apmu_victim *victim,
					u64 now_ns)
{
	struct apmu_long_wait *wait = &victim->long_wait;
	bool told;

	if (victim->role != APMU_VICTIM_THREAD && !wait->since_ns)
		return 0;
	if (victim->role == APMU_VICTIM_THREAD && !victim_responds(lane, victim, now_ns))
		return 0;
	told = apmu_long_wait_tell(lane, wait, victim->task, now_ns);
	if (victim->role == APMU_VICTIM_LISTED && !victim->throttled)
		victim->throttled = apmu_label_throttled(lane, victim->task);
	if (victim->role == APMU_VICTIM_THREAD && victim->state & APMU_STATE_MASK && victim->working) {
		/* The last word on this sleep may have been lost. */
		if (told)
			victim->wait.task = 0;
		victim_write_wait(lane, victim, now_ns);
	}
	return APMU_SAW_WAITING |
	       victim_sample_due(victim, now_ns, told ? 0 : wait->told_ns / SAMPLE_SHARE);
}

/* A kworker may sleep in the midst of an item. ksoftirqd is followed only for a device's softirq. */
static bool worker_is_busy(const struct apmu_victim *victim, u16 state)
{
	if (victim->task->flags & PF_WQ_WORKER)
		return (state & APMU_STATE_MASK) <= APMU_STATE_BLOCKED;
	return !(state & APMU_STATE_MASK) &&
	       (victim->working || local_softirq_pending() & ~APMU_TICK_SOFTIRQS);
}

/* What it has done since the last look was for no device. */
static void victim_pass_over(struct apmu_victim *victim, u16 state)
{
	victim->state = state;
	victim->switches = apmu_task_switches(victim->task);
	victim->sleeps = victim->task->nvcsw;
	victim->runtime_ns = victim->task->se.sum_exec_runtime;
}

unsigned int apmu_victim_look(struct apmu_lane *lane, struct apmu_victim *victim, unsigned int how,
			      u16 flags, u64 now_ns)
{
	struct task_struct *task = victim->task;
	u16 state = task == current ? APMU_STATE_ON_CPU : apmu_task_state(task);
	bool changed = state != victim->state || victim->switches != (u32)apmu_task_switches(task);
	unsigned int saw = 0;

	if (state == APMU_STATE_RUNNABLE)
		victim_note_blocker(victim);
	if (apmu_looks_follow() && victim->role == APMU_VICTIM_WORKER && (changed || !victim->working)) {
		bool was_busy = victim->working;

		victim->working = worker_is_busy(victim, state);
		apmu_victim_set_active(victim, victim->working);
		changed = was_busy || victim->working;
		if (!changed)
			victim_pass_over(victim, state);
	}
	if (changed)
		saw = victim_change(lane, victim, state, flags, now_ns);
	if (victim_finds_sleeps() && victim->sleep.wait.holder)
		victim_follow_holder(lane, victim, now_ns);
	if (how & APMU_LOOK_CLOSELY)
		saw |= victim_look_closely(lane, victim, now_ns);
	victim->rests = apmu_victim_left_asleep(victim) && !victim->sleep.wait.holder;
	victim->looked_ns = now_ns;
	return saw;
}
