// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "context/task.h"
#include "victims/thread_list.h"

/* The kernel may not preempt a reader of RCU, so the walk pauses after so many. */
#define LIST_BATCH 16

struct thread_list {
	struct apmu_threads *threads;
	unsigned int count;
	struct apmu_thread batch[LIST_BATCH];
};

static void list_describe(struct thread_list *list, struct task_struct *task, pid_t pid)
{
	struct apmu_thread *thread = &list->batch[list->count];

	if (!pid || READ_ONCE(task->exit_state))
		return;
	*thread = (struct apmu_thread){
		.tid = thread_group_leader(task) ? pid : task_pid_vnr(task),
		.pid = pid,
		.prio = READ_ONCE(task->prio),
		.flags = task->flags & PF_KTHREAD ? APMU_TASK_KTHREAD : 0,
		.sleeps = READ_ONCE(task->nvcsw),
	};
	memcpy(thread->comm, task->comm, sizeof(thread->comm) - 1);
	list->count += !!thread->tid;
}

static int list_hand_over(struct thread_list *list)
{
	struct apmu_threads *threads = list->threads;
	struct apmu_thread __user *to = (void __user *)(unsigned long)threads->address;
	u32 at = min(threads->count, threads->room);
	u32 fit = min(list->count, threads->room - at);

	threads->count += list->count;
	list->count = 0;
	return copy_to_user(to + at, list->batch, fit * sizeof(*to)) ? -EFAULT : 0;
}

/* -EAGAIN: one of the two has gone meanwhile, and no longer leads to the next. */
static int list_pause(struct thread_list *list, struct task_struct *process, struct task_struct *task)
{
	int err;

	get_task_struct(process);
	get_task_struct(task);
	rcu_read_unlock();
	err = list_hand_over(list);
	cond_resched();
	rcu_read_lock();
	if (!err && !(pid_alive(process) && pid_alive(task) && thread_group_leader(process)))
		err = -EAGAIN;
	put_task_struct(task);
	put_task_struct(process);
	return err;
}

static int list_walk(struct thread_list *list)
{
	struct task_struct *process, *task;
	unsigned int visited = 0;
	int err = 0;

	list->threads->count = 0;
	list->count = 0;
	rcu_read_lock();
	for_each_process(process) {
		pid_t pid = task_pid_vnr(process);

		for_each_thread(process, task) {
			list_describe(list, task, pid);
			err = ++visited % LIST_BATCH ? 0 : list_pause(list, process, task);
			if (err)
				goto out;
		}
	}
out:
	rcu_read_unlock();
	return err ?: list_hand_over(list);
}

int __cold apmu_threads_list(struct apmu_threads *threads)
{
	struct thread_list list = { threads };
	int err;

	do {
		err = list_walk(&list);
	} while (err == -EAGAIN && !signal_pending(current));
	return err == -EAGAIN ? -EINTR : err;
}
