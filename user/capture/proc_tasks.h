/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that exist now, from /proc. */
#ifndef CAPTURE_PROC_TASKS_H
#define CAPTURE_PROC_TASKS_H

#include <stdbool.h>
#include <stdint.h>

struct proc_tasks_thread {
	int32_t tid, pid;
	int32_t prio;		/* as the kernel counts: below 100 is real-time */
	bool kernel;
	const char *comm;
};

/* A thread that ends meanwhile is passed over. */
void proc_tasks_walk(void (*visit)(void *context, const struct proc_tasks_thread *thread),
		     void *context);

/* How often it has gone to sleep in its life. */
uint64_t proc_tasks_sleeps(const struct proc_tasks_thread *thread);

#endif
