// SPDX-License-Identifier: GPL-2.0
#include "capture/proc_tasks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

/* The next entry that is a number, or 0 once it has closed @dir. */
static int32_t proc_tasks_next(DIR *dir)
{
	const struct dirent *entry;
	int32_t id = 0;

	while (!id && dir && (entry = readdir(dir)))
		id = strtol(entry->d_name, NULL, 10);
	if (!id && dir)
		closedir(dir);
	return id;
}

void proc_tasks_walk(void (*visit)(void *context, int32_t pid, int32_t tid), void *context)
{
	DIR *processes = opendir("/proc"), *threads;
	int32_t pid, tid;
	char path[32];

	while ((pid = proc_tasks_next(processes))) {
		snprintf(path, sizeof(path), "/proc/%d/task", pid);
		for (threads = opendir(path); (tid = proc_tasks_next(threads));)
			visit(context, pid, tid);
	}
}
