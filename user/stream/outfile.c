// SPDX-License-Identifier: GPL-2.0
#include "stream/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

struct outfile {
	int fd;
	char *name;
	bool regular;
	bool has_syncer;
	pthread_t syncer;
	sem_t wanted;
	atomic_bool closing;
	atomic_int sync_errno;
};

static struct error *outfile_error(const struct outfile *outfile, int code)
{
	struct error *err = error_errno(code, "cannot write %s", outfile->name);

	if (code == EPIPE)
		return error_fix(err, "keep the program at the other end of the pipe running");
	return error_fix(err, "free some space, lower -F, or use '-o -' and a pipe; %s",
			 "what was written is readable");
}

static void outfile_sync_now(struct outfile *outfile)
{
	if (fdatasync(outfile->fd) && errno != EINVAL)
		outfile->sync_errno = errno;
}

/* Flash can take seconds to sync, and the rings would overflow meanwhile. */
static void *outfile_syncer(void *context)
{
	struct outfile *outfile = context;

	while (!outfile->closing)
		if (!sem_wait(&outfile->wanted) && !outfile->closing)
			outfile_sync_now(outfile);
	return NULL;
}

static void outfile_start_syncer(struct outfile *outfile)
{
	sigset_t all, before;

	sem_init(&outfile->wanted, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	outfile->has_syncer = !pthread_create(&outfile->syncer, NULL, outfile_syncer, outfile);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static struct error *outfile_keep_old(const char *path)
{
	char *old = mem_printf("%s.old", path);
	struct error *err = NULL;
	struct stat st;

	if (!lstat(path, &st) && S_ISREG(st.st_mode) && rename(path, old))
		err = error_fix(error_errno(errno, "cannot keep %s as %s", path, old),
				"move it away, or name another file with -o");
	free(old);
	return err;
}

static struct error *outfile_create(const char *path, int *fd)
{
	struct error *err = outfile_keep_old(path);

	if (err)
		return err;
	*fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0600);
	if (*fd < 0)
		return error_fix(error_errno(errno, "cannot create %s", path),
				 "name a file in a writable folder, such as '-o /tmp/trace.bin'");
	return NULL;
}

static struct error *outfile_take_stdout(int *fd)
{
	if (isatty(STDOUT_FILENO))
		return error_fix(error_usage("a recording is binary, and cannot go to a terminal"),
				 "pipe it somewhere, or name a file with -o");
	*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error_errno(errno, "cannot use standard output") : NULL;
}

struct error *outfile_open(const char *path, struct outfile **opened)
{
	bool piped = !strcmp(path, "-");
	struct outfile *outfile;
	struct stat st;
	int fd = -1;
	struct error *err = piped ? outfile_take_stdout(&fd) : outfile_create(path, &fd);

	if (err)
		return err;
	outfile = mem_zalloc(sizeof(*outfile));
	outfile->fd = fd;
	outfile->name = mem_strdup(piped ? "standard output" : path);
	outfile->regular = !fstat(fd, &st) && S_ISREG(st.st_mode);
	if (outfile->regular)
		outfile_start_syncer(outfile);
	*opened = outfile;
	return NULL;
}

struct error *outfile_write(struct outfile *outfile, const void *data, size_t size)
{
	if (outfile->sync_errno)
		return outfile_error(outfile, outfile->sync_errno);
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(outfile->fd, (const char *)data + done, size - done);

		if (wrote > 0)
			done += wrote;
		else if (!wrote || errno != EINTR)
			return outfile_error(outfile, wrote ? errno : ENOSPC);
	}
	return NULL;
}

void outfile_sync(struct outfile *outfile)
{
	int pending;

	if (outfile->has_syncer) {
		if (!sem_getvalue(&outfile->wanted, &pending) && pending <= 0)
			sem_post(&outfile->wanted);
	} else if (outfile->regular) {
		outfile_sync_now(outfile);
	}
}

struct error *outfile_close(struct outfile *outfile)
{
	struct error *err = NULL;

	if (outfile->has_syncer) {
		outfile->closing = true;
		sem_post(&outfile->wanted);
		pthread_join(outfile->syncer, NULL);
	}
	if (outfile->regular)
		outfile_sync_now(outfile);
	if (close(outfile->fd))
		err = outfile_error(outfile, errno);
	else if (outfile->sync_errno)
		err = outfile_error(outfile, outfile->sync_errno);
	free(outfile->name);
	free(outfile);
	return err;
}
