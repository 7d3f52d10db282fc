// SPDX-License-Identifier: GPL-2.0
#include "render/format/notice.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/mem.h"
#include "render/format/text.h"

static bool progress_shown;

static void notice_clear(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

void notice(const char *format, ...)
{
	char *text, *escaped;
	va_list args;

	va_start(args, format);
	text = mem_vprintf(format, args);
	va_end(args);
	escaped = text_escape(text);
	notice_clear();
	fprintf(stderr, "pmuread: %s\n", escaped);
	free(escaped);
	free(text);
}

void notice_progress(const char *format, ...)
{
	va_list args;
	char *text;

	if (!isatty(STDERR_FILENO))
		return;
	va_start(args, format);
	text = mem_vprintf(format, args);
	va_end(args);
	notice_clear();
	text_put_cut(stderr, text, TEXT_COLUMNS - 1);
	progress_shown = true;
	free(text);
}
