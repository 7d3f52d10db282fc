/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that exist now, from /proc. */
#ifndef CAPTURE_PROC_TASKS_H
#define CAPTURE_PROC_TASKS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct proc_tasks_thread {
	int32_t tid, pid;
	int32_t prio;		/* as the kernel counts: below 100 is real-time */
	bool kernel;
	const char *comm;
};

struct proc_tasks_known {
	int32_t tid, prio;
	char comm[16];
};

/* The kernel's threads as a walk found them, by number. They are most of all, and hardly change. */
struct proc_tasks_kernel {
	ARRAY(struct proc_tasks_known) threads;
};

/*
 * A thread that ends meanwhile is passed over. Those in @kernel, if it is not NULL, are not
 * read again; it is brought up to date, and is for the caller to free.
 */
void proc_tasks_walk(void (*visit)(void *context, const struct proc_tasks_thread *thread),
		     void *context, struct proc_tasks_kernel *kernel);

/* How often it has gone to sleep in its life. */
uint64_t proc_tasks_sleeps(const struct proc_tasks_thread *thread);

/* The next walk reads that process afresh. */
void proc_tasks_forget(struct proc_tasks_kernel *kernel, int32_t pid);

#endif
