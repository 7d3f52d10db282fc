/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a .tar.gz of regular files, all inside one folder. */
#ifndef RENDER_EXPORT_TARBALL_H
#define RENDER_EXPORT_TARBALL_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "base/names.h"

struct tarball {
	struct archive *writer;
	const char *folder;
	struct names members;
};

void tarball_begin(struct tarball *tarball, FILE *out, const char *folder);
void tarball_end(struct tarball *tarball);

/* Whether @name is printable, and stays inside a folder: no part of it is empty, "." or "..". */
bool tarball_name_is_safe(const char *name);

bool tarball_has(const struct tarball *tarball, const char *name);

/* Adds the regular file @fd, which errors call @source. An unsafe @name is an error. */
struct error *tarball_add(struct tarball *tarball, const char *name, int fd, const char *source);

#endif
