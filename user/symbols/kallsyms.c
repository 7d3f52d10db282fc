// SPDX-License-Identifier: GPL-2.0
#include "symbols/kallsyms.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "base/mem.h"
#include "base/wildcard.h"
#include "symbols/kaslr.h"

#define MAX_LINE_BYTES		1024
#define MAX_LINES		1000000
#define MAX_OTHER_LINES		10000
#define MAX_NAME_BYTES		(48 << 20)
#define PAGE_BYTES		4096

#define BLANKS			" \t\r\n"
#define BYTE_ORDER_MARK		"\xef\xbb\xbf"

struct symbol {
	uint64_t address;
	char *name;
	const char *module;
	uint32_t rank;		/* among its aliases; 0: it only ends the symbol before */
	uint32_t line;
};

struct kallsyms {
	ARRAY(struct symbol) symbols;
	ARRAY(char *) modules;
};

struct parser {
	struct kallsyms *table;
	const char *name;
	uint64_t anchor;
	uint32_t line;
	uint32_t stray_line;	/* the first that is no symbol, after one that is */
	size_t nr_other_lines, name_bytes;
	bool has_addresses;
};

static bool name_matches(const char *name, const char *const *patterns)
{
	while (*patterns && !wildcard_matches(*patterns, name))
		patterns++;
	return *patterns;
}

/* As perf chooses, except that the linker's marks give way to a function. */
static uint32_t symbol_rank(char type, const char *name)
{
	static const char *const ends[] = { "_etext", "_einittext", "__*text_end", NULL };
	static const char *const starts[] = {
		"_text", "_stext", "_sinittext", "__*text_start", "__*text_begin", NULL
	};
	uint32_t binding = type == 'T' ? 3 : type == 't' ? 2 : 1;

	if (!strchr("TtWw", type) || (name[0] == '_' && name_matches(name, ends)))
		return 0;
	if (name[0] == '_' && name_matches(name, starts))
		return 1;
	return binding << 24 | (MAX_LINE_BYTES - strspn(name, "_")) << 12 | strlen(name);
}

static const char *parser_keep_module(struct parser *parser, char *column)
{
	struct kallsyms *table = parser->table;
	size_t count = table->modules.count;
	const char *module = column + 1;

	column[strlen(column) - 1] = '\0';
	if (count && strcmp(table->modules.items[count - 1], module) == 0)
		return table->modules.items[count - 1];
	parser->name_bytes += strlen(module);
	*array_push(&table->modules) = mem_strdup(module);
	return table->modules.items[count];
}

/* @words: the address, the type, the name, and "[module]" or NULL. */
static void parser_add(struct parser *parser, char **words)
{
	uint64_t address = strtoull(words[0], NULL, 16);
	const char *name = words[2];
	struct symbol *symbol;

	parser->has_addresses |= address != 0;
	/* Constants, mapping symbols and assemblers' labels do not divide functions. */
	if (toupper(words[1][0]) == 'A' || name[0] == '$' || strncmp(name, ".L", 2) == 0)
		return;
	if (!words[3] && words[1][0] == 'T' && strcmp(name, KASLR_ANCHOR) == 0)
		parser->anchor = address;
	parser->name_bytes += strlen(name);
	symbol = array_push(&parser->table->symbols);
	symbol->address = address;
	symbol->name = mem_strdup(name);
	symbol->module = words[3] ? parser_keep_module(parser, words[3]) : NULL;
	symbol->rank = symbol_rank(words[1][0], name);
	symbol->line = parser->line;
}

static bool words_are_symbol(char **words)
{
	size_t digits = strspn(words[0], "0123456789abcdefABCDEF");

	return (digits == 8 || digits == 16) && !words[0][digits] && words[2] && !words[4] &&
	       !words[1][1] && (isalpha((unsigned char)words[1][0]) || words[1][0] == '?') &&
	       (!words[3] || wildcard_matches("\\[?*]", words[3]));
}

static struct error *parser_take_line(struct parser *parser, char *line)
{
	bool is_text = line[0];
	char *words[5], *rest;

	if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		line += strlen(BYTE_ORDER_MARK);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strtok_r(i ? NULL : line, BLANKS, &rest);
	/* nm leaves out the address of an undefined symbol. */
	if (words[0] ? strstr("U w v", words[0]) && words[1] && !words[2] : is_text)
		return NULL;
	if (!words[0] || !words_are_symbol(words)) {
		parser->nr_other_lines++;
		if (parser->table->symbols.count && !parser->stray_line)
			parser->stray_line = parser->line;
		return NULL;
	}
	if (parser->stray_line)
		return error_fix(error_new("%s: line %u is not 'ADDRESS TYPE NAME [MODULE]'",
					   parser->name, parser->stray_line),
				 "mend or delete that line, or copy the file again");
	parser_add(parser, words);
	return NULL;
}

