// SPDX-License-Identifier: GPL-2.0
/* The table of victims, and a look at all those on one CPU. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "base/config.h"
#include "base/state.h"
#include "context/task.h"
#include "victims/task_poll.h"

/* No job is routine until the reader has seen so many, from which it learns where the task rests. */
#define LEARNING_JOBS	16

/* Nor has it yet earned a second trial straight after the first. */
#define FIRST_MISSES	3

/* The reader may not want the task that it was called for. */
#define CALL_AGAIN_NS	NSEC_PER_SEC

DEFINE_PER_CPU(struct apmu_poll_cpu, apmu_poll_cpus);
struct apmu_victim_table apmu_victims;

static void poll_set_bit(unsigned long *bitmap, unsigned int index, bool on)
{
	if (on && !test_and_set_bit(index, bitmap))
		atomic_inc(&apmu_victims.nr_bits);
	else if (!on && test_and_clear_bit(index, bitmap))
		atomic_dec(&apmu_victims.nr_bits);
}

void apmu_victim_set_active(const struct apmu_victim *victim, bool on)
{
	if (test_bit(victim->index, apmu_victims.active) != on)
		poll_set_bit(apmu_victims.active, victim->index, on);
}

/* Context: the device's lock, which guards the table. */
static struct apmu_victim *victim_at(unsigned int index)
{
	return rcu_dereference_protected(apmu_victims.at[index], true);
}

static struct apmu_victim *victim_add(struct task_struct *task, enum apmu_victim_role role,
				      const struct apmu_thread_line *line)
{
	struct apmu_victim *victim;
	unsigned int index = 0;

	while (victim_at(index))
		if (++index == APMU_MAX_VICTIMS)
			return NULL;
	victim = kzalloc(struct_size(victim, nap, role == APMU_VICTIM_LISTED), GFP_KERNEL);
	if (!victim)
		return NULL;
	victim->task = get_task_struct(task);
	victim->index = index;
	victim->role = role;
	victim->state = APMU_VICTIM_UNSEEN;
	victim->runtime_ns = task->se.sum_exec_runtime;
	victim->trials = (struct apmu_routine_trials){
		.next = task->nvcsw + LEARNING_JOBS, .learnt = task->nvcsw - 1, .misses = FIRST_MISSES,
	};
	if (line) {
		victim->line = *line;
		victim->long_wait.irq = line->irq;
		victim->adopted = apmu_desc_thread_is_busy(line, task);
		victim->working = victim->adopted;
	}
	WRITE_ONCE(apmu_victims.end, max(apmu_victims.end, &apmu_victims.at[index + 1]));
	rcu_assign_pointer(apmu_victims.at[index], victim);
	apmu_victim_set_active(victim, role == APMU_VICTIM_LISTED || victim->adopted);
	poll_set_bit(apmu_victims.workers, index, role == APMU_VICTIM_WORKER);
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
	poll_set_bit(apmu_victims.workers, victim->index, false);
	RCU_INIT_POINTER(apmu_victims.at[victim->index], NULL);
	call_rcu(&victim->rcu, victim_free);
}

static struct apmu_victim *poll_find_active(const struct task_struct *task)
{
	unsigned int index;

	for_each_set_bit(index, apmu_victims.active, APMU_MAX_VICTIMS) {
		struct apmu_victim *victim = rcu_dereference_sched(apmu_victims.at[index]);

		if (victim && victim->task == task)
			return victim;
	}
	return NULL;
}

void apmu_task_poll_due(const struct task_struct *task)
{
	struct apmu_victim *victim = IS_ENABLED(CONFIG_PREEMPT_RT) && apmu_looks_follow() ? poll_find_active(task) : NULL;

	if (victim)
		victim->due_sleeps = task->nvcsw;
}

/* The reader is called at a later sight than the first, as it leaves the very latest records. */
void apmu_task_poll_meet(struct apmu_lane *lane, const struct task_struct *task, u64 now_ns)
{
	struct apmu_poll_cpu *cpu = raw_cpu_ptr(&apmu_poll_cpus);

	if (!rt_prio(task->prio) || task->flags & PF_KTHREAD || now_ns < cpu->meet_ns || poll_find_active(task))
		return;
	if (cpu->met)
		apmu_ring_call_reader(&lane->ring);
	cpu->meet_ns = now_ns + (cpu->met ? CALL_AGAIN_NS : NSEC_PER_MSEC);
	cpu->met = !cpu->met;
}

struct poll_round {
	struct apmu_lane *lane;
	u64 now_ns;
	unsigned int how, saw;
	u16 flags;
	struct apmu_risen *risen;
};

static __always_inline void poll_one(struct poll_round *round, struct apmu_victim *victim)
{
	struct apmu_risen *risen = round->risen;

	if (likely(apmu_victim_is_at_rest(victim)))
		victim->looked_ns = round->now_ns;
	else if (apmu_victim_left_asleep(victim) && apmu_victim_has_risen(victim) &&
		 risen->count < ARRAY_SIZE(risen->victims))
		risen->victims[risen->count++] = victim;
	else if (!(round->how & APMU_LOOK_FOR_RISEN))
		round->saw |= apmu_victim_look(round->lane, victim, round->how, round->flags, round->now_ns);
}

