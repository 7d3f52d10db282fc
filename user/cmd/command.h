/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each is one file in cmd/, one line here, and one line in main.c. */
#ifndef CMD_COMMAND_H
#define CMD_COMMAND_H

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

#endif
