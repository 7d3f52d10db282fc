// SPDX-License-Identifier: GPL-2.0
#include <linux/blk-mq.h>
#include <linux/interrupt.h>
#include <linux/workqueue.h>

#include "base/config.h"
#include "base/tracepoint.h"
#include "context/label.h"
#include "context/sleep.h"
#include "context/task.h"
#include "hooks/waits.h"
#include "latency/latency_probe.h"
#include "latency/task_poll.h"

/* A timer that is later than this has its due time recorded. */
#define LATE_NS (10 * NSEC_PER_USEC)

struct pool_workqueue;

struct waits_cpu {
	u64 due_ns;		/* of the late timer whose function is running, or 0 */
	unsigned int timer_depth;
	const void *file;	/* the last that was named since a switch */
};

static DEFINE_PER_CPU(struct waits_cpu, waits_cpus);

/* Returns the lane with IRQs off, or else NULL. */
static struct apmu_lane *waits_enter(unsigned long *flags)
{
	struct apmu_lane *lane;

	local_irq_save(*flags);
	lane = this_cpu_ptr(&apmu_irq_lane);
	if (lane->live && !in_nmi())
		return lane;
	local_irq_restore(*flags);
	return NULL;
}

static void waits_write_change(u8 type, struct task_struct *task, u32 value, void *function)
{
	struct apmu_rec_change rec = { .task = apmu_task_field(task), .value = value };
	unsigned long flags;
	struct apmu_lane *lane = waits_enter(&flags);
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
	local_irq_restore(flags);
}

/* Sleeps */

/* Context: the scheduler, IRQs off, runqueue lock held; @prev is still current. */
static void waits_switch(void *data, APMU_SWITCH_PROTO)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);

	this_cpu_write(waits_cpus.file, NULL);
	if (!lane->live || is_idle_task(prev))
		return;
	if (apmu_task_queued(prev))
		apmu_label_throttled(lane, prev);
	else
		apmu_sleep_leaving(lane, NULL);
}

/* Context: @task has just been queued, and that runqueue is locked. */
static __maybe_unused void waits_woken(void *data, struct task_struct *task)
{
	unsigned long flags;
	struct apmu_lane *lane = waits_enter(&flags);

	if (!lane)
		return;
	if (!apmu_task_on_cpu(task))
		apmu_label_throttled(lane, task);
	local_irq_restore(flags);
}

static void waits_migrate(void *data, struct task_struct *task, int cpu)
{
	if (cpu != task_cpu(task))
		waits_write_change(APMU_REC_MIGRATE, task, cpu, NULL);
}

/* Timers: the probe finds the due time of a plain sleep, and this of a timerfd or a signal. */

static void waits_timer_entry(void *data, struct hrtimer *timer, ktime_t *now)
{
	s64 late_ns = *now - hrtimer_get_expires(timer);

	this_cpu_write(waits_cpus.due_ns, late_ns > LATE_NS ? apmu_now() - late_ns : 0);
	this_cpu_write(waits_cpus.timer_depth, hardirq_count());
}

static void waits_timer_exit(void *data, struct hrtimer *timer)
{
	this_cpu_write(waits_cpus.due_ns, 0);
}

static void waits_waking(void *data, struct task_struct *task)
{
	struct apmu_rec_timer_due rec = { .task = apmu_task_field(task) };
	u64 due_ns = this_cpu_read(waits_cpus.due_ns), now_ns;
	struct apmu_lane *lane;
	unsigned long flags;

	if (!due_ns || !hardirq_count() || this_cpu_read(waits_cpus.timer_depth) != hardirq_count())
		return;
	lane = waits_enter(&flags);
	if (!lane)
		return;
	now_ns = apmu_now();
	rec.late_ns = apmu_clamp_u32(now_ns - due_ns);
	apmu_task_name(lane, task, now_ns);
	apmu_lane_write(lane, now_ns, APMU_REC_TIMER_DUE, 0, &rec.head, sizeof(rec), 0);
	local_irq_restore(flags);
}

/* Softirqs and work items */

static void waits_softirq_raise(void *data, unsigned int vector)
{
	struct apmu_lane *lane;
	struct apmu_rec rec;
	unsigned long flags;

	lane = BIT(vector) & APMU_TICK_SOFTIRQS ? NULL : waits_enter(&flags);
	if (!lane)
		return;
	apmu_lane_write(lane, apmu_now(), APMU_REC_SOFTIRQ_RAISE, vector, &rec, sizeof(rec), 0);
	if (!in_interrupt())
		apmu_latency_probe_hold();
	local_irq_restore(flags);
}

