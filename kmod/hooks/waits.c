// SPDX-License-Identifier: GPL-2.0
#include <linux/interrupt.h>
#include <linux/workqueue.h>

#ifdef CONFIG_BLOCK
#include <linux/blk-mq.h>
#endif

#include "base/config.h"
#include "base/tracepoint.h"
#include "compat/timers.h"
#include "context/label.h"
#include "context/sleep.h"
#include "context/task.h"
#include "hooks/switch.h"
#include "hooks/waits.h"
#include "latency/latency_probe.h"
#include "latency/routine_traced.h"
#include "latency/timers_due.h"
#include "victims/task_poll.h"

/* A timer that is later than this has its due time recorded. */
#define LATE_NS (10 * NSEC_PER_USEC)

/* The last that began to run. It and the task may be gone: only compare them. */
struct waits_timer {
	const struct hrtimer *timer;
	const struct hrtimer_clock_base *base;
	const struct task_struct *task;
	u64 due_ns;
	const void *function;
};

struct waits_cpu {
	struct waits_timer hard, soft;
	const void *file, *faulter;	/* the last that was named since a recorded switch, and for whom */
};

static DEFINE_PER_CPU(struct waits_cpu, waits_cpus);

static void waits_write_change(u8 type, struct task_struct *task, u32 value, void *function)
{
	struct apmu_rec_change rec = { .task = apmu_task_field(task), .value = value };
	unsigned long flags;
	struct apmu_lane *lane = apmu_lane_enter(&flags);
	u32 attached = 0;
	u64 now_ns;

	if (!lane)
		return;
	now_ns = apmu_now();
	apmu_task_name(lane, task, now_ns);
	if (function) {
		struct apmu_rec_stack *stack = lane->scratch;

		attached = struct_size(stack, frames, 1);
		*stack = (struct apmu_rec_stack){ .task = rec.task };
		stack->frames[0] = (unsigned long)function & ~APMU_CODE_BIT;
		apmu_rec_set(stack, APMU_REC_STACK, attached, 0, 0);
	}
	apmu_lane_write(lane, now_ns, type, 0, &rec.head, sizeof(rec), attached);
	apmu_irqs_restore(flags);
}

/* Sleeps */

static noinline void waits_switch_slowly(struct apmu_lane *lane, bool preempt, struct task_struct *prev,
					 struct task_struct *next)
{
	raw_cpu_write(waits_cpus.file, NULL);
	if (!lane->live || apmu_routine_switch_slowly(lane, preempt, prev, next))
		return;
	if (!apmu_task_queued(prev))
		apmu_sleep_leaving(lane, NULL);
	else if (!is_idle_task(prev))
		apmu_label_throttled(lane, prev);
	apmu_switch_write(lane, preempt, prev, next);
}

/* Context: the scheduler, IRQs off, runqueue lock held; @prev is still current. */
static void waits_switch(APMU_PARAMETERS(sched_switch))
{
	struct apmu_lane *lane = apmu_lane_here();

	if (!apmu_routine_switch(lane, preempt, prev, next))
		waits_switch_slowly(lane, preempt, prev, next);
}

static noinline void waits_write_throttled(struct task_struct *task)
{
	unsigned long flags;
	struct apmu_lane *lane = apmu_lane_enter(&flags);

	if (!lane)
		return;
	apmu_label_throttled(lane, task);
	apmu_irqs_restore(flags);
}

/* Context: @task has just been queued, and that runqueue is locked. */
static __maybe_unused void waits_woken(void *data, struct task_struct *task)
{
	if (apmu_task_throttled_at(task) >= 0 && !apmu_task_on_cpu(task))
		waits_write_throttled(task);
}

static void waits_migrate(APMU_PARAMETERS(sched_migrate_task))
{
	if (dest_cpu != task_cpu(p))
		waits_write_change(APMU_REC_MIGRATE, p, dest_cpu, NULL);
}

/*
 * Timers: the probe finds the due time of a plain sleep, and this of a timerfd or a signal.
 * Context: a hard or soft IRQ, which stays on its CPU. On RT a softirq may be preempted.
 */

static struct waits_timer *waits_timer_here(void)
{
	struct waits_cpu *cpu = raw_cpu_ptr(&waits_cpus);

	return likely(hardirq_count()) ? &cpu->hard : &cpu->soft;
}

