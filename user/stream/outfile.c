// SPDX-License-Identifier: GPL-2.0
#include "stream/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/mem.h"

struct outfile {
	int fd;
	char *name;		/* with the links followed */
	struct draft draft;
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
	return error_fix(err, "free some space, or record less; what was written is readable");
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

struct error *outfile_commit(struct outfile *outfile, bool keep_old)
{
	struct error *err = NULL;

	if (!outfile->draft.name)
		return NULL;
	if (!keep_old)
		outfile_sync_fd(outfile, outfile->fd);
	if (outfile->sync_errno)
		return outfile_error(outfile, outfile->sync_errno);
	if (keep_old && outfile_displaces(outfile))
		err = outfile_keep_old(outfile->name, outfile->files);
	err = err ?: draft_commit(&outfile->draft);
	outfile->is_new = true;
	return err;
}

bool outfile_displaces(const struct outfile *outfile)
{
	return outfile->draft.name && outfile->draft.place == PLACE_FILE;
}

bool outfile_is_in_ram(const struct outfile *outfile)
{
	struct statfs fs;

	return outfile->regular && !fstatfs(outfile->fd, &fs) &&
	       (fs.f_type == TMPFS_MAGIC || (uint32_t)fs.f_type == RAMFS_MAGIC);
}

static struct error *outfile_create(struct draft *draft, const char *path, uint32_t files)
{
	enum place place = PLACE_FREE;
	struct error *err = files ? draft_check(path, &place) : NULL;

	if (place > PLACE_FILE)
		return error_fix(error_usage("cannot rotate %s: it is not a plain file", path),
				 "name one with -o, or leave out --rotate");
	return err ?: draft_open(draft, path, 0600);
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
	struct draft draft = {};
	struct error *err = piped ? outfile_take_stdout(&draft.fd) :
				    outfile_create(&draft, path, files);

	if (err)
		return err;
	outfile = mem_zalloc(sizeof(*outfile));
	outfile->fd = draft.fd;
	outfile->draft = draft;
	outfile->files = files;
	outfile->retired = -1;
	outfile->name = mem_strdup(piped ? "standard output" : draft.path);
	outfile->regular = !fstat(draft.fd, &st) && S_ISREG(st.st_mode);
	if (outfile->regular)
		outfile_start_syncer(outfile);
	*opened = outfile;
	return NULL;
}

/* The descriptor keeps its number, as the other thread may be about to use it. */
struct error *outfile_rotate(struct outfile *outfile)
{
	struct error *err;
	int old;

	draft_free(&outfile->draft);
	err = outfile_create(&outfile->draft, outfile->name, outfile->files);
	if (err)
		return err;
	old = fcntl(outfile->fd, F_DUPFD_CLOEXEC, 0);
	if (old < 0 || dup3(outfile->draft.fd, outfile->fd, O_CLOEXEC) < 0)
		err = outfile_error(outfile, errno);
	close(outfile->draft.fd);
	outfile_retire(outfile, old);
	return err ?: outfile_commit(outfile, true);
}

/* A disk may hold a rotation's files and no more. The commit would drop the last of them anyway. */
static bool outfile_make_room(const struct outfile *outfile)
{
	char *last;
	bool made;

	if (!outfile->files || !outfile_displaces(outfile))
		return false;
	last = mem_printf("%s.%u", outfile->name, outfile->files - 1);
	made = !unlink(last);
	free(last);
	return made;
}

struct error *outfile_write(struct outfile *outfile, const void *data, size_t size)
{
	if (outfile->sync_errno)
		return outfile_error(outfile, outfile->sync_errno);
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(outfile->fd, (const char *)data + done, size - done);
		int code = wrote ? errno : ENOSPC;

		if (wrote > 0)
			done += wrote;
		else if (code != EINTR && (code != ENOSPC || !outfile_make_room(outfile)))
			return outfile_error(outfile, code);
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
	draft_free(&outfile->draft);
	free(outfile->name);
	free(outfile);
	return err;
}
