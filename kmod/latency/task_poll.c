// SPDX-License-Identifier: GPL-2.0
/* The table of victims, and a look at all those on one CPU. */
#include <linux/bitmap.h>
#include <linux/kernel_stat.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/state.h"
#include "context/task.h"
#include "latency/task_poll.h"

#define MAX_VICTIMS	256

struct poll_cpu {
	unsigned int softirqs;	/* as of the last look */
	bool in_softirq;
	bool handed_on;		/* a device has left a softirq, which may wake a worker */

	/* The task that was last found running, since when, and when to sample that next. */
	pid_t runner;
	unsigned long runner_sleeps;
	u64 runner_ns, runner_due_ns;
	bool runner_in_softirq;
};

static DEFINE_PER_CPU(struct poll_cpu, poll_cpus);
static struct apmu_victim __rcu *victims[MAX_VICTIMS];
static unsigned int nr_slots;	/* of those, that have been in use */

/* Those that need every look; and the workers. apmu_nr_victims counts the bits of both. */
static DECLARE_BITMAP(active, MAX_VICTIMS);
static DECLARE_BITMAP(workers, MAX_VICTIMS);
atomic_t apmu_nr_victims;

static void poll_set_bit(unsigned long *bitmap, unsigned int index, bool on)
{
	if (on && !test_and_set_bit(index, bitmap))
		atomic_inc(&apmu_nr_victims);
	else if (!on && test_and_clear_bit(index, bitmap))
		atomic_dec(&apmu_nr_victims);
}

void apmu_victim_set_active(const struct apmu_victim *victim, bool on)
{
	if (test_bit(victim->index, active) != on)
		poll_set_bit(active, victim->index, on);
}

/* Context: the device's lock, which guards the table. */
static struct apmu_victim *victim_at(unsigned int index)
{
	return rcu_dereference_protected(victims[index], true);
}

static struct apmu_victim *victim_add(struct task_struct *task, enum apmu_victim_role role,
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
	victim->role = role;
	victim->state = APMU_VICTIM_UNSEEN;
	victim->runtime_ns = task->se.sum_exec_runtime;
	if (line) {
		victim->line = *line;
		victim->long_wait.irq = line->irq;
		victim->adopted = apmu_desc_thread_is_busy(line, task);
		victim->working = victim->adopted;
	}
	WRITE_ONCE(nr_slots, max(nr_slots, index + 1));
	rcu_assign_pointer(victims[index], victim);
	apmu_victim_set_active(victim, role == APMU_VICTIM_LISTED || victim->adopted);
	poll_set_bit(workers, index, role == APMU_VICTIM_WORKER);
	return victim;
}

struct apmu_victim *apmu_victim_add_thread(struct task_struct *task,
					   const struct apmu_thread_line *line)
{
	return victim_add(task, APMU_VICTIM_THREAD, line);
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
	apmu_victim_set_active(victim, false);
	poll_set_bit(workers, victim->index, false);
	RCU_INIT_POINTER(victims[victim->index], NULL);
	call_rcu(&victim->rcu, victim_free);
}

/* What the records of this look say of its window. The scheduler's and RCU's softirqs wake no program. */
static u16 poll_window_flags(struct poll_cpu *cpu, unsigned int how)
{
	const unsigned int *counts = kstat_this_cpu->softirqs;
	unsigned int softirqs = counts[HI_SOFTIRQ] + counts[TIMER_SOFTIRQ] + counts[NET_TX_SOFTIRQ] +
				counts[NET_RX_SOFTIRQ] + counts[BLOCK_SOFTIRQ] + counts[IRQ_POLL_SOFTIRQ] +
				counts[TASKLET_SOFTIRQ] + counts[HRTIMER_SOFTIRQ];
	u16 flags = how & APMU_LOOK_BEFORE_HANDLER ? APMU_STATE_EARLIER : 0;

	if (softirqs != cpu->softirqs || cpu->in_softirq)
		flags |= APMU_STATE_SOFTIRQ;
	cpu->softirqs = softirqs;
	cpu->in_softirq = in_serving_softirq();
	return flags;
}

