// SPDX-License-Identifier: GPL-2.0
/*
 * Waits on a kernel with no hook on switches. A thread looks over all tasks at
 * irregular times. A wait begins at the first look that sees it and ends at the
 * first that does not, so its length is right on average, short waits included.
 */
#include <linux/hashtable.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "base/config.h"
#include "context/futex.h"
#include "hooks/lock.h"

#define PERIOD_NS	NSEC_PER_MSEC
#define MAX_PERIOD_NS	(100 * NSEC_PER_MSEC)
#define MAX_SLEEPERS	4096

/* With many tasks the looks grow rarer, to take no more than one part in so many. */
#define DUTY		32

struct poll_sleeper {
	struct hlist_node node;
	struct task_struct *task;
	unsigned long switches;	/* tells one sleep from the next */
	unsigned int look;	/* the last to see it */
	bool futex;
	bool begun;
};

static struct task_struct *poller;
static DEFINE_HASHTABLE(sleepers, 7);
static unsigned int nr_sleepers, look, late_ms;

/* Context: RCU. */
static void poll_note(struct task_struct *task, bool futex)
{
	unsigned long switches = apmu_task_switches(task);
	struct poll_sleeper *sleeper;

	hash_for_each_possible(sleepers, sleeper, node, (unsigned long)task) {
		if (sleeper->task == task && sleeper->switches == switches) {
			sleeper->look = look;
			return;
		}
	}
	if (nr_sleepers < MAX_SLEEPERS)
		sleeper = kmalloc(sizeof(*sleeper), GFP_NOWAIT | __GFP_NOWARN);
	if (!sleeper) {
		apmu_hook_lose(1);
		return;
	}
	*sleeper = (struct poll_sleeper){
		.task = get_task_struct(task), .switches = switches, .look = look, .futex = futex,
	};
	hash_add(sleepers, &sleeper->node, (unsigned long)task);
	nr_sleepers++;
}

static void poll_scan(void)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		u16 state = apmu_task_state(task);

		if (apmu_task_on_cpu(task))
			continue;
		if (state == APMU_STATE_BLOCKED ||
		    (state == APMU_STATE_SLEEPING && apmu_futex_is_called(task)))
			poll_note(task, state == APMU_STATE_SLEEPING);
	}
	rcu_read_unlock();
}

static void poll_write_begin(struct poll_sleeper *sleeper)
{
	struct apmu_hook hook;

	if (!apmu_hook_enter_for(&hook, sleeper->task))
		return;
	if (sleeper->futex)
		apmu_lock_write_futex(&hook, sleeper->task, 0);
	else
		apmu_lock_write_sleep(&hook, sleeper->task, 0);
	apmu_hook_leave(&hook);
}

static void poll_begin(struct poll_sleeper *sleeper)
{
	struct mm_struct *mm = sleeper->futex ? get_task_mm(sleeper->task) : NULL;

	sleeper->begun = true;
	if (mm) {
		kthread_use_mm(mm);
		poll_write_begin(sleeper);
		kthread_unuse_mm(mm);
		mmput(mm);
	} else if (!sleeper->futex) {
		poll_write_begin(sleeper);
	}
}

static void poll_forget(struct poll_sleeper *sleeper)
{
	hash_del(&sleeper->node);
	nr_sleepers--;
	put_task_struct(sleeper->task);
	kfree(sleeper);
}

static void poll_end(struct poll_sleeper *sleeper)
{
	struct apmu_rec_wait_end rec = { .task = apmu_task_field(sleeper->task) };
	struct apmu_hook hook;

	if (apmu_hook_enter_for(&hook, sleeper->task)) {
		apmu_hook_write(&hook, APMU_REC_WAIT_END, 0, &rec, 0);
		apmu_hook_leave(&hook);
	}
	poll_forget(sleeper);
}

/* A task's old wait ends before its new one begins. */
static void poll_report(void)
{
	struct poll_sleeper *sleeper;
	struct hlist_node *next;
	unsigned int i;

	hash_for_each_safe(sleepers, i, next, sleeper, node)
		if (sleeper->look != look)
			poll_end(sleeper);
	hash_for_each(sleepers, i, sleeper, node)
		if (!sleeper->begun)
			poll_begin(sleeper);
}

static void poll_look(void)
{
	look++;
	/* A wait seen before the lanes are live would never be written. */
	if (READ_ONCE(apmu_lanes[APMU_OWNER].at[apmu_lanes[APMU_OWNER].count - 1]->live))
		poll_scan();
	poll_report();
}

static void poll_rest(u64 worked_ns)
{
	u32 period_ns = clamp_t(u64, worked_ns * DUTY, PERIOD_NS, MAX_PERIOD_NS);
	ktime_t due = ktime_add_ns(ktime_get(), period_ns / 2 + get_random_u32() % period_ns);
	s64 late_ns;

	set_current_state(TASK_IDLE);
	schedule_hrtimeout(&due, HRTIMER_MODE_ABS);
	late_ns = ktime_to_ns(ktime_sub(ktime_get(), due)) - hrtimer_resolution;
	if (late_ns > period_ns)
		WRITE_ONCE(late_ms, late_ms + div_u64(late_ns, NSEC_PER_MSEC));
}

static int poll_run(void *unused)
{
	u64 worked_ns = 0;

	while (!kthread_should_stop()) {
		u64 start_ns = apmu_now();

		poll_look();
		/* Smoothed, since a rest that follows what was just seen would bias it. */
		worked_ns += (apmu_now() - start_ns) / 64 - worked_ns / 64;
		poll_rest(worked_ns);
	}
	/* So that only those who still wait are left unfinished. */
	poll_look();
	return 0;
}

int apmu_lock_poll_start(void)
{
	struct task_struct *task = kthread_run(poll_run, NULL, "apmu_locks");

	if (IS_ERR(task))
		return PTR_ERR(task);
	/* It must outrank whoever preempts a holder. Only the reader can raise it further. */
	sched_set_fifo(task);
	poller = task;
	late_ms = 0;
	return 0;
}

void apmu_lock_poll_sync(struct apmu_sync *sync)
{
	sync->poller = poller ? task_pid_vnr(poller) : 0;
	sync->poller_late_ms = apmu_config.record & APMU_RECORD_LOCK_POLL ? READ_ONCE(late_ms) : 0;
}

void apmu_lock_poll_stop(void)
{
	struct poll_sleeper *sleeper;
	struct hlist_node *next;
	unsigned int i;

	if (poller)
		kthread_stop(poller);
	poller = NULL;
	hash_for_each_safe(sleepers, i, next, sleeper, node)
		poll_forget(sleeper);
}
