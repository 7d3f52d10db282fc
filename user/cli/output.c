// SPDX-License-Identifier: GPL-2.0
#include "cli/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/view.h"
#include "render/format/notice.h"

struct error *output_check(const struct output *output, const char *input)
{
	if (!draft_same_place(output->path, input) || !strcmp(input, "-"))
		return NULL;
	return error_fix(error_usage("%s is the input too", output->path),
			 "name another file with -o");
}

static struct error *output_take_stdout(struct output *output)
{
	if (output->binary && isatty(STDOUT_FILENO))
		return error_fix(error_usage("this output is binary, and cannot go to a terminal"),
				 "name a file with -o");
	output->file = stdout;
	return NULL;
}

struct error *output_open(struct output *output, const char *input)
{
	struct error *err;

	if (!output->path)
		output->path = !output->fallback || (output->piped && !isatty(STDOUT_FILENO)) ?
			       "-" : output->fallback;
	if (!strcmp(output->path, "-"))
		return output_take_stdout(output);
	err = output_check(output, input ?: VIEW_DEFAULT_PATH) ?:
	      draft_open(&output->draft, output->path, output->binary ? 0600 : draft_shared_mode());
	if (!err)
		output->file = fdopen(output->draft.fd, "w");
	return err ?: output->file ? NULL : error_errno(errno, "cannot write %s", output->path);
}

static struct error *output_finish(struct output *output, struct error *err)
{
	bool failed = ferror(output->file);

	failed |= fclose(output->file);
	if (!err && failed)
		err = error_fix(error_errno(errno ?: EIO, "cannot write %s", output->path),
				"free some space, or name another file with -o");
	err = err ?: draft_commit(&output->draft);
	if (!err && output->path == output->fallback)
		notice("wrote %s", output->path);
	return err;
}

struct error *output_close(struct output *output, struct error *err)
{
	if (output->file && output->file != stdout)
		err = output_finish(output, err);
	draft_free(&output->draft);
	output->file = NULL;
	return err;
}

struct error *output_needs_pc(const char *what)
{
	return error_fix(error_new("'%s' is not in this build, which is for a board", what),
			 "do it on a PC; 'pmuread send' gets a recording there");
}

struct error *output_refuse_on_board(const struct command *command, int argc, char **argv)
{
	error_free(option_parse(command, argc, argv, &(struct option_group){}, NULL));
	return output_needs_pc(command->name);
}
