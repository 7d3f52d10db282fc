// SPDX-License-Identifier: GPL-2.0
#include "capture/system.h"

#include <elf.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/mem.h"
#include "base/order.h"

#define SYSTEM_MAX_FILE		4096
#define SYSTEM_MAX_BUILD_ID	64
#define SYSTEM_PRINTF(n)	__attribute__((format(printf, n, (n) + 1)))

#define CPU_FOLDER		"/sys/devices/system/cpu/cpu%u/"
#define LOOP_ROUNDS		10000

struct system_field {
	const char *file, *key;
};

struct system_file {
	size_t size;
	char text[SYSTEM_MAX_FILE];	/* ends in a zero byte */
};

static SYSTEM_PRINTF(3) void system_put(const struct system_reader *reader, const char *value,
					const char *format, ...)
{
	va_list args;
	char *key;

	va_start(args, format);
	key = mem_vprintf(format, args);
	va_end(args);
	if (*value)
		reader->take(reader->context, key, value);
	free(key);
}

static FILE *system_open(const struct system_reader *reader, const char *path)
{
	char *full = mem_printf("%s%s", reader->root, path);
	FILE *stream = fopen(full, "re");

	free(full);
	return stream;
}

static SYSTEM_PRINTF(3) bool system_read(const struct system_reader *reader,
					 struct system_file *file, const char *format, ...)
{
	va_list args;
	FILE *stream;
	char *path;

	va_start(args, format);
	path = mem_vprintf(format, args);
	va_end(args);
	stream = system_open(reader, path);
	file->size = stream ? fread(file->text, 1, sizeof(file->text) - 1, stream) : 0;
	file->text[file->size] = '\0';
	if (stream)
		fclose(stream);
	free(path);
	return file->size;
}

static const char *system_first_line(struct system_file *file)
{
	file->text[strcspn(file->text, "\n")] = '\0';
	return file->text;
}

static struct cursor note_part(struct cursor *notes, uint32_t size)
{
	struct cursor part = cursor_take(notes, size);

	cursor_take(notes, -size % 4);
	return part;
}

/* Turns a file of ELF notes into its build ID in hex, or "". */
static const char *system_build_id(const struct system_file *file, char *hex)
{
	struct cursor notes = cursor_over(file->text, file->size), name, id;
	Elf32_Nhdr head;

	*hex = '\0';
	while (notes.left >= sizeof(head)) {
		memcpy(&head, cursor_take(&notes, sizeof(head)).at, sizeof(head));
		name = note_part(&notes, head.n_namesz);
		id = note_part(&notes, head.n_descsz);
		if (head.n_type != NT_GNU_BUILD_ID || id.left > SYSTEM_MAX_BUILD_ID ||
		    strcmp(cursor_text(&name, sizeof("GNU")), "GNU") != 0)
			continue;
		for (size_t i = 0; i < id.left; i++)
			sprintf(hex + 2 * i, "%02x", id.at[i]);
	}
	return hex;
}

static void system_describe_kernel(const struct system_reader *reader)
{
	char hex[2 * SYSTEM_MAX_BUILD_ID + 1];
	struct system_file file;
	struct utsname names;

	if (!uname(&names)) {
		system_put(reader, names.nodename, "hostname");
		system_put(reader, names.release, "kernel.release");
		system_put(reader, names.version, "kernel.version");
		system_put(reader, names.machine, "kernel.machine");
	}
	system_read(reader, &file, "/sys/kernel/notes");
	system_put(reader, system_build_id(&file, hex), "kernel.build_id");
	system_read(reader, &file, "/proc/cmdline");
	system_put(reader, system_first_line(&file), "kernel.cmdline");
	system_read(reader, &file, "/sys/firmware/devicetree/base/model");
	system_put(reader, system_first_line(&file), "board");
}

static void system_describe_command(const struct system_reader *reader)
{
	struct system_file file;

	system_read(reader, &file, "/proc/self/cmdline");
	for (size_t i = 0; i + 1 < file.size; i++)
		file.text[i] = file.text[i] ?: ' ';
	system_put(reader, file.text, "command");
}

/* From "console=ttyS0,115200n8", or else from the device tree's "serial0:115200n8". */
static const char *system_baud(const struct system_reader *reader, struct system_file *file,
			       const char *console)
{
	char *option = mem_printf("console=%s,", console), *at;

	system_read(reader, file, "/proc/cmdline");
	at = strstr(file->text, option);
	at = at ? at + strlen(option) : NULL;
	free(option);
	if (!at && !strncmp(console, "tty", 3) && console[3] > '9' &&
	    system_read(reader, file, "/sys/firmware/devicetree/base/chosen/stdout-path")) {
		at = strchr(file->text, ':');
		at = at ? at + 1 : NULL;
	}
	if (!at)
		return "";
	at[strspn(at, "0123456789")] = '\0';
	return at;
}

static void system_describe_consoles(const struct system_reader *reader)
{
	struct system_file list, file;
	char *rest = list.text;

	system_read(reader, &list, "/proc/consoles");
	for (unsigned int i = 0; rest && *rest; i++) {
		char *name = strsep(&rest, "\n");

		name[strcspn(name, " ")] = '\0';
		system_put(reader, name, "console.%u.name", i);
		system_put(reader, system_baud(reader, &file, name), "console.%u.baud", i);
	}
}

