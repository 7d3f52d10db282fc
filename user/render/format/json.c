// SPDX-License-Identifier: GPL-2.0
#include "render/format/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "render/format/text.h"

static size_t json_plain_run(const char *text)
{
	size_t run = 0, length;

	while ((length = text_printable(text + run)) && !strchr("\"\\", text[run]) &&
	       !(text[run] == '<' && text[run + 1] && strchr("/!", text[run + 1])))
		run += length;
	return run;
}

static void json_put_text(FILE *out, const char *text)
{
	fputc('"', out);
	while (*text) {
		size_t run = json_plain_run(text);
		uint8_t byte = *text;

		if (run)
			fwrite(text, 1, run, out);
		else if (byte == '"' || byte == '\\')
			fprintf(out, "\\%c", byte);
		else
			fprintf(out, byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
		text += run ?: 1;
	}
	fputc('"', out);
}

static void json_break(const struct json *json)
{
	fprintf(json->out, "\n%*s", (int)(2 * json->depth), "");
}

static void json_begin(struct json *json, const char *key)
{
	if (json->has_items)
		fputs(json->line_depth ? ", " : ",", json->out);
	if (json->depth && !json->line_depth)
		json_break(json);
	json->has_items = true;
	if (key) {
		json_put_text(json->out, key);
		fputs(": ", json->out);
	}
}

static void json_open(struct json *json, const char *key, bool array)
{
	json_begin(json, key);
	fputc(array ? '[' : '{', json->out);
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->has_items = false;
}

void json_open_object(struct json *json, const char *key)
{
	json_open(json, key, false);
}

void json_open_array(struct json *json, const char *key)
{
	json_open(json, key, true);
}

void json_open_line(struct json *json, const char *key)
{
	json_open(json, key, false);
	if (!json->line_depth)
		json->line_depth = json->depth;
}

void json_close(struct json *json)
{
	json->depth--;
	if (json->has_items && !json->line_depth)
		json_break(json);
	if (json->depth < json->line_depth)
		json->line_depth = 0;
	fputc(json->arrays & 1 ? ']' : '}', json->out);
	json->arrays >>= 1;
	json->has_items = json->depth;
	if (!json->depth)
		fputc('\n', json->out);
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_begin(json, key);
	if (text)
		json_put_text(json->out, text);
	else
		fputs("null", json->out);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	json_begin(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	json_begin(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_begin(json, key);
	fputs(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *key)
{
	json_string(json, key, NULL);
}

void json_real(struct json *json, const char *key, double value)
{
	json_begin(json, key);
	if (isfinite(value))
		fprintf(json->out, "%.3f", value);
	else
		fputs("null", json->out);
}

void json_us(struct json *json, const char *key, uint64_t ns)
{
	json_begin(json, key);
	fprintf(json->out, "%" PRIu64 ".%03u", ns / 1000, (unsigned int)(ns % 1000));
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	json_begin(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}
