// SPDX-License-Identifier: GPL-2.0
/*
 * The start and end of IRQ threads' work, by swapping each action's thread_fn.
 * No kernel has tracepoints for these.
 *
 * Actions are reached only under their descriptor's lock, and no pointer to one is
 * kept. free_irq() unlinks an action first and stops its thread afterwards, so a wrap
 * that no action leads to any more is freed only once its IRQ has been seen idle.
 *
 * A thread may be stuck in its driver, with the wrapper on its stack, long after
 * the session. So a wrap outlives its session until the IRQ is seen idle, holds
 * the module meanwhile, and is taken over by a session that comes in between.
 */
#include <linux/delay.h>
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "context/stack.h"
#include "counter/source.h"
#include "hooks/irq.h"
#include "latency/latency_probe.h"
#include "victims/task_poll.h"

/* A thread kept waiting this long gets the stack of the task that gave way. */
#define LONG_WAIT_NS (50 * NSEC_PER_USEC)

/* A session's end waits this long for busy threads, so that rmmod can follow at once. */
#define REAP_WAIT_US	30000
#define REAP_STEP_US	300
#define REAP_JIFFIES	(HZ / 10)

struct thread_wrap {
	struct hlist_node node;
	struct apmu_thread_line line;
	irq_handler_t function;
	void *dev_id;
	struct task_struct *task;	/* NULL if it runs in its parent IRQ's thread */
	struct apmu_victim *victim;	/* NULL outside a session, or if there was no room */
	bool secondary;
	bool claimed;			/* by an action, in the scan that is going on */
	bool retired;			/* no action leads to the wrapper any more */
	struct rcu_head rcu;
};

static DEFINE_HASHTABLE(wraps, 5);
static DEFINE_MUTEX(wraps_lock);

/* For the next action, since nothing can be allocated under a descriptor's lock. */
static struct thread_wrap *spare;

/* Context: IRQs off. */
static struct thread_wrap *thread_find(unsigned int irq, void *dev_id, struct task_struct *task)
{
	struct thread_wrap *wrap, *nested = NULL;

	/*
	 * A forced thread and its secondary share a dev_id, and differ in task. A
	 * parent's thread may call any action, even one with a thread of its own;
	 * the newest wrap is then the one in force.
	 */
	hash_for_each_possible_rcu_notrace(wraps, wrap, node, irq) {
		if (wrap->line.irq != irq)
			continue;
		if (wrap->task == task)
			return wrap;
		if (!nested && wrap->dev_id == dev_id && !wrap->secondary)
			nested = wrap;
	}
	return nested;
}

static void thread_write(struct apmu_lane *lane, u8 type, unsigned int irq,
			 struct task_struct *task, u64 now_ns, u32 attached)
{
	struct apmu_rec_thread rec = { .task = apmu_task_field(task), .sleeps = task->nvcsw };

	apmu_task_name(lane, task, now_ns);
	apmu_lane_write(lane, now_ns, type, irq, &rec.head, sizeof(rec), attached);
}

void apmu_thread_woken(struct apmu_lane *lane, unsigned int irq, struct task_struct *task,
		       u64 now_ns)
{
	struct thread_wrap *wrap = task ? thread_find(irq, NULL, task) : NULL;
	struct apmu_victim *victim;

	if (!wrap || wrap->task != task || READ_ONCE(wrap->retired))
		return;
	thread_write(lane, APMU_REC_THREAD_WAKE, irq, task, now_ns, 0);
	victim = READ_ONCE(wrap->victim);
	if (victim)
		apmu_victim_woken(victim, now_ns);
}

/* The task that stood in the way is stopped right where it let go of the CPU. */
static u32 thread_blocker_stack(struct apmu_lane *lane, const struct apmu_victim *victim,
				u64 now_ns)
{
	struct task_struct *blocker;

	if (!victim || !victim->woken || !victim->blocker ||
	    (s64)(now_ns - victim->woken_ns) < LONG_WAIT_NS)
		return 0;
	blocker = apmu_task_find(victim->blocker);
	if (!blocker || apmu_task_switches(blocker) != victim->blocker_switches + 1)
		return 0;
	return apmu_stack_capture_stopped(lane, blocker);
}

/* Context: IRQs off. */
static void thread_start(struct thread_wrap *wrap)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	struct apmu_victim *victim = READ_ONCE(wrap->victim);
	u64 now_ns = apmu_now();
	u32 attached = 0;

	if (lane->live) {
		apmu_running_notice(lane, now_ns);
		attached = thread_blocker_stack(lane, victim, now_ns);
	}
	if (victim)
		apmu_victim_begin_work(lane, victim, now_ns);
	if (!lane->live)
		return;
	attached += apmu_source_put_counts(lane->scratch + attached);
	thread_write(lane, APMU_REC_THREAD_START, wrap->line.irq, current, now_ns, attached);
}