struct poll_round {
	struct apmu_lane *lane;
	u64 now_ns;
	unsigned int how, saw;
	u16 flags;
	struct apmu_risen *risen;
};

static __always_inline bool poll_left_asleep(const struct apmu_victim *victim)
{
	return victim->state & APMU_STATE_MASK && victim->state != APMU_VICTIM_UNSEEN &&
	       victim->role != APMU_VICTIM_THREAD;
}

static __always_inline bool poll_has_risen(const struct apmu_victim *victim)
{
	return apmu_task_queued(victim->task) || victim->sleeps != (u32)victim->task->nvcsw;
}

/* Most are asleep as they were, which must cost little. */
static __always_inline bool poll_is_at_rest(const struct apmu_victim *victim)
{
	return poll_left_asleep(victim) && !poll_has_risen(victim) && !victim->sleep.wait.holder;
}

static __always_inline void poll_one(struct poll_round *round, struct apmu_victim *victim)
{
	struct apmu_risen *risen = round->risen;

	if (likely(poll_is_at_rest(victim)))
		victim->looked_ns = round->now_ns;
	else if (poll_left_asleep(victim) && poll_has_risen(victim) &&
		 risen->count < ARRAY_SIZE(risen->victims))
		risen->victims[risen->count++] = victim;
	else if (!(round->how & APMU_LOOK_FOR_RISEN))
		round->saw |= apmu_victim_look(round->lane, victim, round->how, round->flags, round->now_ns);
}

/* The victim of the lowest bit that is @due in a @word of the table, if it is on this CPU. */
static __always_inline struct apmu_victim *poll_victim_here(unsigned int word, unsigned long due)
{
	struct apmu_victim *victim = rcu_dereference_sched(victims[word * BITS_PER_LONG + __ffs(due)]);

	return victim && task_cpu(victim->task) == smp_processor_id() ? victim : NULL;
}

unsigned int apmu_task_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how)
{
	struct apmu_risen risen;
	struct poll_round round = { lane, now_ns, how, 0, 0, &risen };
	struct poll_cpu *cpu = this_cpu_ptr(&poll_cpus);
	unsigned int word, words = BITS_TO_LONGS(READ_ONCE(nr_slots));
	struct apmu_victim *victim;
	unsigned long wide = 0, due;

	risen.count = 0;
	if (apmu_looks_follow()) {
		round.flags = poll_window_flags(cpu, how);
		wide = how & APMU_LOOK_WIDELY || cpu->handed_on ? ~0UL : 0;
		cpu->handed_on = (how & APMU_LOOK_WIDELY && local_softirq_pending()) ||
				 (cpu->handed_on && cpu->in_softirq);
	}
	for (word = 0; word < words; word++) {
		for (due = READ_ONCE(active[word]) | (READ_ONCE(workers[word]) & wide); due; due &= due - 1) {
			victim = poll_victim_here(word, due);
			if (victim)
				poll_one(&round, victim);
		}
	}
	if (risen.count)
		round.saw |= apmu_risen_look(lane, &risen, how, round.flags, now_ns);
	return round.saw;
}

bool apmu_task_poll_at_rest(u64 now_ns)
{
	unsigned int word, words = BITS_TO_LONGS(READ_ONCE(nr_slots));
	struct poll_cpu *cpu = this_cpu_ptr(&poll_cpus);
	struct apmu_victim *victim;
	unsigned long due;

	if (cpu->handed_on)
		return false;
	for (word = 0; word < words; word++) {
		for (due = READ_ONCE(active[word]); due; due &= due - 1) {
			victim = poll_victim_here(word, due);
			if (!victim)
				continue;
			if (!poll_is_at_rest(victim))
				return false;
			victim->looked_ns = now_ns;
		}
	}
	poll_window_flags(cpu, APMU_LOOK_BRIEFLY);
	return true;
}