static bool system_describe_idle(const struct system_reader *reader, unsigned int cpu,
				 unsigned int state)
{
	static const struct system_field fields[] = {
		{ "name", "name" }, { "latency", "exit_us" }, { "disable", "disabled" },
		{ "usage", "usage" },
	};
	struct system_file file;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!system_read(reader, &file, CPU_FOLDER "cpuidle/state%u/%s", cpu, state,
				 fields[i].file))
			return i;
		system_put(reader, system_first_line(&file), "idle.%u.%u.%s", cpu, state,
			   fields[i].key);
	}
	return true;
}

void system_describe_idle_use(const struct system_reader *reader, uint64_t cpus)
{
	struct system_file file;

	for (; cpus; cpus &= cpus - 1) {
		unsigned int cpu = __builtin_ctzll(cpus);

		for (unsigned int state = 0;
		     system_read(reader, &file, CPU_FOLDER "cpuidle/state%u/usage", cpu, state); state++)
			system_put(reader, system_first_line(&file), "idle.%u.%u.end_usage", cpu, state);
	}
}

void system_describe_clocks(const struct system_reader *reader, uint64_t cpus)
{
	static const struct system_field fields[] = {
		{ "scaling_governor", "governor" }, { "scaling_min_freq", "min_khz" },
		{ "scaling_max_freq", "max_khz" }, { "cpuinfo_max_freq", "top_khz" },
	};
	struct system_file file;

	for (; cpus; cpus &= cpus - 1) {
		unsigned int cpu = __builtin_ctzll(cpus);

		for (size_t i = 0; i < ARRAY_SIZE(fields) &&
		     system_read(reader, &file, CPU_FOLDER "cpufreq/%s", cpu, fields[i].file); i++)
			system_put(reader, system_first_line(&file), "cpufreq.%u.%s", cpu,
				   fields[i].key);
	}
}

uint64_t system_instructions_khz(void)
{
	uint64_t least_ns = UINT64_MAX;

	for (int try = 0; try < 3; try++) {
		unsigned long rounds = LOOP_ROUNDS;
		uint64_t start_ns = clock_now_ns();

#if defined(__aarch64__) || defined(__arm__)
		asm volatile("1: subs %0, %0, #1; bne 1b" : "+r" (rounds) : : "cc");
#endif
		if (!rounds)
			least_ns = min_u64(least_ns, clock_now_ns() - start_ns);
	}
	return least_ns ? 2 * NS_PER_MS * LOOP_ROUNDS / least_ns : 0;
}

/* Where a CPU quota is set. */
static void system_describe_cgroups(const struct system_reader *reader)
{
	FILE *stream = system_open(reader, "/proc/mounts");
	const struct mntent *mount;

	while (stream && (mount = getmntent(stream)))
		if (!strcmp(mount->mnt_type, "cgroup2") ||
		    (!strcmp(mount->mnt_type, "cgroup") && strstr(mount->mnt_opts, ",cpu") &&
		     !strstr(mount->mnt_opts, ",cpuset")))
			system_put(reader, mount->mnt_dir, "mount.%s", mount->mnt_type);
	if (stream)
		fclose(stream);
}

void system_describe(const struct system_reader *reader, uint64_t cpus)
{
	system_describe_kernel(reader);
	system_describe_command(reader);
	system_describe_consoles(reader);
	system_describe_cgroups(reader);
	system_describe_clocks(reader, cpus);
	for (; cpus; cpus &= cpus - 1)
		for (unsigned int state = 0;
		     system_describe_idle(reader, __builtin_ctzll(cpus), state);)
			state++;
}

uint64_t system_count_switches(void)
{
	FILE *stream = fopen("/proc/stat", "re");
	uint64_t count = 0;
	char *line = NULL;
	size_t room = 0;

	if (!stream)
		return 0;
	while (getline(&line, &room, stream) > 0)
		if (!strncmp(line, "ctxt ", strlen("ctxt ")))
			count = strtoull(line + strlen("ctxt "), NULL, 10);
	free(line);
	fclose(stream);
	return count;
}

/* A line is: name, size, users, dependants, state, address. */
static void system_describe_module(const struct system_reader *reader, char *line)
{
	char hex[2 * SYSTEM_MAX_BUILD_ID + 1], *rest, *address = NULL;
	const char *name = strtok_r(line, "\n ", &rest), *size = strtok_r(NULL, "\n ", &rest);
	struct system_file file;

	for (int field = 3; field <= 6; field++)
		address = strtok_r(NULL, "\n ", &rest);
	if (!address)
		return;
	system_put(reader, address, "modules.%s.address", name);
	system_put(reader, size, "modules.%s.size", name);
	system_read(reader, &file, "/sys/module/%s/notes/.note.gnu.build-id", name);
	system_put(reader, system_build_id(&file, hex), "modules.%s.build_id", name);
}

uint64_t system_module_plt(const char *module)
{
	struct system_file file;

	system_read(&(struct system_reader){ .root = "" }, &file, "/sys/module/%s/sections/.plt", module);
	return strtoull(file.text, NULL, 16);
}

void system_describe_modules(const struct system_reader *reader)
{
	FILE *stream = system_open(reader, "/proc/modules");
	char *line = NULL;
	size_t room = 0;

	if (!stream)
		return;
	while (getline(&line, &room, stream) > 0)
		system_describe_module(reader, line);
	free(line);
	fclose(stream);
}
