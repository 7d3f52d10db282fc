// SPDX-License-Identifier: GPL-2.0
#include "base/mem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *mem_check(void *block)
{
	if (block)
		return block;
	fputs("pmuread: out of memory\n  fix: free some, or read the recording on a PC\n", stderr);
	exit(EXIT_FAILURE);
}

void *mem_zalloc(size_t size)
{
	return mem_check(calloc(1, size ? size : 1));
}

void *mem_resize(void *old, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		return mem_check(NULL);
	return mem_check(realloc(old, bytes ? bytes : 1));
}

void *mem_dup(const void *data, size_t size)
{
	void *copy = mem_resize(NULL, 1, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *mem_strdup(const char *text)
{
	return mem_check(strdup(text));
}

char *mem_strndup(const char *text, size_t max)
{
	return mem_check(strndup(text, max));
}

char *mem_vprintf(const char *format, va_list args)
{
	char *text;

	return mem_check(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *mem_printf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = mem_vprintf(format, args);
	va_end(args);
	return text;
}

FILE *mem_open_text(char **text, size_t *size)
{
	return mem_check(open_memstream(text, size));
}
