// SPDX-License-Identifier: GPL-2.0
#include "stream/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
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
	uint32_t files;
	atomic_bool is_new;	/* its name has yet to reach the medium */
	atomic_int retired;	/* the file before, until it is synced; or -1 */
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
	return error_fix(err, "free some space, lower -F, or set --max-size; %s",
			 "what was written is readable");
}

static void outfile_sync_fd(struct outfile *outfile, int fd)
{
	if (fdatasync(fd) && errno != EINVAL)
		outfile->sync_errno = errno;
}

static void outfile_retire(struct outfile *outfile, int next)
{
	int fd = atomic_exchange(&outfile->retired, next);

	if (fd < 0)
		return;
	outfile_sync_fd(outfile, fd);
	close(fd);
}

/* Without a journal, a file that was synced can still be missing from its folder. */
static void outfile_sync_folder(const struct outfile *outfile)
{
	char *path = mem_strdup(outfile->name);
	int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(path);
}

static void outfile_sync_now(struct outfile *outfile)
{
	outfile_retire(outfile, -1);
	outfile_sync_fd(outfile, outfile->fd);
	if (atomic_exchange(&outfile->is_new, false))
		outfile_sync_folder(outfile);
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

/* Frees both names. */
static struct error *outfile_move(char *from, char *to)
{
	struct error *err = NULL;

	if (rename(from, to) && errno != ENOENT)
		err = error_fix(error_errno(errno, "cannot keep %s as %s", from, to),
				"move it away, or name another file with -o");
	free(from);
	free(to);
	return err;
}

static struct error *outfile_keep_old(const char *path, uint32_t files)
{
	struct error *err = NULL;

	for (uint32_t age = files; !err && age > 2; age--)
		err = outfile_move(mem_printf("%s.%u", path, age - 2),
				   mem_printf("%s.%u", path, age - 1));
	return err ?: outfile_move(mem_strdup(path), mem_printf(files ? "%s.1" : "%s.old", path));
}

/* A link may lead to a file that others can read. */
static bool outfile_make_private(int fd)
{
	struct stat st;

	return !fstat(fd, &st) &&
	       (!S_ISREG(st.st_mode) || !(st.st_mode & 077) || !fchmod(fd, 0600));
}

static struct error *outfile_create(const char *path, uint32_t files, int *fd)
{
	struct stat st;
	bool exists = !lstat(path, &st), special = exists && !S_ISREG(st.st_mode);
	struct error *err = exists && !special ? outfile_keep_old(path, files) : NULL;

	if (err)
		return err;
	if (special && files)
		return error_fix(error_usage("cannot rotate %s: it is not a plain file", path),
				 "name one with -o, or leave out --rotate");
	*fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (special ? O_TRUNC : O_EXCL),
		   0600);
	if (*fd >= 0 && (!special || outfile_make_private(*fd)))
		return NULL;
	err = error_errno(errno, "cannot create %s", path);
	if (*fd >= 0)
		close(*fd);
	return error_fix(err, "name a file in a writable folder, such as '-o /tmp/trace.bin'");
}

static struct error *outfile_take_stdout(int *fd)
{
	if (isatty(STDOUT_FILENO))
		return error_fix(error_usage("a recording is binary, and cannot go to a terminal"),
				 "pipe it somewhere, or name a file with -o");
	*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error_errno(errno, "cannot use standard output") : NULL;
}

struct error *outfile_open(const char *path, uint32_t files, struct outfile **opened)
{
	bool piped = !strcmp(path, "-");
	struct outfile *outfile;
	struct stat st;
	int fd = -1;
	struct error *err = piped ? outfile_take_stdout(&fd) : outfile_create(path, files, &fd);

	if (err)
		return err;
	outfile = mem_zalloc(sizeof(*outfile));
	outfile->fd = fd;
	outfile->files = files;
	outfile->is_new = !piped;
	outfile->retired = -1;
	outfile->name = mem_strdup(piped ? "standard output" : path);
	outfile->regular = !fstat(fd, &st) && S_ISREG(st.st_mode);
	if (outfile->regular)
		outfile_start_syncer(outfile);
	*opened = outfile;
	return NULL;
}

/* The descriptor keeps its number, as the other thread may be about to use it. */
struct error *outfile_rotate(struct outfile *outfile)
{
	int fd = -1, old;
	struct error *err = outfile_create(outfile->name, outfile->files, &fd);

	if (err)
		return err;
	old = fcntl(outfile->fd, F_DUPFD_CLOEXEC, 0);
	if (old < 0 || dup3(fd, outfile->fd, O_CLOEXEC) < 0)
		err = outfile_error(outfile, errno);
	close(fd);
	outfile_retire(outfile, old);
	outfile->is_new = true;
	return err;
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
