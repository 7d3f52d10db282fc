// SPDX-License-Identifier: GPL-2.0
#include "render/text/annotation.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "render/format/text.h"

#define SOURCE_MAX_BYTES	(16 << 20)
#define SOURCE_COLUMN		9

static const struct column annotation_columns[] = {
	{ "percent", NULL, COLUMN_PERCENT },
	{ "samples", NULL, COLUMN_COUNT },
	{ "address", NULL, COLUMN_TEXT },
	{ "instruction", NULL, COLUMN_TEXT },
	{ "file", NULL, COLUMN_TEXT },
	{ "line", NULL, COLUMN_ID },
};

/* NULL if the line cannot be had. */
static char *source_read(const struct lines_frame *source)
{
	char *path = source->directory ? mem_printf("%s/%s", source->directory, source->file) :
					 mem_strdup(source->file);
	struct stat st;
	FILE *in = !stat(path, &st) && S_ISREG(st.st_mode) && st.st_size <= SOURCE_MAX_BYTES ?
		   fopen(path, "re") : NULL;
	unsigned int number = 0;
	char *line = NULL;
	size_t room = 0;

	while (in && number < source->line && getline(&line, &room, in) > 0)
		number++;
	if (in)
		fclose(in);
	free(path);
	if (number == source->line)
		return line;
	free(line);
	return NULL;
}

static void source_print(const struct lines_frame *source, FILE *out)
{
	const char *slash = strrchr(source->file, '/');
	char *code = source_read(source), *text;

	for (char *at = code; at && (at = strpbrk(at, "\t\r\n"));)
		*at = *at == '\t' ? ' ' : '\0';
	text = mem_printf("%s:%u%s%s", slash ? slash + 1 : source->file, source->line,
			  code ? "  " : "", code ? code + strspn(code, " ") : "");
	fprintf(out, "%*s", SOURCE_COLUMN, "");
	text_put_cut(out, text, TEXT_COLUMNS - SOURCE_COLUMN);
	fputc('\n', out);
	free(text);
	free(code);
}

static void annotation_print_text(const struct annotated *lines, size_t count, FILE *out)
{
	const struct lines_frame *last = NULL;

	for (const struct annotated *line = lines; line < lines + count; line++) {
		const struct lines_frame *source = &line->source;
		int column;

		if (source->file && source->line &&
		    (!last || last->line != source->line ||
		     strcmp(last->file, source->file) != 0)) {
			source_print(source, out);
			last = source;
		}
		column = line->samples ? fprintf(out, "%6.2f%%", line->percent) :
					 fprintf(out, "%7s", "");
		column += fprintf(out, "    %" PRIx64 "%s", line->address,
				  line->instruction ? ": " : "");
		text_put_cut(out, line->instruction ?: "", TEXT_COLUMNS - column);
		fputc('\n', out);
	}
}

void annotation_print(const struct annotated *lines, size_t count, enum format format, FILE *out)
{
	struct table table = TABLE(annotation_columns);
	char address[24];

	if (format == FORMAT_TEXT)
		return annotation_print_text(lines, count, out);
	for (const struct annotated *line = lines; line < lines + count; line++) {
		snprintf(address, sizeof(address), "%#" PRIx64, line->address);
		table_real(&table, line->percent);
		table_uint(&table, line->samples);
		table_text(&table, address);
		table_text(&table, line->instruction);
		table_text(&table, line->source.file);
		if (line->source.line)
			table_int(&table, line->source.line);
		else
			table_blank(&table);
	}
	table_print(&table, format, out);
	table_free(&table);
}