static struct error *parser_read(struct parser *parser, FILE *stream)
{
	char line[MAX_LINE_BYTES];
	struct error *err = NULL;

	while (!err && parser->nr_other_lines < MAX_OTHER_LINES &&
	       fgets(line, sizeof(line), stream)) {
		if (++parser->line > MAX_LINES || parser->name_bytes > MAX_NAME_BYTES)
			return error_new("%s has more than %d lines or %d MiB of names",
					 parser->name, MAX_LINES, MAX_NAME_BYTES >> 20);
		err = parser_take_line(parser, line);
	}
	if (err)
		return err;
	if (ferror(stream))
		return error_errno(errno, "cannot read %s", parser->name);
	if (!parser->table->symbols.count || parser->nr_other_lines == MAX_OTHER_LINES)
		return error_fix(error_new("%s is not a list of kernel symbols", parser->name),
				 "give a System.map or a copy of /proc/kallsyms, as ASCII text");
	if (!parser->has_addresses)
		return error_fix(error_new("every address in %s is zero: the kernel hid them",
					   parser->name),
				 "copy it as root, after 'echo 1 > /proc/sys/kernel/kptr_restrict'");
	return NULL;
}

/* The best of several aliases comes last, where a lookup lands. */
static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (a->line < b->line) - (a->line > b->line);
}

static void kallsyms_place(struct kallsyms *table, uint64_t shift)
{
	size_t kept = 0;

	array_for_each(symbol, &table->symbols) {
		symbol->address += shift;
		if (shift && symbol->module)
			free(symbol->name);
		else
			table->symbols.items[kept++] = *symbol;
	}
	table->symbols.count = kept;
	array_sort(&table->symbols, symbol_compare);
}

struct error *kallsyms_read(FILE *stream, const char *name, uint64_t anchor,
			    struct kallsyms **table)
{
	struct parser parser = { .table = mem_zalloc(sizeof(**table)), .name = name };
	struct error *err = parser_read(&parser, stream);
	uint64_t shift = 0;

	if (!err)
		err = kaslr_find_shift(name, parser.anchor, anchor, &shift);
	if (err)
		kallsyms_close(parser.table);
	else
		kallsyms_place(parser.table, shift);
	*table = err ? NULL : parser.table;
	return err;
}

struct error *kallsyms_open(const char *path, uint64_t anchor, struct kallsyms **table)
{
	FILE *stream = fopen(path, "re");
	struct error *err;

	*table = NULL;
	if (!stream)
		return error_errno(errno, "cannot open %s", path);
	err = kallsyms_read(stream, path, anchor, table);
	(void)fclose(stream);
	return err;
}

void kallsyms_close(struct kallsyms *table)
{
	if (!table)
		return;
	array_for_each(symbol, &table->symbols)
		free(symbol->name);
	array_for_each(module, &table->modules)
		free(*module);
	array_free(&table->symbols);
	array_free(&table->modules);
	free(table);
}

static size_t kallsyms_count_up_to(const struct kallsyms *table, uint64_t address)
{
	size_t low = 0, high = table->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Nothing says where the last symbol of the kernel or of a module ends: it gets its page. */
static uint64_t symbol_end(const struct symbol *symbol, const struct symbol *next)
{
	uint64_t page_last = symbol->address | (PAGE_BYTES - 1);

	if (!symbol->rank)
		return symbol->address;
	if (next && (next->address <= page_last ||
		     strcmp(symbol->module ?: "", next->module ?: "") == 0))
		return next->address;
	return page_last == UINT64_MAX ? page_last : page_last + 1;
}

void kallsyms_lookup(const struct kallsyms *table, uint64_t address, struct elf_range *range,
		     const char **module)
{
	size_t count = kallsyms_count_up_to(table, address);
	const struct symbol *symbol = count ? &table->symbols.items[count - 1] : NULL;
	const struct symbol *next = count < table->symbols.count ? &table->symbols.items[count] :
								   NULL;
	uint64_t end = symbol ? symbol_end(symbol, next) : 0;

	if (address < end) {
		*range = (struct elf_range){ symbol->address, end, symbol->name, true };
		*module = symbol->module;
	} else {
		*range = (struct elf_range){ .start = end,
					     .end = next ? next->address : UINT64_MAX };
		*module = NULL;
	}
}