static void waits_timer_entry(APMU_PARAMETERS(hrtimer_expire_entry))
{
	s64 offset_ns = ktime_to_ns(hrtimer->base->offset);

	*waits_timer_here() = (struct waits_timer){
		hrtimer, hrtimer->base, current, ktime_to_ns(hrtimer_get_expires(hrtimer)) - offset_ns,
		apmu_timer_function(hrtimer),
	};
	apmu_routine_expire_entry(apmu_lane_here(), apmu_expiry_ns(now) - offset_ns);
}

/* @sleeps: it is a plain sleep's, and the entry has not told of it. */
static void waits_write_due(struct task_struct *task, u64 due_ns, bool sleeps)
{
	struct apmu_rec_timer_due rec = { .task = apmu_task_field(task) };
	unsigned long flags;
	struct apmu_lane *lane = apmu_lane_enter(&flags);
	u64 now_ns;

	if (!lane)
		return;
	now_ns = apmu_now();
	rec.late_ns = apmu_clamp_u32(now_ns - due_ns);
	if (rec.late_ns > (sleeps ? 0 : LATE_NS)) {
		apmu_task_name(lane, task, now_ns);
		apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec), 0);
	}
	if (sleeps)
		apmu_task_poll_meet(lane, task, now_ns);
	apmu_irqs_restore(flags);
}

/* On RT a soft timer also wakes whoever has come to wait for one of its locks. */
static noinline void waits_waking_slowly(void *data, struct task_struct *task)
{
	const struct waits_timer *last = waits_timer_here();

	if (last->task == current && last->timer == apmu_timer_running(last->base) &&
	    (hardirq_count() || apmu_task_raw_state(task) & TASK_INTERRUPTIBLE)) {
		bool sleeps = hardirq_count() && raw_cpu_ptr(&apmu_probes)->unscanned &&
			      last->function == apmu_wake_sleeper;

		if (sleeps && apmu_routine_waking_slowly(apmu_lane_here(), task, last->due_ns))
			return;
		waits_write_due(task, last->due_ns, sleeps);
	}
	apmu_switch_waking(data, task);
}

static void waits_waking(void *data, struct task_struct *task)
{
	if (!apmu_routine_waking(apmu_lane_here(), task, raw_cpu_ptr(&waits_cpus)->hard.due_ns))
		waits_waking_slowly(data, task);
}

/* Softirqs and work items */

static void waits_softirq_raise(void *data, unsigned int vector)
{
	struct apmu_lane *lane;
	struct apmu_rec rec;
	unsigned long flags;

	lane = BIT(vector) & APMU_TICK_SOFTIRQS ? NULL : apmu_lane_enter(&flags);
	if (!lane)
		return;
	apmu_lane_write(lane, apmu_now(), APMU_REC_SOFTIRQ_RAISE, vector, &rec, sizeof(rec), 0);
	if (!in_interrupt())
		apmu_latency_probe_hold();
	apmu_irqs_restore(flags);
}

static void waits_softirq_entry(void *data, unsigned int vector)
{
	unsigned long flags = apmu_irqs_save();

	apmu_latency_probe_resume();
	apmu_irqs_restore(flags);
}

static void waits_softirq_exit(void *data, unsigned int vector)
{
	unsigned long flags = apmu_irqs_save();

	if (local_softirq_pending() & ~APMU_TICK_SOFTIRQS)
		apmu_latency_probe_hold();
	apmu_irqs_restore(flags);
}

static u32 waits_work_number(const struct work_struct *work)
{
	return (unsigned long)work / sizeof(long);
}

static void waits_work_queue(APMU_PARAMETERS(workqueue_queue_work))
{
	waits_write_change(APMU_REC_WORK_QUEUE, current, waits_work_number(work), NULL);
}

static void waits_work_start(void *data, struct work_struct *work)
{
	waits_write_change(APMU_REC_WORK_START, current, waits_work_number(work), work->func);
}

static void waits_work_end(APMU_PARAMETERS(workqueue_execute_end))
{
	waits_write_change(APMU_REC_WORK_END, current, waits_work_number(work), NULL);
}

/* Disks and memory */

static void waits_write_label(enum apmu_label kind, const char *text)
{
	unsigned long flags;
	struct apmu_lane *lane = apmu_lane_enter(&flags);

	if (!lane)
		return;
	apmu_label_write(lane, kind, current, text, apmu_now());
	apmu_irqs_restore(flags);
}

