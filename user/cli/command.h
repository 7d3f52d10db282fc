/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each is one file in cmd/, one line here, and one line in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/error.h"

struct command {
	const char *name;
	const char *summary;	/* one line, for the list of commands */
	const char *usage;	/* what follows the name */
	const char *details;	/* for --help, after the options: notes and examples */
	struct error *(*run)(int argc, char **argv);	/* argv[0] is not an argument */
};

extern const struct command record_command;
extern const struct command report_command;
extern const struct command script_command;
extern const struct command irq_command;
extern const struct command info_command;
extern const struct command latency_command;
extern const struct command sched_command;
extern const struct command watch_command;
extern const struct command top_command;
extern const struct command stat_command;
extern const struct command list_command;
extern const struct command annotate_command;
extern const struct command diff_command;
extern const struct command flame_command;
extern const struct command lock_command;
extern const struct command trace_command;
extern const struct command probe_command;
extern const struct command doctor_command;
extern const struct command send_command;
extern const struct command receive_command;
extern const struct command archive_command;
extern const struct command export_command;

#endif
