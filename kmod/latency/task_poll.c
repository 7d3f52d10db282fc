// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/state.h"
#include "context/label.h"
#include "context/lock_owner.h"
#include "context/stack.h"
#include "context/task.h"
#include "latency/task_poll.h"

#define MAX_VICTIMS	256
#define STATE_UNKNOWN	U16_MAX

/* A long wait is sampled each time that it has grown by this share. */
#define SAMPLE_SHARE	32

static struct apmu_victim __rcu *victims[MAX_VICTIMS];

/* Those that need looking at; apmu_nr_victims counts the bits. */
static DECLARE_BITMAP(active, MAX_VICTIMS);
atomic_t apmu_nr_victims;

static void victim_set_active(unsigned int index, bool on)
{
	if (on && !test_and_set_bit(index, active))
		atomic_inc(&apmu_nr_victims);
	else if (!on && test_and_clear_bit(index, active))
		atomic_dec(&apmu_nr_victims);
}

/* Context: the device's lock, which guards the table. */
static struct apmu_victim *victim_at(unsigned int index)
{
	return rcu_dereference_protected(victims[index], true);
}

static struct apmu_victim *victim_add(struct task_struct *task,
				      const struct apmu_thread_line *line)
{
	struct apmu_victim *victim;
	unsigned int index = 0;

	while (victim_at(index))
		if (++index == MAX_VICTIMS)
			return NULL;
	victim = kzalloc(sizeof(*victim), GFP_KERNEL);
	if (!victim)
		return NULL;
	victim->task = get_task_struct(task);
	victim->index = index;
	victim->listed = !line;
	victim->state = STATE_UNKNOWN;
	if (line) {
		victim->line = *line;
		victim->long_wait.irq = line->irq;
		victim->adopted = apmu_desc_thread_is_busy(line, task);
		victim->working = victim->adopted;
	}
	rcu_assign_pointer(victims[index], victim);
	victim_set_active(index, victim->listed || victim->adopted);
	return victim;
}

struct apmu_victim *apmu_victim_add_thread(struct task_struct *task,
					   const struct apmu_thread_line *line)
{
	return victim_add(task, line);
}

static void victim_free(struct rcu_head *rcu)
{
	struct apmu_victim *victim = container_of(rcu, struct apmu_victim, rcu);

	put_task_struct(victim->task);
	kfree(victim);
}

void apmu_victim_remove(struct apmu_victim *victim)
{
	if (!victim)
		return;
	victim_set_active(victim->index, false);
	RCU_INIT_POINTER(victims[victim->index], NULL);
	call_rcu(&victim->rcu, victim_free);
}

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
	victim_set_active(victim->index, true);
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
	victim_set_active(victim->index, victim->woken);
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
	victim_set_active(victim->index, true);
}

void apmu_victim_end_work(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	victim_close_response(lane, victim, now_ns, 0);
}

static void victim_write_state(struct apmu_lane *lane, const struct apmu_victim *victim,
			       u64 now_ns)
{
	struct apmu_rec_task_state rec = {
		.task = apmu_task_field(victim->task),
		.switches = victim->switches,
		.window_ns = victim->looked_ns ? apmu_clamp_u32(now_ns - victim->looked_ns) : 0,
		.cpu = smp_processor_id(),
		.sleeps = victim->task->nvcsw,
	};

	apmu_task_name(lane, victim->task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_TASK_STATE, victim->state, &rec.head, sizeof(rec),
			0);
}

