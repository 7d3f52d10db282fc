/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command's one product goes: the file of -o, or standard output. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/draft.h"
#include "cli/command.h"

struct output {
	const char *path;	/* of -o; "-" is standard output */
	const char *fallback;	/* the file without -o; NULL for standard output */
	bool piped;		/* standard output goes before @fallback, unless it is a terminal */
	bool binary;		/* never for a terminal, and as private as a recording */

	FILE *file;
	struct draft draft;
};

/* Fails if -o names @input, which may be NULL. */
struct error *output_check(const struct output *output, const char *input);

/*
 * A regular file is replaced only once the new one is whole, and never if it is
 * @input, which may be NULL for the default recording.
 */
struct error *output_open(struct output *output, const char *input);

/* Takes the outcome so far, and returns the first error. It may never have been opened. */
struct error *output_close(struct output *output, struct error *err);

/* The error for what a board's build leaves out. */
struct error *output_needs_pc(const char *what);

/* In place of a whole command that is left out; it still answers --help. */
struct error *output_refuse_on_board(const struct command *command, int argc, char **argv);

#endif
