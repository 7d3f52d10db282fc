/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that exist now, from /proc. */
#ifndef CAPTURE_PROC_TASKS_H
#define CAPTURE_PROC_TASKS_H

#include <stdint.h>

/* A thread that ends meanwhile is passed over. */
void proc_tasks_walk(void (*visit)(void *context, int32_t pid, int32_t tid), void *context);

#endif
