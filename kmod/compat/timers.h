/* SPDX-License-Identifier: GPL-2.0 */
/* How each kernel queues a CPU's timers. */
#ifndef APMU_COMPAT_TIMERS_H
#define APMU_COMPAT_TIMERS_H

#include <linux/hrtimer.h>
#include <linux/timerqueue.h>

#ifdef APMU_HAVE_HRTIMER_BASES
#include <linux/hrtimer_bases.h>
#endif

#ifdef APMU_HAVE_LINKED_TIMERS
#define apmu_timer_first(base) \
	rb_entry_safe(timerqueue_linked_first(&(base)->active), struct hrtimer, node)
#define apmu_timer_next(timer) \
	rb_entry_safe(timerqueue_linked_next(&(timer)->node), struct hrtimer, node)
#else
#define apmu_timer_first(base) \
	rb_entry_safe(timerqueue_getnext(&(base)->active), struct hrtimer, node)

/* A call to the kernel's would have a hook save more registers than this takes instructions. */
static __always_inline struct hrtimer *apmu_timer_next(const struct hrtimer *timer)
{
	const struct rb_node *from = &timer->node.node;
	struct rb_node *to = from->rb_right;

	if (to) {
		while (unlikely(to->rb_left))
			to = to->rb_left;
	} else {
		for (to = rb_parent(from); to && unlikely(to->rb_right == from); to = rb_parent(to))
			from = to;
	}
	return rb_entry_safe(to, struct hrtimer, node.node);
}
#endif

/* Later kernels mark it as private, for sparse. */
static inline void *apmu_timer_function(const struct hrtimer *timer)
{
	return *(void *__force const *)&timer->function;
}

/* The timer whose function is being run for @base, or NULL. */
static inline const struct hrtimer *apmu_timer_running(const struct hrtimer_clock_base *base)
{
#ifdef APMU_HAVE_SOFT_TIMERS
	return READ_ONCE(base->running);
#else
	return READ_ONCE(base->cpu_base->running);
#endif
}

/* The time that hrtimer_expire_entry passes: by address, until 7.1. */
#define apmu_expiry_ns(now) ktime_to_ns(*_Generic((now), ktime_t * : (now), default : &(now)))

/* When the CPU's next timer interrupt is due. Only of use where timers are fine. */
static inline u64 apmu_timers_due_ns(const struct hrtimer_cpu_base *timers)
{
#if defined(CONFIG_HIGH_RES_TIMERS) || defined(APMU_HAVE_SOFT_TIMERS)
	return ktime_to_ns(READ_ONCE(timers->expires_next));
#else
	return KTIME_MAX;
#endif
}

#endif
