/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that is written beside its place, and takes that place only when it is
 * committed. Links are followed and stay; a device or a pipe is written through.
 */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

enum place {
	PLACE_FREE,
	PLACE_FILE,	/* a regular one is there */
	PLACE_DEVICE,
	PLACE_STREAM,	/* a pipe, or a descriptor by its name in /proc */
};

struct draft {
	int fd;		/* the caller's to close */
	enum place place;
	char *path;	/* with the links followed */
	char *name;	/* its own until it is committed; NULL if it is written through */
};

/* Checks that @path can be written, and creates nothing. Folders and disks are refused. */
struct error *draft_check(const char *path, enum place *place);

/* @mode is exact; for a file that anyone may read, see draft_shared_mode(). */
struct error *draft_open(struct draft *draft, const char *path, mode_t mode);
struct error *draft_commit(struct draft *draft);

/* Removes the file, unless it was committed. It may never have been opened. */
void draft_free(struct draft *draft);

mode_t draft_shared_mode(void);

/* Whether two paths lead to one regular file, or to one free place. Either may be NULL. */
bool draft_same_place(const char *a, const char *b);

#endif
