// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/version.h"
#include "capture/memory.h"
#include "cli/command.h"
#include "cli/retype.h"
#include "render/format/notice.h"
#include "render/format/text.h"

static const struct command *const commands[] = {
	&record_command,
	&latency_command,
	&watch_command,
	&irq_command,
	&sched_command,
	&report_command,
	&top_command,
	&annotate_command,
	&diff_command,
	&flame_command,
	&script_command,
	&stat_command,
	&list_command,
	&lock_command,
	&trace_command,
	&probe_command,
	&info_command,
	&doctor_command,
	&export_command,
	&send_command,
	&receive_command,
	&archive_command,
};

static void main_help(FILE *out)
{
	fputs("Usage: pmuread COMMAND [OPTIONS]\n"
	      "       pmuread -o FILE [OPTIONS] [-- PROGRAM]    the same as 'pmuread record'\n"
	      "\nProfiles an ARM board and explains its latency, with armpmu_prof.ko.\n"
	      "\nCommands:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\nExamples:\n"
	      "  insmod armpmu_prof.ko\n"
	      "  pmuread -o trace.bin -d 10    record the whole board for ten seconds\n"
	      "  pmuread report                see where the time went, here or on a PC\n"
	      "\n'pmuread COMMAND --help' gives a command's options, and --version the release.\n"
	      "Exit status: 0 success, 1 failure, 2 wrong usage, 3 a latency limit exceeded,\n"
	      "4 a latency limit stated, and no telling whether it was kept.\n", out);
}

static struct error *main_run(const char *name, int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i]->run(argc, argv);
	return error_fix(error_usage("unknown command '%s'", name),
			 "'pmuread --help' lists the commands");
}

static struct error *main_dispatch(int argc, char **argv)
{
	const char *first = argv[1];

	if (!strcmp(first, "help") && argc > 2)
		return main_run(argv[2], 2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h"))
		main_help(stdout);
	else if (!strcmp(first, "version") || !strcmp(first, "--version") || !strcmp(first, "-V"))
		puts("pmuread " PMUREAD_VERSION);
	else if (first[0] == '-')
		return record_command.run(argc, argv);
	else
		return main_run(first, argc - 1, argv + 1);
	return NULL;
}

static struct error *main_flush(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return NULL;
	return error_fix(error_errno(errno ?: EIO, "cannot write the results"),
			 "send them somewhere with room");
}

int main(int argc, char **argv)
{
	struct error *err;
	int status;

	if (argc < 2) {
		main_help(stderr);
		return ERROR_USAGE;
	}
	memory_volunteer(true);
	err = main_dispatch(argc, argv);
	err = error_first(err, main_flush());
	if (!err)
		return EXIT_SUCCESS;
	retype_cure(err, argv);
	notice("%s", err->cause);
	if (err->fix) {
		fputs("  fix: ", stderr);
		text_put(stderr, err->fix);
		fputc('\n', stderr);
	}
	status = err->kind;
	error_free(err);
	return status;
}
