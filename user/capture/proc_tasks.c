// SPDX-License-Identifier: GPL-2.0
#include "capture/proc_tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the name. */
#define STAT_FLAGS	6
#define STAT_PRIORITY	15

#define PF_KTHREAD	0x00200000

static bool proc_tasks_parse(struct proc_tasks_thread *thread, char *stat)
{
	char *open = strchr(stat, '('), *rest = strrchr(stat, ')');

	if (!open || !rest || !rest[1])
		return false;
	*rest = '\0';
	rest += 2;
	if (*rest == 'Z' || *rest == 'X')
		return false;
	thread->comm = open + 1;
	for (int i = 0; rest; i++) {
		const char *field = strsep(&rest, " ");

		if (i == STAT_FLAGS)
			thread->kernel = strtoul(field, NULL, 10) & PF_KTHREAD;
		if (i == STAT_PRIORITY) {
			thread->prio = strtol(field, NULL, 10) + 100;
			return true;
		}
	}
	return false;
}

/* It is empty if the thread has gone. */
static char *proc_tasks_read(const struct proc_tasks_thread *thread, const char *file, char *text,
			     size_t size)
{
	char path[64];
	ssize_t length = 0;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", thread->pid, thread->tid, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	text[length > 0 ? length : 0] = '\0';
	return text;
}

uint64_t proc_tasks_sleeps(const struct proc_tasks_thread *thread)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	char text[4096];
	const char *found = strstr(proc_tasks_read(thread, "status", text, sizeof(text)), key);

	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

/* The next entry that is a number, or 0. */
static int32_t proc_tasks_next(DIR *dir)
{
	const struct dirent *entry;
	int32_t id = 0;

	while (!id && dir && (entry = readdir(dir)))
		id = strtol(entry->d_name, NULL, 10);
	return id;
}

struct walk {
	void (*visit)(void *context, const struct proc_tasks_thread *thread);
	void *context;
	struct proc_tasks_kernel found;
};

static void walk_visit(struct walk *walk, const struct proc_tasks_thread *thread)
{
	walk->visit(walk->context, thread);
	if (thread->kernel) {
		struct proc_tasks_known *known = array_push(&walk->found.threads);

		*known = (struct proc_tasks_known){ thread->tid, thread->prio, "" };
		memcpy(known->comm, thread->comm, strnlen(thread->comm, sizeof(known->comm) - 1));
	}
}

static void walk_process(struct walk *walk, int32_t pid)
{
	struct proc_tasks_thread thread = { .pid = pid };
	char text[512];
	DIR *threads;

	snprintf(text, sizeof(text), "/proc/%d/task", pid);
	threads = opendir(text);
	while ((thread.tid = proc_tasks_next(threads)))
		if (proc_tasks_parse(&thread, proc_tasks_read(&thread, "stat", text, sizeof(text))))
			walk_visit(walk, &thread);
	if (threads)
		closedir(threads);
}

void proc_tasks_walk(void (*visit)(void *context, const struct proc_tasks_thread *thread),
		     void *context, struct proc_tasks_kernel *kernel)
{
	size_t at = 0, count = kernel ? kernel->threads.count : 0;
	struct walk walk = { .visit = visit, .context = context };
	DIR *processes = opendir("/proc");
	int32_t pid;

	while ((pid = proc_tasks_next(processes))) {
		while (at < count && kernel->threads.items[at].tid < pid)
			at++;
		if (at < count && kernel->threads.items[at].tid == pid)
			walk_visit(&walk, &(struct proc_tasks_thread){
				pid, pid, kernel->threads.items[at].prio, true, kernel->threads.items[at].comm
			});
		else
			walk_process(&walk, pid);
	}
	if (processes)
		closedir(processes);
	array_free(kernel ? &kernel->threads : &walk.found.threads);
	if (kernel)
		*kernel = walk.found;
}

void proc_tasks_forget(struct proc_tasks_kernel *kernel, int32_t pid)
{
	for (size_t i = kernel->threads.count; i--;)
		if (kernel->threads.items[i].tid == pid)
			array_remove(&kernel->threads, i, 1);
}
