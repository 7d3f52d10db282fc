// SPDX-License-Identifier: GPL-2.0
#include "capture/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/memory.h"

#define WORKLOAD_NOT_RUN	127
#define WORKLOAD_GRACE_STEPS	50
#define WORKLOAD_STEP_MS	10

static _Noreturn void workload_child(int gate, int report, char **argv)
{
	int code;
	char go;

	memory_volunteer(false);
	if (read(gate, &go, 1) != 1)
		_exit(WORKLOAD_NOT_RUN);
	execvp(argv[0], argv);
	code = errno;
	_exit(write(report, &code, sizeof(code)) < 0 ? WORKLOAD_NOT_RUN - 1 : WORKLOAD_NOT_RUN);
}

static void pipe_close(const int ends[2])
{
	for (int i = 0; i < 2; i++)
		if (ends[i] >= 0)
			close(ends[i]);
}

struct error *workload_start(struct workload *workload, char **argv, bool output_to_stderr)
{
	int gate[2] = { -1, -1 }, report[2] = { -1, -1 };
	pid_t pid = pipe2(gate, O_CLOEXEC) || pipe2(report, O_CLOEXEC) ? -1 : fork();

	if (pid < 0) {
		struct error *err = error_errno(errno, "cannot start '%s'", argv[0]);

		pipe_close(gate);
		pipe_close(report);
		return error_fix(err,
				 "free some memory, or raise the limits that 'ulimit -a' shows");
	}
	if (!pid) {
		close(gate[1]);
		if (output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		workload_child(gate[0], report[1], argv);
	}
	close(gate[0]);
	close(report[1]);
	*workload = (struct workload){ argv[0], pid, gate[1], report[0], true, true, 0 };
	return NULL;
}

static void workload_close_pipes(struct workload *workload)
{
	if (workload->held)
		pipe_close((int[]){ workload->gate, workload->report });
	workload->held = false;
}

struct error *workload_release(struct workload *workload)
{
	int code = 0;
	bool failed;

	if (!workload->held)
		return NULL;
	failed = write(workload->gate, "", 1) == 1 &&
		 read(workload->report, &code, sizeof(code)) > 0;
	workload_close_pipes(workload);
	if (!failed)
		return NULL;
	return error_fix(error_errno(code, "cannot run '%s'", workload->name),
			 "give the name or the path of an executable file");
}

bool workload_has_ended(struct workload *workload)
{
	if (workload->running && waitpid(workload->pid, &workload->status, WNOHANG))
		workload->running = false;
	return workload->pid && !workload->running;
}

void workload_finish(struct workload *workload)
{
	workload_close_pipes(workload);
	if (!workload->pid || workload_has_ended(workload))
		return;
	kill(workload->pid, SIGTERM);
	for (int i = 0; i < WORKLOAD_GRACE_STEPS && !workload_has_ended(workload); i++)
		poll(NULL, 0, WORKLOAD_STEP_MS);
}
