// SPDX-License-Identifier: GPL-2.0
#include "cmd/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "cmd/view.h"
#include "render/notice.h"

static bool output_is_input(const char *path, const char *input)
{
	struct stat ours, theirs;

	return !stat(path, &ours) && !stat(input ?: VIEW_DEFAULT_PATH, &theirs) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static struct error *output_take_stdout(struct output *output)
{
	if (output->binary && isatty(STDOUT_FILENO))
		return error_fix(error_usage("this output is binary, and cannot go to a terminal"),
				 "name a file with -o");
	output->file = stdout;
	return NULL;
}

static FILE *output_create_draft(const struct output *output)
{
	int fd = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      output->binary ? 0600 : 0666);

	return fd < 0 ? NULL : fdopen(fd, "w");
}

struct error *output_open(struct output *output, const char *input)
{
	struct stat st;

	if (!output->path)
		output->path = !output->fallback || (output->piped && !isatty(STDOUT_FILENO)) ?
			       "-" : output->fallback;
	if (!strcmp(output->path, "-"))
		return output_take_stdout(output);
	if (output_is_input(output->path, input))
		return error_fix(error_usage("%s is the input too", output->path),
				 "name another file with -o");
	if (lstat(output->path, &st) || S_ISREG(st.st_mode))
		output->draft = mem_printf("%s.%d.new", output->path, getpid());
	output->file = output->draft ? output_create_draft(output) : fopen(output->path, "we");
	if (!output->file)
		return error_fix(error_errno(errno, "cannot create %s", output->path),
				 "name a file in a writable folder with -o");
	return NULL;
}

static struct error *output_finish(struct output *output, struct error *err)
{
	bool failed = ferror(output->file);

	failed |= fclose(output->file);
	if (!err && (failed || (output->draft && rename(output->draft, output->path))))
		err = error_fix(error_errno(errno ?: EIO, "cannot write %s", output->path),
				"free some space, or name another file with -o");
	if (err && output->draft)
		unlink(output->draft);
	if (!err && output->path == output->fallback)
		notice("wrote %s", output->path);
	return err;
}

struct error *output_close(struct output *output, struct error *err)
{
	if (output->file && output->file != stdout)
		err = output_finish(output, err);
	free(output->draft);
	output->draft = NULL;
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