/*
 * A handler that was forced into a thread asks for its action's secondary. The kernel
 * wakes that only after the pending softirqs, and they are part of its wait.
 *
 * Context: IRQs off, as for the next.
 */
static void thread_wake_secondary(struct apmu_lane *lane, const struct thread_wrap *primary,
				  u64 now_ns)
{
	unsigned int irq = primary->line.irq;
	struct thread_wrap *wrap;

	hash_for_each_possible_rcu_notrace(wraps, wrap, node, irq)
		if (wrap->line.irq == irq && wrap->dev_id == primary->dev_id && wrap->secondary)
			apmu_thread_woken(lane, irq, wrap->task, now_ns);
}

static void thread_end(struct thread_wrap *wrap, irqreturn_t ret)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	struct apmu_victim *victim = READ_ONCE(wrap->victim);
	u64 now_ns = apmu_now();

	if (lane->live) {
		apmu_running_notice(lane, now_ns);
		if (apmu_task_poll_any())
			apmu_latency_probe_poll(lane, now_ns, APMU_LOOK_WIDELY);
		if (ret == IRQ_WAKE_THREAD && !wrap->secondary)
			thread_wake_secondary(lane, wrap, now_ns);
		thread_write(lane, APMU_REC_THREAD_END, wrap->line.irq, current, now_ns,
			     apmu_source_put_counts(lane->scratch));
	}
	if (victim)
		apmu_victim_end_work(lane, victim, now_ns);
}

/* Context: an IRQ thread; IRQs are off if threading was forced. */
static irqreturn_t thread_wrapper(int irq, void *dev_id)
{
	struct thread_wrap *wrap;
	unsigned long flags;
	irqreturn_t ret;

	/* Pairs with the release in thread_wrap_action(): the caller has read thread_fn. */
	smp_rmb();
	flags = apmu_irqs_save();
	wrap = thread_find(irq, dev_id, current);
	thread_start(wrap);
	apmu_irqs_restore(flags);

	ret = READ_ONCE(wrap->function)(irq, dev_id);

	flags = apmu_irqs_save();
	thread_end(wrap, ret);
	apmu_irqs_restore(flags);
	return ret;
}

/* Context: wraps_lock, from here on. */
static struct thread_wrap *thread_wrap_new(unsigned int irq, const struct irqaction *action)
{
	struct thread_wrap *wrap = spare;

	if (!wrap)
		return NULL;
	spare = NULL;
	wrap->line.irq = irq;
	wrap->dev_id = action->dev_id;
	wrap->retired = true;
	if (action->thread)
		wrap->task = get_task_struct(action->thread);
	__module_get(THIS_MODULE);
	hash_add_rcu(wraps, &wrap->node, irq);
	return wrap;
}

static void thread_wrap_free(struct rcu_head *rcu)
{
	struct thread_wrap *wrap = container_of(rcu, struct thread_wrap, rcu);

	if (wrap->task)
		put_task_struct(wrap->task);
	kfree(wrap);
}

static void thread_wrap_retire(struct thread_wrap *wrap)
{
	struct apmu_victim *victim = wrap->victim;

	WRITE_ONCE(wrap->retired, true);
	WRITE_ONCE(wrap->victim, NULL);
	apmu_victim_remove(victim);
}

/* The module's exit waits for whoever calls this, and for the callback. */
static void thread_wrap_remove(struct thread_wrap *wrap)
{
	hash_del_rcu(&wrap->node);
	thread_wrap_retire(wrap);
	call_rcu(&wrap->rcu, thread_wrap_free);
	module_put(THIS_MODULE);
}

static struct thread_wrap *thread_of_action(unsigned int irq, const struct irqaction *action)
{
	struct thread_wrap *wrap;

	hash_for_each_possible(wraps, wrap, node, irq)
		if (wrap->line.irq == irq && wrap->task == action->thread &&
		    wrap->dev_id == action->dev_id)
			return wrap;
	return NULL;
}

/* Returns false if it needs a spare. Context: also desc->lock. */
static bool thread_wrap_action(struct irq_desc *desc, struct irqaction *action, bool secondary)
{
	unsigned int irq = irq_desc_get_irq(desc);
	struct thread_wrap *wrap;

	if (!action || !action->thread_fn)
		return true;
	wrap = thread_of_action(irq, action) ?: thread_wrap_new(irq, action);
	if (!wrap)
		return false;
	wrap->line.mask = action->thread_mask;
	wrap->line.shared = desc->action->next || desc->action->secondary;
	wrap->secondary = secondary;
	wrap->claimed = true;
	if (action->thread_fn != thread_wrapper) {
		WRITE_ONCE(wrap->function, action->thread_fn);
		/* Pairs with the barrier in thread_wrapper(). */
		smp_store_release(&action->thread_fn, thread_wrapper);
	}
	return true;
}