#ifdef CONFIG_BLOCK
static void waits_write_disk(struct bio *bio)
{
	if (bio && apmu_bio_disk(bio))
		waits_write_label(APMU_LABEL_DISK, apmu_bio_disk(bio)->disk_name);
}

static void waits_bio_done(APMU_PARAMETERS(block_bio_complete))
{
	waits_write_disk(bio);
}

static void waits_request_done(APMU_PARAMETERS(block_rq_complete))
{
	waits_write_disk(rq->bio);
}
#endif

static void waits_write_name(const struct dentry *dentry)
{
	waits_write_label(APMU_LABEL_FILE, READ_ONCE(dentry->d_name.name));
}

/* Context: the page is locked, so its file stays. Only a mapped one can be faulted in. */
static void waits_page_added(APMU_PARAMETERS(mm_filemap_add_to_page_cache))
{
	struct address_space *mapping = APMU_ADDED_PAGE->mapping;
	struct inode *inode = mapping->host;
	void *alias;

	if (!current->mm || !mapping_mapped(mapping) ||
	    (this_cpu_read(waits_cpus.file) == inode && this_cpu_read(waits_cpus.faulter) == current))
		return;
	this_cpu_write(waits_cpus.faulter, current);
	this_cpu_write(waits_cpus.file, inode);
	rcu_read_lock();
	alias = READ_ONCE(inode->i_dentry.first);
	if (alias)
		waits_write_name(alias - APMU_DENTRY_ALIAS);
	rcu_read_unlock();
}

static void waits_reclaim_begin(APMU_PARAMETERS(mm_vmscan_direct_reclaim_begin))
{
	waits_write_change(APMU_REC_RECLAIM, current, true, NULL);
}

static void waits_reclaim_end(APMU_PARAMETERS(mm_vmscan_direct_reclaim_end))
{
	waits_write_change(APMU_REC_RECLAIM, current, false, NULL);
}

static struct apmu_tracepoint waits_tracepoints[] = {
	APMU_HOOK(sched_switch, waits_switch, 0),
	APMU_HOOK(sched_waking, waits_waking, 0),
	APMU_HOOK(sched_migrate_task, waits_migrate, 0),
	APMU_HOOK(hrtimer_expire_entry, waits_timer_entry, 0),
	APMU_HOOK(softirq_entry, waits_softirq_entry, 0),
	APMU_HOOK(softirq_exit, waits_softirq_exit, 0),
	APMU_HOOK(softirq_raise, waits_softirq_raise, 0),
	APMU_HOOK(workqueue_queue_work, waits_work_queue, 0),
	APMU_HOOK(workqueue_execute_start, waits_work_start, 0),
	APMU_HOOK(workqueue_execute_end, waits_work_end, 0),
	APMU_HOOK(mm_filemap_add_to_page_cache, waits_page_added, 0),
	APMU_HOOK(mm_vmscan_direct_reclaim_begin, waits_reclaim_begin, 0),
	APMU_HOOK(mm_vmscan_direct_reclaim_end, waits_reclaim_end, 0),
#ifdef CONFIG_CFS_BANDWIDTH
	APMU_HOOK(sched_wakeup, waits_woken, 0),
#endif
#ifdef CONFIG_MEMCG
	APMU_HOOK(mm_vmscan_memcg_reclaim_begin, waits_reclaim_begin, 0),
	APMU_HOOK(mm_vmscan_memcg_reclaim_end, waits_reclaim_end, 0),
#endif
#ifdef CONFIG_BLOCK
	APMU_HOOK(block_rq_complete, waits_request_done, 0),
	APMU_HOOK(block_bio_complete, waits_bio_done, 0),
#endif
	{}
};

void apmu_waits_choose(struct apmu_config *config)
{
	if (config->switch_source != APMU_SOURCE_TRACEPOINT || !(config->record & APMU_RECORD_WAKE) ||
	    !apmu_tracepoints_find(waits_tracepoints))
		config->record &= ~APMU_RECORD_WAITS;
}

int apmu_waits_start(void)
{
	unsigned int cpu;

	if (!(apmu_config.record & APMU_RECORD_WAITS))
		return 0;
	apmu_for_each_cpu(cpu)
		per_cpu(waits_cpus, cpu) = (struct waits_cpu){};
	return apmu_tracepoints_attach(waits_tracepoints);
}

void apmu_waits_stop(void)
{
	apmu_tracepoints_detach(waits_tracepoints);
}
