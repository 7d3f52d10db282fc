// SPDX-License-Identifier: GPL-2.0
/*
 * A task asleep on a mutex or an rwsem has a waiter on its stack: a list node,
 * then a pointer to the task. The list leads to the lock, and the lock names
 * its owner. An rt_mutex waiter has the task and then the lock.
 *
 * No lock is taken, so anything may change underfoot. Every read is one that
 * cannot fault, from memory that is known to be RAM, and an owner is believed
 * only if the PID table leads back to the same task.
 */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/uaccess.h>

#include "owner.h"
#include "task.h"

#define SCAN_WORDS	64
#define MAX_WAITERS	4
#define OWNER_FLAGS	7UL

#define PAR_FAULT		BIT(0)
#define PAR_MEMORY_TYPE_SHIFT	60	/* zero there means a device */

/* A stale pointer could lead to a device's registers, which a read may disturb. */
static bool owner_is_ram(unsigned long address)
{
	u64 saved, result;

	if (!IS_ALIGNED(address, sizeof(long)) || address < PAGE_OFFSET)
		return false;
	/* Ask the MMU. KVM keeps a guest's PAR_EL1 in the register, so put it back. */
	saved = read_sysreg(par_el1);
	asm volatile("at s1e1r, %0" : : "r" (address));
	isb();
	result = read_sysreg(par_el1);
	write_sysreg(saved, par_el1);
	return !(result & PAR_FAULT) && result >> PAR_MEMORY_TYPE_SHIFT;
}

static unsigned long owner_peek(unsigned long address)
{
	unsigned long value;

	if (!owner_is_ram(address) || copy_from_kernel_nofault(&value, (void *)address,
							       sizeof(value)))
		return 0;
	return value;
}

static bool owner_accept(struct apmu_owner *owner, struct task_struct *sleeper,
			 enum apmu_lock_kind kind, unsigned long lock, size_t offset)
{
	struct task_struct *task = (void *)(owner_peek(lock + offset) & ~OWNER_FLAGS);
	pid_t tid;

	if (task == sleeper || !owner_is_ram((unsigned long)task) ||
	    copy_from_kernel_nofault(&tid, &task->pid, sizeof(tid)) || apmu_task_find(tid) != task)
		return false;
	*owner = (struct apmu_owner){ .kind = kind, .lock = lock, .task = task };
	return true;
}

/* Walks back from the waiter at @node to the list's head, which is in the lock. */
static bool owner_from_waiter(struct apmu_owner *owner, struct task_struct *sleeper,
			      unsigned long node, unsigned long prev)
{
#ifndef CONFIG_PREEMPT_RT
	unsigned int i;

	for (i = 0; i < MAX_WAITERS && owner_peek(prev) == node; i++) {
		if (owner_accept(owner, sleeper, APMU_LOCK_MUTEX,
				 prev - offsetof(struct mutex, wait_list),
				 offsetof(struct mutex, owner)) ||
		    owner_accept(owner, sleeper, APMU_LOCK_RWSEM,
				 prev - offsetof(struct rw_semaphore, wait_list),
				 offsetof(struct rw_semaphore, owner)))
			return true;
		node = prev;
		prev = owner_peek(node + offsetof(struct list_head, prev));
	}
#endif
	return false;
}

static bool owner_from_rt_waiter(struct apmu_owner *owner, struct task_struct *sleeper)
{
#ifdef CONFIG_RT_MUTEXES
	unsigned long *waiter = (unsigned long *)READ_ONCE(sleeper->pi_blocked_on);
	unsigned long words[16];
	unsigned int i;

	if (!waiter || copy_from_kernel_nofault(words, waiter, sizeof(words)))
		return false;
	for (i = 0; i + 1 < ARRAY_SIZE(words); i++)
		if (words[i] == (unsigned long)sleeper)
			return owner_accept(owner, sleeper, APMU_LOCK_RT_MUTEX, words[i + 1],
					    APMU_RT_MUTEX_OWNER);
#endif
	return false;
}

bool apmu_owner_find(struct task_struct *sleeper, struct apmu_owner *owner)
{
	unsigned long *stack = (unsigned long *)thread_saved_sp(sleeper);
	unsigned long words[SCAN_WORDS];
	unsigned int i;

	if (owner_from_rt_waiter(owner, sleeper))
		return true;
	if (copy_from_kernel_nofault(words, stack, sizeof(words)))
		return false;
	for (i = 2; i < SCAN_WORDS; i++)
		if (words[i] == (unsigned long)sleeper &&
		    owner_from_waiter(owner, sleeper, (unsigned long)&stack[i - 2], words[i - 1]))
			return true;
	return false;
}