static void waits_softirq_entry(void *data, unsigned int vector)
{
	unsigned long flags;

	local_irq_save(flags);
	apmu_latency_probe_resume();
	local_irq_restore(flags);
}

static void waits_softirq_exit(void *data, unsigned int vector)
{
	unsigned long flags;

	local_irq_save(flags);
	if (local_softirq_pending() & ~APMU_TICK_SOFTIRQS)
		apmu_latency_probe_hold();
	local_irq_restore(flags);
}

static u32 waits_work_number(const struct work_struct *work)
{
	return (unsigned long)work / sizeof(long);
}

static void waits_work_queue(void *data, APMU_QUEUE_WORK_CPU cpu, struct pool_workqueue *queue,
			     struct work_struct *work)
{
	waits_write_change(APMU_REC_WORK_QUEUE, current, waits_work_number(work), NULL);
}

static void waits_work_start(void *data, struct work_struct *work)
{
	waits_write_change(APMU_REC_WORK_START, current, waits_work_number(work), work->func);
}

static void waits_work_end(void *data, struct work_struct *work, work_func_t function)
{
	waits_write_change(APMU_REC_WORK_END, current, waits_work_number(work), NULL);
}

/* Disks and memory */

static void waits_write_label(enum apmu_label kind, const char *text)
{
	unsigned long flags;
	struct apmu_lane *lane = waits_enter(&flags);

	if (!lane)
		return;
	apmu_label_write(lane, kind, current, text, apmu_now());
	local_irq_restore(flags);
}

#ifdef CONFIG_BLOCK
static void waits_bio_done(void *data, struct request_queue *queue, struct bio *bio)
{
	if (bio && apmu_bio_disk(bio))
		waits_write_label(APMU_LABEL_DISK, apmu_bio_disk(bio)->disk_name);
}

static void waits_request_done(void *data, struct request *request, APMU_BLOCK_STATUS status,
			       unsigned int bytes)
{
	waits_bio_done(data, request->q, request->bio);
}
#endif

/* Context: the page is locked, so its file stays. Only a mapped one can be faulted in. */
static void waits_page_added(void *data, APMU_CACHE_PAGE *page)
{
	struct inode *inode = page->mapping->host;
	struct hlist_node *alias;

	if (!current->mm || !mapping_mapped(page->mapping) || this_cpu_read(waits_cpus.file) == inode)
		return;
	this_cpu_write(waits_cpus.file, inode);
	rcu_read_lock();
	alias = READ_ONCE(inode->i_dentry.first);
	if (alias)
		waits_write_label(APMU_LABEL_FILE,
				  READ_ONCE(hlist_entry(alias, struct dentry, d_u.d_alias)->d_name.name));
	rcu_read_unlock();
}

static void waits_reclaim_begin(void *data, int order, gfp_t flags)
{
	waits_write_change(APMU_REC_RECLAIM, current, true, NULL);
}

static void waits_reclaim_end(void *data, unsigned long pages)
{
	waits_write_change(APMU_REC_RECLAIM, current, false, NULL);
}

static struct apmu_tracepoint waits_tracepoints[] = {
	{ "sched_switch", waits_switch },
	{ "sched_waking", waits_waking },
	{ "sched_migrate_task", waits_migrate },
	{ "hrtimer_expire_exit", waits_timer_exit },
	{ "hrtimer_expire_entry", waits_timer_entry },
	{ "softirq_entry", waits_softirq_entry },
	{ "softirq_exit", waits_softirq_exit },
	{ "softirq_raise", waits_softirq_raise },
	{ "workqueue_queue_work", waits_work_queue },
	{ "workqueue_execute_start", waits_work_start },
	{ "workqueue_execute_end", waits_work_end },
	{ "mm_filemap_add_to_page_cache", waits_page_added },
	{ "mm_vmscan_direct_reclaim_begin", waits_reclaim_begin },
	{ "mm_vmscan_direct_reclaim_end", waits_reclaim_end },
#ifdef CONFIG_CFS_BANDWIDTH
	{ "sched_wakeup", waits_woken },
#endif
#ifdef CONFIG_MEMCG
	{ "mm_vmscan_memcg_reclaim_begin", waits_reclaim_begin },
	{ "mm_vmscan_memcg_reclaim_end", waits_reclaim_end },
#endif
#ifdef CONFIG_BLOCK
	{ "block_rq_complete", waits_request_done },
	{ "block_bio_complete", waits_bio_done },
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
	for_each_possible_cpu(cpu)
		per_cpu(waits_cpus, cpu).due_ns = 0;
	return apmu_tracepoints_attach(waits_tracepoints);
}

void apmu_waits_stop(void)
{
	apmu_tracepoints_detach(waits_tracepoints);
}
