// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/rcupdate.h>

#include "base/config.h"
#include "context/task.h"

#define FAMILY_BITS	9
#define MAX_ANCESTORS	32
#define NO_KEY		U64_MAX

static struct {
	u64 key;
	bool thread;
} targets[APMU_MAX_TARGETS];
static unsigned int nr_targets;

/*
 * Descendants of a target that have been seen, so that they stay targets when
 * their parent exits. A slot lost to a race or a collision costs a new walk.
 */
static u32 family[1 << FAMILY_BITS];

static u64 setup_ns;

struct task_struct *apmu_task_find(u32 tid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

int apmu_task_setup(const struct apmu_config *config)
{
	unsigned int i;

	setup_ns = ktime_get_ns();
	memset(family, 0, sizeof(family));
	rcu_read_lock();
	for (i = 0; i < config->nr_targets; i++) {
		const struct apmu_target *target = &config->targets[i];
		struct task_struct *task = pid_task(find_vpid(target->id), PIDTYPE_PID);

		if (!task)
			break;
		targets[i].thread = target->flags & APMU_TARGET_THREAD;
		targets[i].key = apmu_task_key(targets[i].thread ? task : task->group_leader);
	}
	rcu_read_unlock();
	WRITE_ONCE(nr_targets, i);
	return i < config->nr_targets ? -ESRCH : 0;
}

static bool task_listed(const struct task_struct *task, bool thread)
{
	unsigned int i;

	for (i = 0; i < nr_targets; i++)
		if (targets[i].thread == thread && targets[i].key == apmu_task_key(task))
			return true;
	return false;
}

static u32 *task_family_slot(const struct task_struct *leader)
{
	return &family[hash_32(leader->pid, FAMILY_BITS)];
}

static bool task_in_family(struct task_struct *leader)
{
	struct task_struct *ancestor = leader;
	unsigned int depth;

	for (depth = 0; depth < MAX_ANCESTORS; depth++) {
		if (task_listed(ancestor, false))
			break;
		if (ancestor->start_time < setup_ns || !pid_alive(ancestor))
			return false;
		if (READ_ONCE(*task_family_slot(ancestor)) == (u32)apmu_task_key(ancestor))
			break;
		ancestor = rcu_dereference_sched(ancestor->real_parent)->group_leader;
	}
	if (depth == MAX_ANCESTORS)
		return false;
	WRITE_ONCE(*task_family_slot(leader), apmu_task_key(leader));
	return true;
}

bool apmu_task_is_target(struct task_struct *task)
{
	if (!nr_targets || task_listed(task, true))
		return true;
	/* Once a task is reaped, its leader may be gone too. */
	return task->pid && pid_alive(task) && task_in_family(task->group_leader);
}

static u16 task_flags(struct task_struct *task)
{
	return (task->flags & PF_KTHREAD ? APMU_TASK_KTHREAD : 0) |
	       (task->start_time >= setup_ns ? APMU_TASK_NEW : 0) |
	       (apmu_task_is_compat(task) ? APMU_TASK_COMPAT : 0) |
	       (apmu_task_is_target(task) ? APMU_TASK_TARGET : 0);
}

static void task_fill(struct apmu_rec_task *rec, const struct task_struct *task, const void *comm)
{
	rec->tid = task->pid;
	rec->pid = task->tgid;
	memcpy(rec->comm, comm, sizeof(rec->comm));
	rec->comm[sizeof(rec->comm) - 1] = '\0';
}

/* If the ring is full, the next hook tries again. */
static noinline void task_announce(struct apmu_lane *lane, struct task_struct *task, u64 now_ns)
{
	struct apmu_task_entry *entry = apmu_task_entry(lane, task);
	struct apmu_rec_task *rec;

	entry->key = NO_KEY;
	entry->flags = task_flags(task);
	memcpy(entry->comm, task->comm, sizeof(entry->comm));
	rec = apmu_ring_begin(&lane->ring, now_ns, APMU_REC_TASK, entry->flags, sizeof(*rec), 0,
			      APMU_LOSS_NONE);
	if (!rec)
		return;
	task_fill(rec, task, entry->comm);
	apmu_ring_commit(&lane->ring, sizeof(*rec));
	entry->key = apmu_task_key(task);
}

u64 apmu_task_name(struct apmu_lane *lane, struct task_struct *task, u64 now_ns)
{
	const struct apmu_task_entry *entry = apmu_task_entry(lane, task);

	if (unlikely(!apmu_task_is_named(entry, task)))
		task_announce(lane, task, now_ns);
	return entry->flags;
}

void apmu_task_describe(struct apmu_rec_task *rec, struct task_struct *task)
{
	rec->head.arg = task_flags(task);
	task_fill(rec, task, task->comm);
}

void apmu_task_displace(struct apmu_lane *lane, u32 tid)
{
	lane->tasks[tid % APMU_TASK_SLOTS].key = NO_KEY;
}

/* Context: any CPU. Racing with the writer at worst names a task once more. */
void apmu_task_forget(struct apmu_lane *lane)
{
	unsigned int i;

	for (i = 0; i < APMU_TASK_SLOTS; i++)
		WRITE_ONCE(lane->tasks[i].key, NO_KEY);
}