unsigned int apmu_task_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how)
{
	struct apmu_risen risen;
	struct poll_round round = { lane, now_ns, how, 0, 0, &risen };
	struct apmu_poll_cpu *cpu = this_cpu_ptr(&apmu_poll_cpus);
	struct apmu_victim __rcu **at = apmu_victims.at;
	unsigned int word;
	struct apmu_victim *victim;
	unsigned long wide = 0, due;

	risen.count = 0;
	if (apmu_looks_follow()) {
		round.flags = apmu_poll_window_flags(cpu) |
			      (how & APMU_LOOK_BEFORE_HANDLER ? APMU_STATE_EARLIER : 0);
		wide = how & APMU_LOOK_WIDELY || cpu->handed_on ? ~0UL : 0;
		cpu->handed_on = (how & APMU_LOOK_WIDELY && local_softirq_pending()) ||
				 (cpu->handed_on && cpu->in_softirq);
	}
	for (word = 0; at < READ_ONCE(apmu_victims.end); word++, at += BITS_PER_LONG) {
		due = READ_ONCE(apmu_victims.active[word]) | (READ_ONCE(apmu_victims.workers[word]) & wide);
		for (; due; due &= due - 1) {
			victim = apmu_victim_here(lane, at, due);
			if (victim)
				poll_one(&round, victim);
		}
	}
	if (risen.count)
		round.saw |= apmu_risen_look(lane, &risen, how, round.flags, now_ns);
	return round.saw;
}

noinline bool apmu_task_poll_others_rest(const struct apmu_lane *lane, u64 now_ns, const struct task_struct *but,
					 struct apmu_victim **found)
{
	struct apmu_victim *victim = NULL;
	bool rest = apmu_task_poll_at_rest(lane, now_ns, current, but, &victim);

	if (found)
		*found = victim;
	return rest;
}

static bool poll_is_at_routine_job(const struct apmu_victim *victim, unsigned int cpu)
{
	const struct apmu_draft *draft = &per_cpu_ptr(&apmu_irq_lane, cpu)->ring.draft;

	return READ_ONCE(draft->stage) >= APMU_DRAFT_WOKEN && READ_ONCE(draft->task) == victim->task;
}

noinline bool apmu_task_poll_rose_elsewhere(u64 since_ns)
{
	u64 others = apmu_config.cpus & ~BIT_ULL(smp_processor_id());
	unsigned int index;

	for_each_set_bit(index, apmu_victims.active, APMU_MAX_VICTIMS) {
		const struct apmu_victim *victim = rcu_dereference_sched(apmu_victims.at[index]);
		unsigned int cpu;

		if (!victim || victim->role != APMU_VICTIM_LISTED)
			continue;
		cpu = task_cpu(victim->task);
		if (apmu_cpu_in(cpu, others) &&
		    (READ_ONCE(victim->changed_ns) >= since_ns ||
		     (apmu_victim_left_asleep(victim) && apmu_victim_has_risen(victim) &&
		      !poll_is_at_routine_job(victim, cpu))))
			return true;
	}
	return false;
}

/* Else one sample in a brief softirq would stand for much of a long run. */
static __always_inline bool runner_changes_level(const struct apmu_runner *runner)
{
	return runner->in_softirq == !in_serving_softirq() && current->pid && apmu_looks_follow();
}

/* One that has only made way for a moment is not sampled afresh. */
bool apmu_runner_turn(struct apmu_poll_cpu *cpu, u64 now_ns)
{
	struct apmu_runner *runner = &cpu->runner;

	if (!apmu_config.long_wait_ns)
		return false;
	if (!apmu_runner_is_current(runner)) {
		if (runner->sampled)
			cpu->before = *runner;
		*runner = apmu_runner_is_current(&cpu->before) ? cpu->before : (struct apmu_runner){
			current->pid, .sleeps = current->nvcsw, now_ns, now_ns + apmu_config.long_wait_ns
		};
		runner->in_softirq = false;
	}
	return runner_changes_level(runner) ||
	       (now_ns > runner->due_ns && current->pid && !apmu_current_is_reader());
}

bool apmu_task_runs_long(u64 now_ns)
{
	struct apmu_poll_cpu *cpu = this_cpu_ptr(&apmu_poll_cpus);
	struct apmu_runner *runner = &cpu->runner;

	if (!apmu_runner_turn(cpu, now_ns))
		return false;
	if (!runner_changes_level(runner)) {
		runner->due_ns = now_ns + (now_ns - runner->since_ns);
		runner->sampled = true;
	}
	return true;
}

void apmu_runner_note_level(u64 now_ns)
{
	struct apmu_poll_cpu *cpu = this_cpu_ptr(&apmu_poll_cpus);

	if (apmu_runner_turn(cpu, now_ns) && runner_changes_level(&cpu->runner))
		cpu->runner.in_softirq = !cpu->runner.in_softirq;
}

static struct apmu_victim *poll_find(const struct task_struct *task)
{
	unsigned int index;

	for (index = 0; index < APMU_MAX_VICTIMS; index++)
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

	for (index = 0; index < APMU_MAX_VICTIMS; index++) {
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
	for (index = 0; index < APMU_MAX_VICTIMS; index++) {
		struct apmu_victim *victim = rcu_dereference(apmu_victims.at[index]);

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

	for (index = 0; index < APMU_MAX_VICTIMS; index++) {
		apmu_victim_remove(victim_at(index));
		poll_set_bit(apmu_victims.active, index, false);
	}
	apmu_victims.end = NULL;
	for_each_possible_cpu(index)
		per_cpu(apmu_poll_cpus, index) = (struct apmu_poll_cpu){};
	rcu_barrier();
}
