// SPDX-License-Identifier: GPL-2.0
#include "cmd/option.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "armpmu_prof.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/mem.h"
#include "render/text.h"

#define OPTION_FIRST_LONG	256
#define OPTION_HELP_COLUMN	26

struct option_entry {
	const struct option_spec *spec;
	void *field;
	char letter;
};

struct parser {
	const struct command *command;
	ARRAY(struct option_entry) entries;
	ARRAY(struct option) longs;
	struct buffer letters;
};

static const struct option_spec help_specs[] = {
	{ 'h', "help", NULL, "show this help", NULL, 0 },
	{}
};

static const struct option_entry *parser_find(const struct parser *parser, int code)
{
	if (code >= OPTION_FIRST_LONG)
		return &parser->entries.items[code - OPTION_FIRST_LONG];
	array_for_each(entry, &parser->entries)
		if (code && entry->letter == code)
			return entry;
	return NULL;
}

static void parser_add(struct parser *parser, const struct option_spec *spec, void *base)
{
	char letter = parser_find(parser, spec->letter) ? 0 : spec->letter;

	array_for_each(entry, &parser->entries)
		if (!strcmp(entry->spec->name, spec->name))
			return;
	*array_push(&parser->longs) = (struct option){
		spec->name, spec->value ? required_argument : no_argument, NULL,
		OPTION_FIRST_LONG + parser->entries.count
	};
	*array_push(&parser->entries) =
		(struct option_entry){ spec, base ? (char *)base + spec->offset : NULL, letter };
	if (letter)
		buffer_add(&parser->letters, (char[]){ letter, ':' }, spec->value ? 2 : 1);
}

static void parser_init(struct parser *parser, const struct option_group *groups)
{
	/* Operands come back in order, and a missing value has a code of its own. */
	buffer_add(&parser->letters, "-:", 2);
	for (; groups->specs; groups++)
		for (const struct option_spec *spec = groups->specs; spec->name; spec++)
			parser_add(parser, spec, groups->base);
	parser_add(parser, help_specs, NULL);
	buffer_add(&parser->letters, "", 1);
	array_push(&parser->longs);
}

