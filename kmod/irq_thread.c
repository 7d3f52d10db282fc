// SPDX-License-Identifier: GPL-2.0
/*
 * The start and end of IRQ threads' work, by swapping each action's thread_fn.
 * No kernel has tracepoints for these.
 *
 * free_irq() unlinks an action first and stops its thread afterwards, all under
 * desc->request_mutex. Whoever holds that mutex therefore sees every action
 * that can still call the wrapper, and no irqaction pointer is ever kept.
 */
#include <linux/delay.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "irq.h"
#include "source.h"
#include "stack.h"
#include "watch.h"

/* A thread kept waiting this long gets the stack of the task that gave way. */
#define LONG_WAIT_NS (50 * NSEC_PER_USEC)

struct thread_wrap {
	struct hlist_node node;
	irq_handler_t function;
	void *dev_id;
	struct task_struct *task;	/* NULL if it runs in its parent IRQ's thread */
	struct apmu_victim *victim;	/* NULL if there was no room for it */
	bool secondary, in_use;
	struct rcu_head rcu;
};

/* Context: IRQs off, or the IRQ's request_mutex. */
static struct thread_wrap *thread_find(unsigned int irq, void *dev_id, struct task_struct *task)
{
	struct thread_wrap *wrap, *nested = NULL;

	/*
	 * A forced thread and its secondary share a dev_id, and differ in task. A
	 * parent's thread may call any action, even one with a thread of its own;
	 * the newest wrap is then the one in force.
	 */
	hlist_for_each_entry_rcu(wrap, &apmu_irq_slots[irq].threads, node, true) {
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
	struct thread_wrap *wrap;

	if (!task || irq >= apmu_nr_irq_slots)
		return;
	wrap = thread_find(irq, NULL, task);
	if (!wrap || wrap->task != task)
		return;
	thread_write(lane, APMU_REC_THREAD_WAKE, irq, task, now_ns, 0);
	if (wrap->victim)
		apmu_victim_woken(wrap->victim, now_ns);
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
static void thread_start(struct thread_wrap *wrap, unsigned int irq)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	u64 now_ns = apmu_now();
	u32 attached;

	if (lane->live) {
		apmu_switch_notice(lane, now_ns);
		attached = thread_blocker_stack(lane, wrap->victim, now_ns);
		attached += apmu_source_put_counts(lane->scratch + attached);
		thread_write(lane, APMU_REC_THREAD_START, irq, current, now_ns, attached);
	}
	if (wrap->victim)
		apmu_victim_working(wrap->victim, true);
}

/* Context: IRQs off. */
static void thread_end(struct thread_wrap *wrap, unsigned int irq)
{
	struct apmu_lane *lane = this_cpu_ptr(&apmu_irq_lane);
	u64 now_ns = apmu_now();

	if (wrap->victim)
		apmu_victim_working(wrap->victim, false);
	if (!lane->live)
		return;
	apmu_switch_notice(lane, now_ns);
	if (apmu_watch_any())
		apmu_watch_look(lane, now_ns, APMU_LOOK_FOLLOW_UP);
	thread_write(lane, APMU_REC_THREAD_END, irq, current, now_ns,
		     apmu_source_put_counts(lane->scratch));
}

/* Context: an IRQ thread; IRQs are off if threading was forced. */
static irqreturn_t thread_wrapper(int irq, void *dev_id)
{
	struct thread_wrap *wrap;
	unsigned long flags;
	irqreturn_t ret;

	/* Pairs with the release in thread_wrap_action(): the caller has read thread_fn. */
	smp_rmb();
	local_irq_save(flags);
	wrap = thread_find(irq, dev_id, current);
	thread_start(wrap, irq);
	local_irq_restore(flags);

	ret = READ_ONCE(wrap->function)(irq, dev_id);

	local_irq_save(flags);
	thread_end(wrap, irq);
	local_irq_restore(flags);
	return ret;
}

static struct thread_wrap *thread_wrap_new(unsigned int irq, const struct irqaction *action)
{
	struct thread_wrap *wrap = kzalloc(sizeof(*wrap), GFP_KERNEL);

