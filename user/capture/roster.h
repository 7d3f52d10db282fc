/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that exist now, from /proc. */
#ifndef CAPTURE_ROSTER_H
#define CAPTURE_ROSTER_H

#include <stdbool.h>
#include <stdint.h>

struct roster_thread {
	int32_t tid, pid;
	int32_t prio;		/* as the kernel counts: below 100 is real-time */
	bool kernel;
	const char *comm;
};

/* A thread that ends meanwhile is passed over. */
void roster_walk(void (*visit)(void *context, const struct roster_thread *thread), void *context);

#endif
