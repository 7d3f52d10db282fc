// SPDX-License-Identifier: GPL-2.0
#include "symbols/objdump.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"

#define OBJDUMP_MAX_INSTRUCTIONS (1 << 20)

/* "  4006d4:\tadd\tx0, x0, #1" */
static void disassembly_add(struct disassembly *disassembly, char *line)
{
	char *text;
	uint64_t address = strtoull(line, &text, 16);

	if (text == line || *text != ':' || (text[1] != '\t' && text[1] != ' '))
		return;
	text += strspn(text, ": \t");
	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	*array_push(&disassembly->instructions) =
		(struct instruction){ address, mem_strndup(text, strcspn(text, "\n")) };
}

static void disassembly_read(struct disassembly *disassembly, int fd)
{
	FILE *in = fdopen(fd, "r");
	char *line = NULL;
	size_t room = 0;

	while (in && disassembly->instructions.count < OBJDUMP_MAX_INSTRUCTIONS &&
	       getline(&line, &room, in) > 0)
		disassembly_add(disassembly, line);
	free(line);
	if (in)
		fclose(in);
}

/* One that is missing, or is for another processor, gives no instructions. */
static void objdump_try(char **argv, struct disassembly *disassembly)
{
	posix_spawn_file_actions_t actions;
	bool started;
	int ends[2];
	pid_t pid;

	if (disassembly->instructions.count || pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	started = !posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	disassembly_read(disassembly, ends[0]);
	if (started)
		waitpid(pid, NULL, 0);
}

static void objdump_try_prefix(const char *prefix, char **argv, struct disassembly *disassembly)
{
	argv[0] = mem_printf("%sobjdump", prefix);
	objdump_try(argv, disassembly);
	free(argv[0]);
}

struct error *objdump_read(const char *program, const struct objdump_code *code,
			   struct disassembly *disassembly)
{
	bool arm = code->machine == EM_ARM;
	const char *prefix = arm ? "arm-linux-gnueabihf-" : "aarch64-linux-gnu-";
	const char *name = code->path, *cross = getenv("CROSS_COMPILE");
	char from[40], to[40];
	/* A name that starts with - or @ would be taken for options. */
	char *path = mem_printf("%s%s", *name == '/' ? "" : "./", name);
	char *argv[10] = { (char *)program, "-d", "-C", "--no-show-raw-insn", from, to, path,
			 code->section ? "-j" : NULL, (char *)code->section, NULL };

	snprintf(from, sizeof(from), "--start-address=%#" PRIx64, code->start);
	snprintf(to, sizeof(to), "--stop-address=%#" PRIx64, code->end);
	if (program)
		objdump_try(argv, disassembly);
	else if (cross)
		objdump_try_prefix(cross, argv, disassembly);
	if (!program)
		objdump_try_prefix(prefix, argv, disassembly);
	free(path);
	if (disassembly->instructions.count)
		return NULL;
	return error_fix(program ? error_new("%s cannot disassemble %s", program, name) :
				   error_new("no objdump here can disassemble %s", name),
			 program ? "use the one of binutils-%.*s" :
				   "install binutils-%.*s, or name one with --objdump",
			 (int)strlen(prefix) - 1, prefix);
}

void disassembly_free(struct disassembly *disassembly)
{
	array_for_each(instruction, &disassembly->instructions)
		free(instruction->text);
	array_free(&disassembly->instructions);
}
