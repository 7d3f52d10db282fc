// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

static struct error *error_make(enum error_kind kind, char *cause)
{
	struct error *err = mem_zalloc(sizeof(*err));

	err->kind = kind;
	err->cause = cause;
	return err;
}

struct error *error_new(const char *format, ...)
{
	va_list args;
	char *cause;

	va_start(args, format);
	cause = mem_vprintf(format, args);
	va_end(args);
	return error_make(ERROR_FAILURE, cause);
}

struct error *error_usage(const char *format, ...)
{
	va_list args;
	char *cause;

	va_start(args, format);
	cause = mem_vprintf(format, args);
	va_end(args);
	return error_make(ERROR_USAGE, cause);
}

struct error *error_errno(int code, const char *format, ...)
{
	struct error *err;
	va_list args;
	char *what;

	va_start(args, format);
	what = mem_vprintf(format, args);
	va_end(args);
	err = error_new("%s: %s", what, strerror(code));
	err->code = code;
	free(what);
	return err;
}

struct error *error_fix(struct error *err, const char *format, ...)
{
	va_list args;

	free(err->fix);
	va_start(args, format);
	err->fix = mem_vprintf(format, args);
	va_end(args);
	return err;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_free(second);
	return first;
}

void error_free(struct error *err)
{
	if (!err)
		return;
	free(err->cause);
	free(err->fix);
	free(err);
}
