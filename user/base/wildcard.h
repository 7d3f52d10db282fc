/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_WILDCARD_H
#define BASE_WILDCARD_H

#include <stdbool.h>

/*
 * As fnmatch() with no flags, on bytes and without named classes. The C library's
 * brings 17 KiB of Unicode tables into a static program.
 */
bool wildcard_matches(const char *pattern, const char *text);

/* @patterns ends with NULL. */
bool wildcard_any(const char *const *patterns, const char *text);

#endif
