/* SPDX-License-Identifier: GPL-2.0 */
/* Where each kernel keeps a sleeping lock's owner and its waiters. */
#ifndef APMU_COMPAT_LOCKS_H
#define APMU_COMPAT_LOCKS_H

#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>

/* As an offset: this kernel keeps none. On RT both kinds are rt_mutexes. */
#define APMU_NO_OWNER SIZE_MAX

#ifdef APMU_HAVE_RT_MUTEX_BASE
#define APMU_RT_MUTEX_OWNER offsetof(struct rt_mutex_base, owner)
#else
#define APMU_RT_MUTEX_OWNER offsetof(struct rt_mutex, owner)
#endif

/* A lock has either the head of a list of waiters, or a pointer into a ring of them. */
#ifdef APMU_HAVE_FIRST_WAITER
#define APMU_WAITERS_HAVE_HEAD	false
#define APMU_WAITERS(type)	offsetof(type, first_waiter)
#define apmu_blocked_on(task)	((unsigned long)READ_ONCE((task)->blocked_on))
#else
#define APMU_WAITERS_HAVE_HEAD	true
#define APMU_WAITERS(type)	offsetof(type, wait_list)
#define apmu_blocked_on(task)	0UL
#endif

#if !defined(CONFIG_PREEMPT_RT) && (defined(APMU_HAVE_MUTEX_FLAGS) || \
	defined(CONFIG_MUTEX_SPIN_ON_OWNER) || defined(CONFIG_DEBUG_MUTEXES))
#define APMU_MUTEX_OWNER	offsetof(struct mutex, owner)
#define APMU_MUTEX_WAITERS	APMU_WAITERS(struct mutex)
#else
#define APMU_MUTEX_OWNER	APMU_NO_OWNER
#define APMU_MUTEX_WAITERS	0
#endif

#if !defined(CONFIG_PREEMPT_RT) && \
	(defined(APMU_HAVE_RWSEM_FLAGS) || defined(CONFIG_RWSEM_SPIN_ON_OWNER))
#define APMU_RWSEM_COUNT	offsetof(struct rw_semaphore, count)
#define APMU_RWSEM_OWNER	offsetof(struct rw_semaphore, owner)
#define APMU_RWSEM_WAITERS	APMU_WAITERS(struct rw_semaphore)
#else
#define APMU_RWSEM_COUNT	0
#define APMU_RWSEM_OWNER	APMU_NO_OWNER
#define APMU_RWSEM_WAITERS	0
#endif

#if defined(APMU_HAVE_RWSEM_FLAGS) || defined(CONFIG_PREEMPT_RT)
#define APMU_RWSEMS_NAME_READERS true
#else
#define APMU_RWSEMS_NAME_READERS false
#endif

/* Whether these are the words of an rwsem that has an owner and waiters. */
static inline bool apmu_rwsem_is_awaited(unsigned long count, unsigned long owner)
{
#ifdef APMU_HAVE_RWSEM_FLAGS
	const unsigned long writer = 1, waiters = 2, handoff = 4, readers = GENMASK(19, 8);
	const unsigned long read_owned = 1;

	count &= ~handoff;
	if (owner & read_owned)
		return count & readers && (count & ~readers) == waiters;
	return count == (writer | waiters);
#else
	/* The upper half goes down by one for the writer, and by one for the waiters. */
	return count == 1 - (2UL << BITS_PER_LONG / 2);
#endif
}

#endif
