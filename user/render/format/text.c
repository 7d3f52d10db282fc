// SPDX-License-Identifier: GPL-2.0
#include "render/format/text.h"

#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/mem.h"

#define ESCAPE_WIDTH 4

struct code_range {
	uint32_t first, last;
};

static const struct code_range unprintable[] = {
	{ 0x80, 0x9f }, { 0x61c, 0x61c }, { 0x200e, 0x200f }, { 0x2028, 0x202e },
	{ 0x2066, 0x2069 }, { 0xd800, 0xdfff }, { 0xfffe, 0xffff }, { 0x110000, UINT32_MAX }, {}
};

static const struct code_range wide[] = {
	{ 0x1100, 0x115f }, { 0x2e80, 0xa4cf }, { 0xac00, 0xd7a3 }, { 0xf900, 0xfaff },
	{ 0xff00, 0xff60 }, { 0x1f300, 0x1faff }, { 0x20000, 0x3fffd }, {}
};

static bool code_in(const struct code_range *range, uint32_t code)
{
	for (; range->last; range++)
		if (range->first <= code && code <= range->last)
			return true;
	return false;
}

/* The C library's decoder depends on a locale, which a board does not have. */
static size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*code = bytes[0];
	if (*code < 0x80)
		return *code >= ' ' && *code != 0x7f;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	return *code < least[length] || code_in(unprintable, *code) ? 0 : length;
}

size_t text_printable(const char *text)
{
	uint32_t code;

	return utf8_decode(text, &code);
}

/* The bytes of @text that fit in @width, and the columns that they take. */
static size_t text_fit(const char *text, size_t width, size_t *taken)
{
	size_t at = 0;

	for (*taken = 0; text[at];) {
		uint32_t code;
		size_t length = utf8_decode(text + at, &code);
		size_t columns = !length ? ESCAPE_WIDTH : length > 2 && code_in(wide, code) ? 2 : 1;

		if (columns > width - *taken)
			break;
		*taken += columns;
		at += length ?: 1;
	}
	return at;
}

size_t text_width(const char *text)
{
	size_t taken;

	text_fit(text, SIZE_MAX, &taken);
	return taken;
}

static void text_put_bytes(FILE *out, const char *text, size_t size)
{
	for (const char *end = text + size; text < end;) {
		size_t run = 0, length;

		while (text + run < end && (length = text_printable(text + run)))
			run += length;
		if (run)
			fwrite(text, 1, run, out);
		else
			fprintf(out, "\\x%02x", (uint8_t)*text);
		text += run ?: 1;
	}
}

void text_put(FILE *out, const char *text)
{
	text_put_bytes(out, text, strlen(text));
}

size_t text_put_cut(FILE *out, const char *text, size_t width)
{
	size_t taken, size = text_fit(text, width, &taken);
	bool cut = text[size] && width > 2;

	if (cut)
		size = text_fit(text, width - 2, &taken);
	text_put_bytes(out, text, size);
	if (cut)
		fputs("..", out);
	return cut ? taken + 2 : taken;
}

void text_put_left(FILE *out, const char *text, size_t width)
{
	size_t taken = text_put_cut(out, text, width);

	fprintf(out, "%*s", (int)(width - taken), "");
}

void text_put_right(FILE *out, const char *text, size_t width)
{
	size_t taken = text_width(text);

	if (taken >= width) {
		text_put_left(out, text, width);
		return;
	}
	fprintf(out, "%*s", (int)(width - taken), "");
	text_put(out, text);
}

void text_put_wrapped(FILE *out, const char *text, size_t column, size_t indent)
{
	for (bool first = true; *text; first = false) {
		char *word = mem_strndup(text, strcspn(text, " "));
		size_t width = text_width(word);

		if (!first && column + 1 + width > TEXT_COLUMNS) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (!first) {
			fputc(' ', out);
			column++;
		}
		text_put(out, word);
		column += width;
		text += strlen(word);
		text += *text == ' ';
		free(word);
	}
	fputc('\n', out);
}

char *text_escape(const char *text)
{
	struct buffer escaped = {};

	while (*text) {
		size_t length = text_printable(text);

		if (length)
			buffer_add(&escaped, text, length);
		else
			escaped.size += sprintf((char *)buffer_reserve(&escaped, ESCAPE_WIDTH + 1),
						"\\x%02x", (uint8_t)*text);
		text += length ?: 1;
	}
	buffer_add(&escaped, "", 1);
	return (char *)escaped.data;
}

void text_put_labelled(FILE *out, size_t indent, const char *label, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = mem_vprintf(format, args);
	va_end(args);
	fprintf(out, "%-*s", (int)indent, label);
	text_put_wrapped(out, text, indent, indent);
	free(text);
}

void text_put_csv(FILE *out, const char *text)
{
	char *escaped = text_escape(text);
	char lead = escaped[strspn(escaped, " ")];
	bool formula = lead && strchr("=+-@", lead);
	bool quoted = formula || strpbrk(escaped, "\",;");

	if (quoted)
		fputs(formula ? "\"'" : "\"", out);
	for (const char *at = escaped; *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	if (quoted)
		fputc('"', out);
	free(escaped);
}