/* Returns true if it needs a spare. Context: also desc->lock, as for the next. */
static bool thread_wrap_line(struct irq_desc *desc, void *unused)
{
	struct irqaction *action;
	bool whole = true;

	for (action = desc->action; action; action = action->next) {
		whole &= thread_wrap_action(desc, action, false);
		whole &= thread_wrap_action(desc, action->secondary, true);
	}
	return !whole;
}

static bool thread_line_is_busy(struct irq_desc *desc, void *unused)
{
	return irqd_irq_inprogress(&desc->irq_data) || atomic_read(&desc->threads_active);
}

/* Whether no thread of the IRQ is in the wrapper, or on its way there or back. */
static bool thread_line_is_idle(unsigned int irq)
{
	return !apmu_desc_visit(irq, thread_line_is_busy, NULL);
}

static void thread_wrap_enlist(struct thread_wrap *wrap)
{
	if (wrap->retired && wrap->task) {
		/* The hooks reach the victim through its pointer alone. */
		smp_store_release(&wrap->victim, apmu_victim_add_thread(wrap->task, &wrap->line));
	}
	WRITE_ONCE(wrap->retired, false);
	wrap->claimed = false;
}

/* Puts to work the wraps that an action has claimed, and frees the others when it can. */
static void thread_sweep(unsigned int irq)
{
	struct thread_wrap *wrap;
	struct hlist_node *next;
	bool threaded = false;

	hash_for_each_possible_safe(wraps, wrap, next, node, irq) {
		if (wrap->line.irq != irq)
			continue;
		if (wrap->claimed) {
			thread_wrap_enlist(wrap);
		} else if (thread_line_is_idle(irq)) {
			thread_wrap_remove(wrap);
			continue;
		}
		threaded = true;
	}
	WRITE_ONCE(apmu_irq_slots[irq].threaded, threaded);
}

void apmu_thread_scan(unsigned int irq)
{
	mutex_lock(&wraps_lock);
	while (apmu_desc_visit(irq, thread_wrap_line, NULL)) {
		spare = kzalloc(sizeof(*spare), GFP_KERNEL);
		if (!spare)
			break;
	}
	thread_sweep(irq);
	mutex_unlock(&wraps_lock);
}

/* Frees the retired wraps that no thread can reach, and returns whether any are left. */
static bool threads_reap(void)
{
	struct thread_wrap *wrap;
	struct hlist_node *next;
	unsigned int bucket;
	bool left = false;

	mutex_lock(&wraps_lock);
	hash_for_each_safe(wraps, bucket, next, wrap, node) {
		if (!wrap->retired)
			continue;
		if (thread_line_is_idle(wrap->line.irq))
			thread_wrap_remove(wrap);
		else
			left = true;
	}
	mutex_unlock(&wraps_lock);
	return left;
}

static void threads_reap_later(struct work_struct *work)
{
	if (threads_reap())
		schedule_delayed_work(to_delayed_work(work), REAP_JIFFIES);
}

static DECLARE_DELAYED_WORK(reap_work, threads_reap_later);

static void thread_restore_action(const struct thread_wrap *wrap, struct irqaction *action)
{
	if (action && action->thread_fn == thread_wrapper && action->thread == wrap->task &&
	    action->dev_id == wrap->dev_id)
		WRITE_ONCE(action->thread_fn, wrap->function);
}

static bool thread_restore_line(struct irq_desc *desc, void *wrap)
{
	struct irqaction *action;

	for (action = desc->action; action; action = action->next) {
		thread_restore_action(wrap, action);
		thread_restore_action(wrap, action->secondary);
	}
	return true;
}

void apmu_threads_restore(void)
{
	u64 end_ns = ktime_get_ns() + REAP_WAIT_US * NSEC_PER_USEC;
	struct thread_wrap *wrap;
	unsigned int bucket;

	mutex_lock(&wraps_lock);
	hash_for_each(wraps, bucket, wrap, node) {
		apmu_desc_visit(wrap->line.irq, thread_restore_line, wrap);
		thread_wrap_retire(wrap);
	}
	mutex_unlock(&wraps_lock);
	/* A thread that becomes busy after we have seen it idle finds its own function. */
	smp_mb();
	while (threads_reap()) {
		if (ktime_get_ns() > end_ns) {
			schedule_delayed_work(&reap_work, REAP_JIFFIES);
			return;
		}
		usleep_range(REAP_STEP_US, 2 * REAP_STEP_US);
	}
}

void apmu_threads_exit(void)
{
	cancel_delayed_work_sync(&reap_work);
	rcu_barrier();
	kfree(spare);
}
