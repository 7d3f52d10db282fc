// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/mm.h>

#include "context/task.h"
#include "hooks/stat_task.h"

/* Room for the tasks that start between two sweeps. */
#define SPARE_ENTRIES	2048

struct usage {
	u64 of[APMU_NR_USAGES];
};

struct usage_entry {
	struct hlist_node node;		/* in the table, or unused */
	struct task_struct *task;
	struct usage seen;
};

static DEFINE_RAW_SPINLOCK(usage_lock);
static DEFINE_HASHTABLE(table, 8);
static HLIST_HEAD(unused);
static DEFINE_PER_CPU(struct usage, totals);
static struct usage_entry *entries;
static unsigned int nr_entries;
static bool overflowed;
static u64 start_ns;

static void usage_of(const struct task_struct *task, struct usage *usage)
{
	usage->of[APMU_USAGE_RUN_NS] = task->se.sum_exec_runtime;
	usage->of[APMU_USAGE_SWITCHES] = apmu_task_switches(task);
	usage->of[APMU_USAGE_MIGRATIONS] = task->se.nr_migrations;
	usage->of[APMU_USAGE_MINOR_FAULTS] = task->min_flt;
	usage->of[APMU_USAGE_MAJOR_FAULTS] = task->maj_flt;
}

/* Context: usage_lock, as for the next two. */
static void usage_credit(struct usage_entry *entry)
{
	struct usage *total = per_cpu_ptr(&totals, task_cpu(entry->task));
	struct usage now;
	unsigned int i;

	usage_of(entry->task, &now);
	for (i = 0; i < APMU_NR_USAGES; i++)
		total->of[i] += now.of[i] - entry->seen.of[i];
	entry->seen = now;
}

static void usage_add(struct task_struct *task)
{
	struct usage_entry *entry = hlist_entry_safe(unused.first, struct usage_entry, node);

	if (!entry) {
		overflowed = true;
		return;
	}
	hlist_del(&entry->node);
	entry->task = get_task_struct(task);
	entry->seen = (struct usage){};
	if (task->start_time < start_ns)
		usage_of(task, &entry->seen);
	hash_add(table, &entry->node, (unsigned long)task);
	usage_credit(entry);
}

static bool usage_note(struct task_struct *task)
{
	struct usage_entry *entry;

	hash_for_each_possible(table, entry, node, (unsigned long)task) {
		if (entry->task == task) {
			usage_credit(entry);
			return true;
		}
	}
	if (!apmu_task_is_target(task))
		return false;
	usage_add(task);
	return true;
}

bool apmu_stat_task_note(void)
{
	bool target;

	raw_spin_lock(&usage_lock);
	target = usage_note(current);
	raw_spin_unlock(&usage_lock);
	return target;
}

static void usage_scan(void)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		raw_spin_lock_irq(&usage_lock);
		usage_note(thread);
		raw_spin_unlock_irq(&usage_lock);
	}
	rcu_read_unlock();
}

/* Only a sweep empties an entry, so its task stays while the lock is off. */
static void usage_settle(struct usage_entry *entry)
{
	struct task_struct *task = READ_ONCE(entry->task);
	bool dead;

	if (!task)
		return;
	raw_spin_lock_irq(&usage_lock);
	usage_credit(entry);
	dead = apmu_task_references(task) == 1;
	if (dead) {
		entry->task = NULL;
		hlist_del(&entry->node);
		hlist_add_head(&entry->node, &unused);
	}
	raw_spin_unlock_irq(&usage_lock);
	if (dead)
		put_task_struct(task);
}

void apmu_stat_task_sweep(void)
{
	unsigned int i;

	for (i = 0; i < nr_entries; i++)
		usage_settle(&entries[i]);
	usage_scan();
}

void apmu_stat_task_read(struct apmu_tally *tally)
{
	raw_spin_lock_irq(&usage_lock);
	memcpy(tally->usage, per_cpu_ptr(&totals, tally->cpu), sizeof(tally->usage));
	if (overflowed)
		tally->flags |= APMU_TALLY_UNTRACKED;
	raw_spin_unlock_irq(&usage_lock);
}

int apmu_stat_task_start(void)
{
	struct task_struct *process, *thread;
	unsigned int cpu, count = SPARE_ENTRIES;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		count++;
	rcu_read_unlock();
	entries = kvcalloc(count, sizeof(*entries), GFP_KERNEL);
	if (!entries)
		return -ENOMEM;
	nr_entries = count;
	while (count--)
		hlist_add_head(&entries[count].node, &unused);
	for_each_possible_cpu(cpu)
		per_cpu(totals, cpu) = (struct usage){};
	overflowed = false;
	start_ns = ktime_get_ns();
	usage_scan();
	return 0;
}

void apmu_stat_task_release(void)
{
	while (nr_entries--)
		if (entries[nr_entries].task)
			put_task_struct(entries[nr_entries].task);
	nr_entries = 0;
	kvfree(entries);
	entries = NULL;
	hash_init(table);
	INIT_HLIST_HEAD(&unused);
}