/* Says what a sleeping victim waits for: once, and again when its holder changes. */
static void victim_write_wait(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	struct apmu_rec_lock_wait rec = { .task = apmu_task_field(victim->task) };
	bool same_sleep = victim->wait.task && victim->wait_switches == victim->switches;
	struct apmu_owner owner = {};

	if (same_sleep && !victim->wait.lock)
		return;
	if (apmu_owner_find(victim->task, &owner)) {
		rec.holder = APMU_TASK(owner.task->pid, owner.task->normal_prio);
		rec.lock = owner.lock;
		rec.holder_cpu = task_cpu(owner.task);
		rec.holder_state = apmu_task_state(owner.task) |
				   (apmu_task_on_cpu(owner.task) ? APMU_STATE_ON_CPU : 0);
	}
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

/* A listed task's wait for a CPU lasts for as long as looks find it unchanged. */
static void victim_turn_wait(struct apmu_lane *lane, struct apmu_victim *victim, u16 state,
			     u64 now_ns)
{
	u16 flags = 0;

	apmu_long_wait_end(lane, &victim->long_wait, victim->task, now_ns,
			   now_ns - victim->looked_ns);
	if (state != APMU_STATE_RUNNABLE)
		return;
	if (victim->state == STATE_UNKNOWN)
		flags = APMU_LONG_EARLIER;
	else if (victim->sleeps == (u32)victim->task->nvcsw &&
		 victim->switches != (u32)apmu_task_switches(victim->task))
		flags = APMU_LONG_PREEMPTED;
	apmu_long_wait_begin(&victim->long_wait, now_ns, flags);
}

static unsigned int victim_update(struct apmu_lane *lane, struct apmu_victim *victim, u64 now_ns)
{
	struct task_struct *task = victim->task;
	u16 state = task == current ? APMU_STATE_ON_CPU : apmu_task_state(task);
	u32 switches = apmu_task_switches(task);

	if (state == APMU_STATE_RUNNABLE)
		victim_note_blocker(victim);
	if (state == victim->state && switches == victim->switches)
		return 0;
	if (victim->listed)
		victim_turn_wait(lane, victim, state, now_ns);
	victim->state = state;
	victim->switches = switches;
	victim->sleeps = task->nvcsw;
	victim->changed_ns = now_ns;
	victim->throttled = false;
	/* With tracepoints there is nothing to add. */
	if (!(apmu_config.record & APMU_RECORD_WAKE) && (victim->listed || victim->working))
		victim_write_state(lane, victim, now_ns);
	if (victim->listed && state == APMU_STATE_RUNNABLE &&
	    apmu_config.switch_source == APMU_SOURCE_INFERRED)
		return APMU_SAW_WAKE;
	return 0;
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

/* A listed task that runs for long may overrun its period, and its own work is then the cause. */
static unsigned int victim_look_running(struct apmu_victim *victim, u64 now_ns)
{
	u64 ran_ns = now_ns - victim->changed_ns;

	if (victim->state != APMU_STATE_ON_CPU || !apmu_config.long_wait_ns ||
	    ran_ns < 2 * apmu_config.long_wait_ns)
		return 0;
	return victim_sample_due(victim, now_ns, ran_ns / 2);
}

static unsigned int victim_look_closely(struct apmu_lane *lane, struct apmu_victim *victim,
					u64 now_ns)
{
	struct apmu_long_wait *wait = &victim->long_wait;
	bool told;

	if (victim->listed && !wait->since_ns)
		return victim_look_running(victim, now_ns);
	if (!victim->listed && !victim_responds(lane, victim, now_ns))
		return 0;
	told = apmu_long_wait_tell(lane, wait, victim->task, now_ns);
	if (victim->listed && !victim->throttled)
		victim->throttled = apmu_label_throttled(lane, victim->task);
	if (victim->working && victim->state & APMU_STATE_MASK) {
		/* The last word on this sleep may have been lost. */
		if (told)
			victim->wait.task = 0;
		victim_write_wait(lane, victim, now_ns);
	}
	return APMU_SAW_WAITING |
	       victim_sample_due(victim, now_ns, told ? 0 : wait->told_ns / SAMPLE_SHARE);
}

unsigned int apmu_task_poll(struct apmu_lane *lane, u64 now_ns, enum apmu_look how)
{
	unsigned int index, saw = 0;

	for_each_set_bit(index, active, MAX_VICTIMS) {
		struct apmu_victim *victim = rcu_dereference_sched(victims[index]);

		if (!victim || task_cpu(victim->task) != smp_processor_id())
			continue;
		saw |= victim_update(lane, victim, now_ns);
		if (how == APMU_LOOK_CLOSELY)
			saw |= victim_look_closely(lane, victim, now_ns);
		victim->looked_ns = now_ns;
	}
	return saw;
}

static struct task_struct *task_poll_get_task(u32 tid)
{
	struct pid *pid = find_get_pid(tid);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

	put_pid(pid);
	return task;
}

static bool task_poll_repeats(const struct apmu_watch *watch, unsigned int index)
{
	unsigned int i;

	for (i = 0; i < index; i++)
		if (watch->tids[i] == watch->tids[index])
			return true;
	return false;
}

/* Tasks that stay on the list keep their state. One that has exited is passed over. */
int apmu_task_poll_set(const struct apmu_watch *watch)
{
	struct task_struct *tasks[APMU_MAX_WATCHED];
	bool present[APMU_MAX_WATCHED] = {};
	unsigned int i, index;
	int err = 0;

	if (watch->nr_tids > APMU_MAX_WATCHED || watch->reserved || !apmu_session_exists())
		return -EINVAL;
	for (i = 0; i < watch->nr_tids; i++)
		tasks[i] = task_poll_repeats(watch, i) ? NULL : task_poll_get_task(watch->tids[i]);
	for (index = 0; index < MAX_VICTIMS; index++) {
		struct apmu_victim *victim = victim_at(index);

		if (!victim || !victim->listed)
			continue;
		for (i = 0; i < watch->nr_tids && tasks[i] != victim->task; i++)
			;
		if (i < watch->nr_tids)
			present[i] = true;
		else
			apmu_victim_remove(victim);
	}
	for (i = 0; i < watch->nr_tids; i++) {
		if (!tasks[i])
			continue;
		if (!present[i] && !victim_add(tasks[i], NULL))
			err = -ENOMEM;
		put_task_struct(tasks[i]);
	}
	return err;
}

void apmu_task_poll_release(void)
{
	unsigned int index;

	for (index = 0; index < MAX_VICTIMS; index++) {
		apmu_victim_remove(victim_at(index));
		victim_set_active(index, false);
	}
	rcu_barrier();
}
