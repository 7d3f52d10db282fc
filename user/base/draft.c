// SPDX-License-Identifier: GPL-2.0
#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/mem.h"

static const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The path of @name in the folder of @path. */
static char *path_beside(const char *path, const char *name)
{
	return mem_printf("%.*s%s", *name == '/' ? 0 : (int)(path_name(path) - path), path, name);
}

static bool path_is_in_proc(const char *path)
{
	char *folder = path_beside(path, ".");
	struct statfs fs;
	bool found = !statfs(folder, &fs) && fs.f_type == PROC_SUPER_MAGIC;

	free(folder);
	return found;
}

/* Unlike realpath(), it takes a link to a file yet to be made. NULL for a descriptor's name. */
static char *path_follow(const char *path)
{
	char *now = mem_strdup(path), target[PATH_MAX];
	ssize_t length;

	while (now && (length = readlink(now, target, sizeof(target) - 1)) > 0) {
		char *link = now;

		target[length] = '\0';
		now = path_is_in_proc(link) ? NULL : path_beside(link, target);
		free(link);
	}
	return now;
}

static struct error *draft_refuse(int code, const char *path)
{
	return error_fix(error_errno(code, "cannot create %s", path),
			 "name a file in a writable folder, such as /tmp");
}

/* stat() comes first: it ends at a loop of links, and at one that may not be followed. */
static struct error *draft_place(struct draft *draft, const char *path)
{
	struct stat st;
	int code = stat(path, &st) ? errno : 0;

	*draft = (struct draft){ .fd = -1 };
	if (code && code != ENOENT)
		return draft_refuse(code, path);
	if (!*path_name(path) || (!code && S_ISDIR(st.st_mode)))
		return draft_refuse(*path ? EISDIR : ENOENT, path);
	if (!code && S_ISBLK(st.st_mode))
		return error_fix(error_new("%s is a disk, whose contents would be lost", path),
				 "name a file on it instead");
	if (code || S_ISREG(st.st_mode))
		draft->path = path_follow(path);
	if (draft->path) {
		draft->place = code ? PLACE_FREE : PLACE_FILE;
		return NULL;
	}
	draft->place = !code && S_ISCHR(st.st_mode) ? PLACE_DEVICE : PLACE_STREAM;
	draft->path = mem_strdup(path);
	return NULL;
}

struct error *draft_check(const char *path, enum place *place)
{
	struct draft draft;
	struct error *err = draft_place(&draft, path);
	char *folder;

	if (err)
		return err;
	*place = draft.place;
	folder = path_beside(draft.path, ".");
	if (access(draft.place <= PLACE_FILE ? folder : path, W_OK))
		err = draft_refuse(errno, path);
	free(folder);
	draft_free(&draft);
	return err;
}

struct error *draft_open(struct draft *draft, const char *path, mode_t mode)
{
	struct error *err = draft_place(draft, path);
	struct stat st;

	if (err)
		return err;
	if (draft->place <= PLACE_FILE) {
		draft->name = mem_printf("%s.XXXXXX", draft->path);
		draft->fd = mkostemp(draft->name, O_CLOEXEC);
	} else {
		draft->fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
	}
	if (draft->fd >= 0) {
		/* FAT has no modes, and says so. */
		if (!fstat(draft->fd, &st) && S_ISREG(st.st_mode))
			fchmod(draft->fd, mode);
		return NULL;
	}
	err = draft_refuse(errno, path);
	free(draft->name);
	draft->name = NULL;
	draft_free(draft);
	return err;
}

struct error *draft_commit(struct draft *draft)
{
	if (draft->name && rename(draft->name, draft->path))
		return draft_refuse(errno, draft->path);
	free(draft->name);
	draft->name = NULL;
	return NULL;
}

void draft_free(struct draft *draft)
{
	if (draft->name)
		unlink(draft->name);
	free(draft->name);
	free(draft->path);
	draft->name = NULL;
	draft->path = NULL;
}

mode_t draft_shared_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static bool path_same_inode(const char *a, const char *b, mode_t type)
{
	struct stat ours, theirs;

	return !stat(a, &ours) && !stat(b, &theirs) && (ours.st_mode & S_IFMT) == type &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static bool path_same_entry(const char *a, const char *b)
{
	char *ours = path_beside(a, "."), *theirs = path_beside(b, ".");
	bool same = !strcmp(path_name(a), path_name(b)) && path_same_inode(ours, theirs, S_IFDIR);

	free(ours);
	free(theirs);
	return same;
}

bool draft_same_place(const char *a, const char *b)
{
	struct draft ours = {}, theirs = {};
	struct error *err;
	bool same;

	if (!a || !b)
		return false;
	err = draft_place(&ours, a) ?: draft_place(&theirs, b);
	same = path_same_inode(a, b, S_IFREG) ||
	       (ours.path && theirs.path && ours.place == PLACE_FREE &&
		path_same_entry(ours.path, theirs.path));
	error_free(err);
	draft_free(&ours);
	draft_free(&theirs);
	return same;
}
