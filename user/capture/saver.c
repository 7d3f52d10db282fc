// SPDX-License-Identifier: GPL-2.0
#include "capture/saver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void saver_exit(int report, const struct error *err)
{
	if (err)
		dprintf(report, "%.*s", PIPE_BUF - 1, err->cause);
	_exit(!!err);
}

struct error *saver_start(struct saver *saver, int device, struct error *(*save)(void *context),
			  void *context)
{
	struct error *err = NULL;
	int report[2];
	pid_t pid;

	if (pipe2(report, O_CLOEXEC))
		return error_errno(errno, "cannot start a process to save");
	pid = fork();
	if (!pid) {
		if (device >= 0)
			close(device);
		saver_exit(report[1], save(context));
	}
	if (pid < 0) {
		err = error_errno(errno, "cannot start a process to save");
		close(report[0]);
	} else {
		*saver = (struct saver){ pid, report[0] };
	}
	close(report[1]);
	return err;
}

static struct error *saver_failure(const struct saver *saver)
{
	char cause[PIPE_BUF] = "";

	return error_new("%s", read(saver->report, cause, sizeof(cause) - 1) > 0 ? cause :
			 "the process that saves was killed");
}

bool saver_reap(struct saver *saver, bool wait, struct error **err)
{
	int status = -1;

	if (!saver->pid || !waitpid(saver->pid, &status, wait ? 0 : WNOHANG))
		return false;
	*err = status ? saver_failure(saver) : NULL;
	close(saver->report);
	saver->pid = 0;
	return true;
}
