// SPDX-License-Identifier: GPL-2.0
/*
 * A task asleep on a mutex or an rwsem has a waiter on its stack: a list node,
 * then a pointer to the task. The list leads to the lock, and the lock names
 * its owner. Where the waiters are a ring with no head, the task names its mutex, and
 * has an rwsem's address on its stack. An rt_mutex waiter has the task and then the lock.
 *
 * No lock is taken, so anything may change underfoot. Every read is one that
 * cannot fault, from memory that is known to be RAM, and an owner is believed
 * only if the PID table leads back to the same task.
 */
#include "compat/locks.h"
#include "context/lock_owner.h"
#include "context/ram.h"
#include "context/task.h"

#define SCAN_WORDS	64
#define HOOK_SCANS	4	/* more, to get past a hook's own frames */
#define MAX_WAITERS	4
#define OWNER_FLAGS	7UL

static bool owner_accept(struct apmu_owner *owner, struct task_struct *sleeper,
			 enum apmu_lock_kind kind, unsigned long lock, size_t offset)
{
	struct task_struct *task;
	pid_t tid;

	if (offset == APMU_NO_OWNER)
		return false;
	task = (void *)(apmu_kernel_peek(lock + offset) & ~OWNER_FLAGS);
	if (task == sleeper || !apmu_kernel_is_ram((unsigned long)task) ||
	    copy_from_kernel_nofault(&tid, &task->pid, sizeof(tid)) || apmu_task_find(tid) != task)
		return false;
	*owner = (struct apmu_owner){ .kind = kind, .lock = lock, .task = task };
	return true;
}

/* A mutex's owner may lie just as far before its list, so go by the count too. */
static bool owner_is_rwsem(unsigned long lock)
{
	return APMU_RWSEM_OWNER != APMU_NO_OWNER &&
	       apmu_rwsem_is_awaited(apmu_kernel_peek(lock + APMU_RWSEM_COUNT),
				     apmu_kernel_peek(lock + APMU_RWSEM_OWNER));
}

/* Tries the list node at @head as the one in a lock. */
static bool owner_from_head(struct apmu_owner *owner, struct task_struct *sleeper,
			    unsigned long head)
{
	unsigned long rwsem = head - APMU_RWSEM_WAITERS;

	if (owner_is_rwsem(rwsem))
		return owner_accept(owner, sleeper, APMU_LOCK_RWSEM, rwsem, APMU_RWSEM_OWNER);
	return owner_accept(owner, sleeper, APMU_LOCK_MUTEX, head - APMU_MUTEX_WAITERS,
			    APMU_MUTEX_OWNER);
}

/* Tries @lock as an rwsem in whose ring @sleeper waits, among the last to come. */
static bool owner_from_ring(struct apmu_owner *owner, struct task_struct *sleeper,
			    unsigned long lock)
{
	unsigned long node = owner_is_rwsem(lock) ? apmu_kernel_peek(lock + APMU_RWSEM_WAITERS) : 0;
	unsigned int i;

	for (i = 0; i < MAX_WAITERS && node; i++) {
		node = apmu_kernel_peek(node + offsetof(struct list_head, prev));
		if (apmu_kernel_peek(node + sizeof(struct list_head)) == (unsigned long)sleeper)
			return owner_accept(owner, sleeper, APMU_LOCK_RWSEM, lock, APMU_RWSEM_OWNER);
	}
	return false;
}

/* Walks back from the waiter at @node to the list's head, which is in the lock. */
static bool owner_from_waiter(struct apmu_owner *owner, struct task_struct *sleeper,
			      unsigned long node, unsigned long prev)
{
	unsigned int i;

	/* One that is just going to sleep is the last, with the head right behind it. */
	if (sleeper == current)
		return apmu_kernel_peek(prev) == node &&
		       owner_from_head(owner, sleeper, apmu_kernel_peek(node));
	for (i = 0; i < MAX_WAITERS && apmu_kernel_peek(prev) == node; i++) {
		if (owner_from_head(owner, sleeper, prev))
			return true;
		node = prev;
		prev = apmu_kernel_peek(node + offsetof(struct list_head, prev));
	}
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

static bool owner_scan(struct apmu_owner *owner, struct task_struct *sleeper, unsigned long *stack)
{
	unsigned long words[SCAN_WORDS];
	unsigned int i;

	if (copy_from_kernel_nofault(words, stack, sizeof(words)))
		return false;
	for (i = 2; i < SCAN_WORDS; i++)
		if (!APMU_WAITERS_HAVE_HEAD ? owner_from_ring(owner, sleeper, words[i]) :
		    words[i] == (unsigned long)sleeper &&
		    owner_from_waiter(owner, sleeper, (unsigned long)&stack[i - 2], words[i - 1]))
			return true;
	return false;
}

bool apmu_owner_find(struct task_struct *sleeper, struct apmu_owner *owner)
{
	unsigned long *stack = __builtin_frame_address(0);
	unsigned int i;

	if (owner_from_rt_waiter(owner, sleeper))
		return true;
	if (apmu_blocked_on(sleeper))
		return owner_accept(owner, sleeper, APMU_LOCK_MUTEX, apmu_blocked_on(sleeper),
				    APMU_MUTEX_OWNER);
	if (sleeper != current)
		return owner_scan(owner, sleeper, (unsigned long *)thread_saved_sp(sleeper));
	for (i = 0; i < HOOK_SCANS; i++, stack += SCAN_WORDS - 2)
		if (owner_scan(owner, sleeper, stack))
			return true;
	return false;
}

struct task_struct *apmu_owner_of(enum apmu_lock_kind kind, unsigned long lock)
{
	struct apmu_owner owner = {};

	if (kind == APMU_LOCK_MUTEX)
		owner_accept(&owner, current, kind, lock, APMU_MUTEX_OWNER);
	else if (kind == APMU_LOCK_RWSEM)
		owner_accept(&owner, current, kind, lock, APMU_RWSEM_OWNER);
	else if (kind == APMU_LOCK_RT_MUTEX)
		owner_accept(&owner, current, kind, lock, APMU_RT_MUTEX_OWNER);
	return owner.task;
}