bool apmu_task_runs_long(u64 now_ns)
{
	struct poll_cpu *cpu = this_cpu_ptr(&poll_cpus);

	if (!apmu_config.long_wait_ns)
		return false;
	if (cpu->runner != current->pid || cpu->runner_sleeps != current->nvcsw) {
		cpu->runner = current->pid;
		cpu->runner_sleeps = current->nvcsw;
		cpu->runner_ns = now_ns;
		cpu->runner_due_ns = now_ns + apmu_config.long_wait_ns;
		cpu->runner_in_softirq = false;
	}
	/* Else one sample in a brief softirq would stand for much of a long run. */
	if (cpu->runner_in_softirq == !in_serving_softirq() && current->pid && apmu_looks_follow()) {
		cpu->runner_in_softirq = !cpu->runner_in_softirq;
		return true;
	}
	if (now_ns <= cpu->runner_due_ns || !current->pid || apmu_current_is_reader())
		return false;
	cpu->runner_due_ns = now_ns + (now_ns - cpu->runner_ns);
	return true;
}

static struct apmu_victim *poll_find(const struct task_struct *task)
{
	unsigned int index;

	for (index = 0; index < MAX_VICTIMS; index++)
		if (victim_at(index) && victim_at(index)->task == task &&
		    victim_at(index)->role != APMU_VICTIM_THREAD)
			return victim_at(index);
	return NULL;
}

static bool poll_lists(const u32 *tids, unsigned int count, u32 tid)
{
	while (count--)
		if (tids[count] == tid)
			return true;
	return false;
}

/* Tasks that stay on the list keep their state. One that has exited is passed over. */
static int poll_set_role(enum apmu_reader reader, enum apmu_victim_role role, const u32 *tids,
			 unsigned int count)
{
	struct apmu_victim *victim;
	struct apmu_lane *lane;
	unsigned long flags;
	unsigned int index;
	int err = 0;

	for (index = 0; index < MAX_VICTIMS; index++) {
		victim = victim_at(index);
		if (!victim || victim->role != role || poll_lists(tids, count, task_pid_vnr(victim->task)))
			continue;
		victim->readers &= ~BIT(reader);
		if (victim->readers)
			continue;
		/* It is freed after a grace period, and no look may follow its last record. */
		lane = apmu_lane_enter(&flags);
		apmu_victim_remove(victim);
		if (!lane)
			continue;
		if (apmu_looks_follow())
			apmu_victim_write_dropped(lane, victim);
		apmu_irqs_restore(flags);
	}
	for (index = 0; index < count; index++) {
		struct pid *pid = find_get_pid(tids[index]);
		struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

		put_pid(pid);
		if (!task)
			continue;
		victim = poll_find(task) ?: victim_add(task, role, NULL);
		if (victim)
			victim->readers |= BIT(reader);
		else
			err = -ENOMEM;
		put_task_struct(task);
	}
	return err;
}

int apmu_task_poll_set(enum apmu_reader reader, const struct apmu_watch *watch)
{
	if (watch->nr_tids > APMU_MAX_WATCHED || watch->nr_workers > APMU_MAX_WORKERS ||
	    apmu_reader_state(reader) == APMU_SESSION_NONE)
		return -EINVAL;
	if (apmu_reader_state(reader) == APMU_SESSION_STOPPED)
		return 0;
	return poll_set_role(reader, APMU_VICTIM_LISTED, watch->tids, watch->nr_tids) ?:
	       poll_set_role(reader, APMU_VICTIM_WORKER, watch->workers,
			     apmu_looks_follow() ? watch->nr_workers : 0);
}

void apmu_task_poll_tap(void)
{
	unsigned int index;

	rcu_read_lock();
	for (index = 0; index < MAX_VICTIMS; index++) {
		struct apmu_victim *victim = rcu_dereference(victims[index]);

		if (victim && READ_ONCE(victim->long_wait.told_ns))
			WRITE_ONCE(victim->long_wait.told_ns, 1);
	}
	rcu_read_unlock();
}

void apmu_task_poll_untap(void)
{
	poll_set_role(APMU_TAP, APMU_VICTIM_LISTED, NULL, 0);
	poll_set_role(APMU_TAP, APMU_VICTIM_WORKER, NULL, 0);
}

void apmu_task_poll_release(void)
{
	unsigned int index;

	for (index = 0; index < MAX_VICTIMS; index++) {
		apmu_victim_remove(victim_at(index));
		poll_set_bit(active, index, false);
	}
	nr_slots = 0;
	rcu_barrier();
}
