/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation that does not return on failure. Sizes that come from a file are
 * checked against a limit before they get here.
 */
#ifndef BASE_MEM_H
#define BASE_MEM_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#define MEM_RESULT __attribute__((returns_nonnull, warn_unused_result))

void *mem_zalloc(size_t size) MEM_RESULT;
void *mem_resize(void *old, size_t count, size_t size) MEM_RESULT;
void *mem_dup(const void *data, size_t size) MEM_RESULT;
char *mem_strdup(const char *text) MEM_RESULT;
char *mem_strndup(const char *text, size_t max) MEM_RESULT;
char *mem_printf(const char *format, ...) MEM_RESULT __attribute__((format(printf, 1, 2)));
char *mem_vprintf(const char *format, va_list args) MEM_RESULT;

/* A stream whose text is in *@text, for the caller to free, once it is closed. */
FILE *mem_open_text(char **text, size_t *size) MEM_RESULT;

#endif
