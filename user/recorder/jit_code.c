// SPDX-License-Identifier: GPL-2.0
#include "recorder/jit_code.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "recorder/perf_map.h"

#define JIT_MAX_PROCESSES	64
#define JIT_PATH		"/tmp/perf-%d.map"

/* A process's last samples are read after its death. */
#define JIT_LINGER_NS		NS_PER_S

struct jit_process {
	uint32_t space;
	int32_t pid;
	uint64_t file, alive_ns;
	struct perf_map map;
};

/* The last of "NSpid:" is the PID by which the process knows itself. */
static int32_t process_own_pid(int32_t pid)
{
	char *path = mem_printf("/proc/%d/status", pid), *line = NULL;
	FILE *status = fopen(path, "re");
	size_t room = 0;

	while (status && getline(&line, &room, status) > 0)
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			pid = (int32_t)strtol(strrchr(line, '\t'), NULL, 10);
	if (status)
		fclose(status);
	free(line);
	free(path);
	return pid;
}

/* Anyone can write to /tmp, so only a plain file of the process's user, or of root, will do. */
static int process_open_map(int32_t pid, const char *name)
{
	char *folder = mem_printf("/proc/%d", pid), *root = mem_printf("%s/root", folder), *path;
	struct stat process, st;
	bool alive = !stat(folder, &process) && !access(root, F_OK);
	int fd = -1;

	path = mem_printf("%s%s", alive ? root : "", name);
	if (!lstat(path, &st) && S_ISREG(st.st_mode) &&
	    (!alive || !st.st_uid || st.st_uid == process.st_uid))
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	free(path);
	free(root);
	free(folder);
	return fd;
}

uint64_t jit_code_file(struct jit_code *jit, uint32_t space, int32_t pid)
{
	struct apmu_map named = { .inode = space };
	struct jit_process *process;
	int fd;

	array_for_each(known, &jit->processes)
		if ((*known)->space == space)
			return (*known)->file;
	if (space == jit->lacking || jit->processes.count == JIT_MAX_PROCESSES)
		return 0;
	snprintf(named.path, sizeof(named.path), JIT_PATH, process_own_pid(pid));
	fd = process_open_map(pid, named.path);
	if (fd < 0) {
		jit->lacking = space;
		return 0;
	}
	process = mem_zalloc(sizeof(*process));
	*process = (struct jit_process){ space, pid, mapped_add(jit->files, -1, &named),
					 jit->files->now_ns, { .fd = fd } };
	*array_push(&jit->processes) = process;
	perf_map_read(&process->map);
	return process->file;
}

static void jit_code_note(const struct jit_code *jit, const struct jit_process *process,
			  const struct perf_map_entry *entry)
{
	char name[ELF_MAX_NAME];

	perf_map_name(&process->map, entry, name);
	note_send(&jit->files->notes, &(struct note){
		NOTE_SYMBOL, .symbol = { process->file, entry->start, entry->size, .name = name }
	});
}

static const struct jit_process *jit_code_process(const struct jit_code *jit, uint64_t file)
{
	array_for_each(process, &jit->processes)
		if ((*process)->file == file)
			return *process;
	return NULL;
}

bool jit_code_lists(const struct jit_code *jit, uint64_t file, uint64_t address)
{
	const struct jit_process *process = jit_code_process(jit, file);
	struct perf_map_entry entry;

	return process && perf_map_find(&process->map, address, &entry);
}

/* An address with no name yet is kept as a gap, so that a line which comes late is noted. */
bool jit_code_name(struct jit_code *jit, struct dso *dso, uint64_t address)
{
	const struct jit_process *process = jit_code_process(jit, dso->id);
	struct perf_map_entry entry;

	if (process && perf_map_find(&process->map, address, &entry))
		jit_code_note(jit, process, &entry);
	else if (process)
		symtab_add(&dso->symtab, &(struct symbol){ address, 1, .is_gap = true });
	return process;
}

static void jit_code_follow(struct jit_code *jit, struct jit_process *process, struct dso *dso)
{
	for (size_t i = perf_map_read(&process->map); i < process->map.entries.count; i++) {
		const struct perf_map_entry *entry = &process->map.entries.items[i];

		if (symtab_overlaps(&dso->symtab, entry->start, entry->size))
			jit_code_note(jit, process, entry);
	}
}

static void jit_code_drop(struct jit_code *jit, size_t index)
{
	perf_map_close(&jit->processes.items[index]->map);
	free(jit->processes.items[index]);
	array_remove(&jit->processes, index, 1);
}

void jit_code_refresh(struct jit_code *jit, struct code *code)
{
	jit->lacking = 0;
	for (size_t i = jit->processes.count; i--;) {
		struct jit_process *process = jit->processes.items[i];

		jit_code_follow(jit, process, code_file(code, process->file));
		if (!kill(process->pid, 0) || errno != ESRCH)
			process->alive_ns = jit->files->now_ns;
		else if (process->alive_ns + JIT_LINGER_NS < jit->files->now_ns)
			jit_code_drop(jit, i);
	}
}

void jit_code_free(struct jit_code *jit)
{
	while (jit->processes.count)
		jit_code_drop(jit, 0);
	array_free(&jit->processes);
}