static void entry_print_help(const struct option_entry *entry)
{
	const struct option_spec *spec = entry->spec;
	int column = entry->letter ? printf("  -%c, ", entry->letter) : printf("      ");

	column += printf("--%s%s%s", spec->name, spec->value ? " " : "", spec->value ?: "");
	if (column + 2 > OPTION_HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	printf("%*s", OPTION_HELP_COLUMN - column, "");
	text_put_wrapped(stdout, spec->help, OPTION_HELP_COLUMN, OPTION_HELP_COLUMN);
}

static _Noreturn void parser_help(const struct parser *parser)
{
	const struct command *command = parser->command;

	printf("Usage: pmuread %s %s\n\n%c%s.\n\n", command->name, command->usage,
	       toupper(command->summary[0]), command->summary + 1);
	array_for_each(entry, &parser->entries)
		if (entry->spec->help)
			entry_print_help(entry);
	if (command->details)
		printf("\n%s", command->details);
	exit(EXIT_SUCCESS);
}

static struct error *parser_apply(const struct parser *parser, const struct option_entry *entry)
{
	const struct option_spec *spec = entry->spec;
	struct error *err;
	char *cause;

	if (spec == help_specs)
		parser_help(parser);
	err = spec->set(entry->field, optarg);
	if (!err)
		return NULL;
	cause = err->cause;
	err->cause = entry->letter ? mem_printf("-%c: %s", entry->letter, cause) :
				     mem_printf("--%s: %s", spec->name, cause);
	free(cause);
	return err;
}

static struct error *operands_add(struct operands *operands, const char *text)
{
	if (operands->count == operands->max || operands->count == OPTION_MAX_OPERANDS)
		return error_usage("unexpected argument '%s'", text);
	operands->items[operands->count++] = text;
	return NULL;
}

static struct error *parser_run(const struct parser *parser, int argc, char **argv,
				struct operands *operands)
{
	struct error *err = NULL;

	optind = 0;
	opterr = 0;
	while (!err) {
		const char *word = argv[optind ?: 1];
		int code = getopt_long(argc, argv, (const char *)parser->letters.data,
				       parser->longs.items, NULL);

		if (code == 1 && operands->bare_command && operands->count == operands->max) {
			optind--;
			break;
		}
		if (code == -1)
			break;
		if (code == 1)
			err = operands_add(operands, optarg);
		else if (code == ':')
			err = error_usage("option '%s' needs a value", word);
		else if (code == '?')
			err = error_usage("unknown option '%s'", word);
		else
			err = parser_apply(parser, parser_find(parser, code));
	}
	if (operands->takes_command && optind < argc)
		operands->command = argv + optind;
	while (!err && !operands->command && optind < argc)
		err = operands_add(operands, argv[optind++]);
	return err;
}

struct error *option_parse(const struct command *command, int argc, char **argv,
			   const struct option_group *groups, struct operands *operands)
{
	struct parser parser = { .command = command };
	struct operands none = {};
	struct error *err;

	parser_init(&parser, groups);
	err = parser_run(&parser, argc, argv, operands ?: &none);
	if (err && !err->fix)
		error_fix(err, "see 'pmuread %s --help'", command->name);
	array_free(&parser.entries);
	array_free(&parser.longs);
	buffer_free(&parser.letters);
	return err;
}

struct error *option_set_flag(void *field, const char *text)
{
	(void)text;
	*(bool *)field = true;
	return NULL;
}

struct error *option_set_text(void *field, const char *text)
{
	*(const char **)field = text;
	return NULL;
}

/* Reads digits, and returns what follows; NULL if there are none, or too many. */
static const char *parse_digits(const char *text, uint64_t *value)
{
	if (!isdigit((unsigned char)*text))
		return NULL;
	for (*value = 0; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	return text;
}

struct error *option_set_count(void *field, const char *text)
{
	uint64_t value;
	const char *end = parse_digits(text, &value);

	if (!end || *end || !value || value > UINT32_MAX)
		return error_usage("'%s' is not a whole number from 1 to %u", text, UINT32_MAX);
	*(uint32_t *)field = value;
	return NULL;
}

struct suffix {
	const char *text;
	uint64_t scale;
};

static const struct suffix time_suffixes[] = {
	{ "", NS_PER_S }, { "ns", 1 }, { "us", NS_PER_US }, { "ms", NS_PER_MS }, { "s", NS_PER_S },
	{ "m", 60 * NS_PER_S }, { "h", 3600 * NS_PER_S }, { "d", 86400 * NS_PER_S }, {}
};

static const struct suffix byte_suffixes[] = {
	{ "", 1 }, { "B", 1 }, { "K", 1 << 10 }, { "M", 1 << 20 }, { "G", 1 << 30 },
	{ "k", 1 << 10 }, { "m", 1 << 20 }, { "g", 1 << 30 }, {}
};

/* In integers, since a double cannot hold weeks of uptime to the nanosecond. */
static bool parse_scaled(const char *text, const struct suffix *suffix, uint64_t *value)
{
	const char *fraction = *text == '.' && isdigit((unsigned char)text[1]) ? text : NULL;
	const char *end;
	uint64_t part = 0;

	*value = 0;
	fraction = fraction ?: parse_digits(text, value);
	if (!fraction)
		return false;
	fraction += *fraction == '.';
	end = fraction + strspn(fraction, "0123456789");
	while (suffix->text && strcmp(suffix->text, end) != 0)
		suffix++;
	while (end > fraction)
		part = (part + (*--end - '0') * suffix->scale) / 10;
	return suffix->text && !__builtin_mul_overflow(*value, suffix->scale, value) &&
	       !__builtin_add_overflow(*value, part, value);
}

struct error *option_set_duration(void *field, const char *text)
{
	if (parse_scaled(text, time_suffixes, field) && *(uint64_t *)field)
		return NULL;
	return error_fix(error_usage("'%s' is not a length of time", text),
			 "give seconds, or a number with ns, us, ms, s, m, h or d, such as 500us");
}

struct error *option_set_bytes(void *field, const char *text)
{
	if (parse_scaled(text, byte_suffixes, field) && *(uint64_t *)field)
		return NULL;
	return error_fix(error_usage("'%s' is not a size", text),
			 "give bytes, or a number with K, M or G, such as 512K");
}

struct error *option_set_cpus(void *field, const char *text)
{
	uint64_t *mask = field, first, last;

	for (const char *at = text; (at = parse_digits(at, &first)); at++) {
		last = first;
		if (*at == '-')
			at = parse_digits(at + 1, &last);
		if (!at || first > last || last >= APMU_MAX_CPUS || (*at && *at != ','))
			break;
		while (first <= last)
			*mask |= UINT64_C(1) << first++;
		if (!*at)
			return NULL;
	}
	return error_fix(error_usage("'%s' is not a list of CPUs", text),
			 "give numbers below %d and ranges, such as 0,2-3", APMU_MAX_CPUS);
}

struct error *option_set_time_range(void *field, const char *text)
{
	struct time_range *range = field;
	char *from = mem_strdup(text), *to = strchr(from, ',');
	bool good = to;

	*range = (struct time_range){};
	if (good) {
		*to++ = '\0';
		good = (!*from || parse_scaled(from, time_suffixes, &range->from_ns)) &&
		       (!*to || (parse_scaled(to, time_suffixes, &range->to_ns) && range->to_ns &&
				 range->to_ns >= range->from_ns));
	}
	free(from);
	if (good)
		return NULL;
	return error_fix(error_usage("'%s' is not a range of time", text),
			 "give FROM,TO in seconds as 'pmuread script' prints them; one may be empty");
}