	if (!wrap)
		return NULL;
	wrap->dev_id = action->dev_id;
	if (action->thread) {
		wrap->task = get_task_struct(action->thread);
		wrap->victim = apmu_victim_add_thread(action->thread);
	}
	hlist_add_head_rcu(&wrap->node, &apmu_irq_slots[irq].threads);
	return wrap;
}

static struct thread_wrap *thread_of_action(unsigned int irq, const struct irqaction *action)
{
	struct thread_wrap *wrap;

	hlist_for_each_entry(wrap, &apmu_irq_slots[irq].threads, node)
		if (wrap->task == action->thread && wrap->dev_id == action->dev_id)
			return wrap;
	return NULL;
}

/* Context: request_mutex, as for the next. */
static void thread_wrap_action(unsigned int irq, struct irqaction *action, bool secondary)
{
	struct thread_wrap *wrap;

	if (!action || !action->thread_fn)
		return;
	wrap = thread_of_action(irq, action) ?: thread_wrap_new(irq, action);
	if (!wrap)
		return;
	wrap->secondary = secondary;
	wrap->in_use = true;
	if (action->thread_fn == thread_wrapper)
		return;
	WRITE_ONCE(wrap->function, action->thread_fn);
	/* Pairs with the barrier in thread_wrapper(). */
	smp_store_release(&action->thread_fn, thread_wrapper);
}

static void thread_restore_action(unsigned int irq, struct irqaction *action)
{
	if (action && action->thread_fn == thread_wrapper)
		WRITE_ONCE(action->thread_fn, thread_of_action(irq, action)->function);
}

static void thread_wrap_free(struct rcu_head *rcu)
{
	struct thread_wrap *wrap = container_of(rcu, struct thread_wrap, rcu);

	if (wrap->task)
		put_task_struct(wrap->task);
	kfree(wrap);
}

/* Frees the wraps that no action has claimed, and unmarks the others. */
static void thread_sweep(unsigned int irq)
{
	struct thread_wrap *wrap;
	struct hlist_node *next;

	hlist_for_each_entry_safe(wrap, next, &apmu_irq_slots[irq].threads, node) {
		if (wrap->in_use) {
			wrap->in_use = false;
			continue;
		}
		hlist_del_rcu(&wrap->node);
		apmu_victim_remove(wrap->victim);
		call_rcu(&wrap->rcu, thread_wrap_free);
	}
}

void apmu_thread_scan(unsigned int irq)
{
	struct irqaction *action;
	struct irq_desc *desc;

	if (hlist_empty(&apmu_irq_slots[irq].threads) && !apmu_desc_in_use(irq))
		return;
	desc = apmu_desc_get(irq);
	if (!desc) {
		thread_sweep(irq);
	} else if (mutex_trylock(&desc->request_mutex)) {
		/* A per-CPU IRQ has no thread, and is freed without the mutex. */
		action = desc->status_use_accessors & IRQ_PER_CPU_DEVID ? NULL : desc->action;
		for (; action; action = action->next) {
			thread_wrap_action(irq, action, false);
			thread_wrap_action(irq, action->secondary, true);
		}
		thread_sweep(irq);
		mutex_unlock(&desc->request_mutex);
	}
	apmu_desc_put(desc);
}

/* Returns when no thread is in the wrapper, or on its way there. */
static void thread_drain(unsigned int irq, struct irq_desc *desc)
{
	/* On a nested IRQ, which sleeps while in progress, synchronize_irq() would spin. */
	while (irqd_irq_inprogress(&desc->irq_data))
		usleep_range(200, 400);
	if (!(desc->status_use_accessors & IRQ_NESTED_THREAD) || atomic_read(&desc->threads_active))
		synchronize_irq(irq);
}

void apmu_thread_restore(unsigned int irq)
{
	struct irqaction *action;
	struct irq_desc *desc;

	if (hlist_empty(&apmu_irq_slots[irq].threads))
		return;
	desc = apmu_desc_get(irq);
	if (desc) {
		mutex_lock(&desc->request_mutex);
		raw_spin_lock_irq(&desc->lock);
		for (action = desc->action; action; action = action->next) {
			thread_restore_action(irq, action);
			thread_restore_action(irq, action->secondary);
		}
		raw_spin_unlock_irq(&desc->lock);
		/* A thread may be waiting for a driver that is waiting for the mutex. */
		mutex_unlock(&desc->request_mutex);
		thread_drain(irq, desc);
	}
	apmu_desc_put(desc);
	thread_sweep(irq);
}
