/* SPDX-License-Identifier: GPL-2.0 */
/* The part of backport.h for tasks, RCU and CPUs. */
#ifndef APMU_BACKPORT_SCHED_H
#define APMU_BACKPORT_SCHED_H

#ifdef APMU_HAVE_SCHED_HEADERS
#include <linux/sched/clock.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#else
#define mmget(mm) atomic_inc(&(mm)->mm_users)
#endif

#if defined(CONFIG_PREEMPT) && !defined(CONFIG_PREEMPTION)
#define CONFIG_PREEMPTION 1
#endif

#ifndef in_task
#define in_task() (!(preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)))
#endif

#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif

#ifndef APMU_HAVE_GET_TASK_RESULT
static inline struct task_struct *apmu_get_task(struct task_struct *task)
{
	get_task_struct(task);
	return task;
}

#undef get_task_struct
#define get_task_struct apmu_get_task
#endif

#ifdef APMU_HAVE_TASK_STATE
#define apmu_task_raw_state(task) READ_ONCE((task)->__state)
#elif defined(APMU_HAVE_IDLE_WORKERS)
#define apmu_task_raw_state(task) READ_ONCE((task)->state)
#else
/* Here a kworker with nothing to do sleeps interruptibly, which one at work hardly ever does. */
static inline long apmu_task_raw_state(const struct task_struct *task)
{
	long state = READ_ONCE(task->state);

	return state == TASK_INTERRUPTIBLE && task->flags & PF_WQ_WORKER ? TASK_IDLE : state;
}
#endif

#ifndef APMU_HAVE_TASK_STATE_INDEX
#define APMU_INDEX_PARKED	7
#define APMU_INDEX_IDLE		8

static inline unsigned int task_state_index(struct task_struct *task)
{
	long state = apmu_task_raw_state(task);

	if (state == TASK_PARKED)
		return APMU_INDEX_PARKED;
	return state == TASK_IDLE ? APMU_INDEX_IDLE : fls((state | task->exit_state) & TASK_REPORT);
}
#endif

#ifndef APMU_HAVE_KTHREAD_USE_MM
#include <linux/mmu_context.h>
#define kthread_use_mm		use_mm
#define kthread_unuse_mm	unuse_mm
#endif

#ifndef APMU_HAVE_SCHED_SET_FIFO
#ifdef APMU_HAVE_SCHED_HEADERS
#include <uapi/linux/sched/types.h>
#endif
#define sched_set_fifo(task) \
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param){ MAX_RT_PRIO / 2 })
#endif

/* Here a plain grace period need not wait for code that has IRQs off, as our hooks have. */
#ifdef APMU_HAVE_RCU_FLAVOURS
static inline void apmu_synchronize_both(void)
{
	synchronize_rcu();
	synchronize_sched();
}

#undef call_rcu
#define call_rcu	call_rcu_sched
#define rcu_barrier	rcu_barrier_sched
#define synchronize_rcu	apmu_synchronize_both
#endif

#ifndef APMU_HAVE_CPUS_READ_LOCK
#define cpus_read_lock		get_online_cpus
#define cpus_read_unlock	put_online_cpus
#endif

#ifndef APMU_HAVE_CPUHP
#define CPUHP_AP_ONLINE_DYN	0
#define cpuhp_setup_state	apmu_cpuhp_setup
#define cpuhp_remove_state	apmu_cpuhp_remove

int apmu_cpuhp_setup(int kind, const char *name, int (*start)(unsigned int cpu),
		     int (*stop)(unsigned int cpu));
void apmu_cpuhp_remove(int state);
#endif

#endif
