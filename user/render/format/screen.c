// SPDX-License-Identifier: GPL-2.0
#include "render/format/screen.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/mem.h"

/* Moving the cursor costs about this many bytes, so a shorter gap is written over. */
#define SCREEN_MOVE_BYTES 7

static bool line_is_ascii(const char *line)
{
	while (*line && !(*line & 0x80))
		line++;
	return !*line;
}

static void screen_move(struct screen *screen, size_t row, size_t column)
{
	fprintf(screen->out, "\033[%zu;%zuH", row + 1, column + 1);
}

static void screen_patch(struct screen *screen, size_t row, const char *old, const char *line)
{
	size_t old_length = strlen(old), length = strlen(line), cursor = SIZE_MAX;

	for (size_t at = 0; at <= length; at++) {
		if (at == length ? old_length <= length :
				   line[at] == (at < old_length ? old[at] : ' '))
			continue;
		if (cursor == SIZE_MAX || at - cursor > SCREEN_MOVE_BYTES)
			screen_move(screen, row, at);
		else
			fwrite(line + cursor, 1, at - cursor, screen->out);
		if (at == length)
			fputs("\033[K", screen->out);
		else
			fputc(line[at], screen->out);
		cursor = at + 1;
	}
}

static void screen_set_line(struct screen *screen, size_t row, char *line)
{
	char **old = row < screen->lines.count ? &screen->lines.items[row] :
						 array_push(&screen->lines);

	if (line_is_ascii(line) && line_is_ascii(*old ?: "")) {
		screen_patch(screen, row, *old ?: "", line);
	} else if (strcmp(line, *old ?: "") != 0) {
		screen_move(screen, row, 0);
		fprintf(screen->out, "\033[K%s", line);
	}
	free(*old);
	*old = line;
}

void screen_show(struct screen *screen, const char *text)
{
	if (!screen->lines.count)
		fputs("\033[H\033[2J", screen->out);
	for (size_t row = 0; *text || row < screen->lines.count; row++) {
		size_t length = strcspn(text, "\n");

		screen_set_line(screen, row, mem_strndup(text, length));
		text += length + !!text[length];
	}
	fflush(screen->out);
}

void screen_forget(struct screen *screen)
{
	if (screen->lines.count) {
		screen_move(screen, screen->lines.count - 1, 0);
		fputs("\r\n", screen->out);
	}
	array_for_each(line, &screen->lines)
		free(*line);
	array_free(&screen->lines);
}
