// SPDX-License-Identifier: GPL-2.0
#include "cli/option.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "armpmu_prof.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/mem.h"
#include "render/format/text.h"

#define OPTION_FIRST_LONG	256
#define OPTION_HELP_COLUMN	26
#define OPTION_BLANKS		" \t\r\n"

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

static int spec_argument(const struct option_spec *spec)
{
	return !spec->value ? no_argument :
	       *spec->value == '[' ? optional_argument : required_argument;
}

static void parser_add(struct parser *parser, const struct option_spec *spec, void *base)
{
	char letter = parser_find(parser, spec->letter) ? 0 : spec->letter;

	array_for_each(entry, &parser->entries)
		if (!strcmp(entry->spec->name, spec->name))
			return;
	*array_push(&parser->longs) = (struct option){
		spec->name, spec_argument(spec), NULL, OPTION_FIRST_LONG + parser->entries.count
	};
	*array_push(&parser->entries) =
		(struct option_entry){ spec, base ? (char *)base + spec->offset : NULL, letter };
	if (letter)
		buffer_add(&parser->letters, (char[]){ letter, ':', ':' }, 1 + spec_argument(spec));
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

/* A value that is optional may be the next word only if that is a number. */
static struct error *parser_apply(const struct parser *parser, const struct option_entry *entry,
				  char **argv)
{
	const struct option_spec *spec = entry->spec;
	const char *value = spec->value ? optarg : NULL;
	struct error *err;
	char *cause;

	if (spec == help_specs)
		parser_help(parser);
	if (spec->value && !value && argv[optind] && option_is_numeric(argv[optind]))
		value = argv[optind++];
	err = spec->set(entry->field, value);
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
			err = parser_apply(parser, parser_find(parser, code), argv);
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

struct error *option_ignore(void *field, const char *text)
{
	(void)field;
	(void)text;
	return NULL;
}

struct error *option_set_flag(void *field, const char *text)
{
	(void)text;
	*(bool *)field = true;
	return NULL;
}

struct error *option_clear_flag(void *field, const char *text)
{
	(void)text;
	*(bool *)field = false;
	return NULL;
}

struct error *option_set_text(void *field, const char *text)
{
	*(const char **)field = text;
	return NULL;
}

struct error *option_set_list(void *field, const char *text)
{
	if (*(const char **)field)
		return error_fix(error_usage("it is given twice"), "give one list, with commas");
	return option_set_text(field, text);
}

struct error *option_add_choice(void *field, const char *text)
{
	struct choices *choices = field;

	if (!*text)
		return error_usage("the name is empty");
	if (choices->count == CHOICES_MAX)
		return error_fix(error_usage("more than %d names", CHOICES_MAX),
				 "use a pattern, such as 'eth*'");
	choices->items[choices->count++] = text;
	return NULL;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, OPTION_BLANKS);
}

bool option_is_numeric(const char *text)
{
	text = skip_blanks(text);
	return isdigit((unsigned char)text[*text == '.']);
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

/* The same, with any blanks around them. */
static const char *parse_number(const char *text, uint64_t *value)
{
	text = parse_digits(skip_blanks(text), value);
	return text ? skip_blanks(text) : NULL;
}

struct error *option_set_count(void *field, const char *text)
{
	uint64_t value;
	const char *end = parse_number(text, &value);

	if (!end || *end || !value || value > UINT32_MAX)
		return error_usage("'%s' is not a whole number from 1 to %u", text, UINT32_MAX);
	*(uint32_t *)field = value;
	return NULL;
}

/* Each spelling of a unit, in any letter case, is followed by a space. */
struct suffix {
	const char *spellings;
	uint64_t scale;
};

static const struct suffix time_suffixes[] = {
	{ "ns nsec ", 1 },
	{ "us usec \u00b5s \u03bcs ", NS_PER_US },
	{ "ms msec ", NS_PER_MS },
	{ " s sec secs second seconds ", NS_PER_S },
	{ "m min mins minute minutes ", 60 * NS_PER_S },
	{ "h hr hour hours ", 3600 * NS_PER_S },
	{ "d day days ", 86400 * NS_PER_S },
	{}
};

static const struct suffix byte_suffixes[] = {
	{ " b bytes ", 1 }, { "k kb kib ", 1 << 10 }, { "m mb mib ", 1 << 20 },
	{ "g gb gib ", 1 << 30 }, {}
};

static const struct suffix rate_suffixes[] = {
	{ " hz ", 1 }, { "k khz ", 1000 }, { "m mhz ", 1000000 }, { "g ", 1000000000 }, {}
};

/* 0 if @text is none of them. */
static uint64_t suffix_scale(const struct suffix *suffix, const char *text)
{
	size_t length = strcspn(text, OPTION_BLANKS);

	for (; suffix->spellings && !*skip_blanks(text + length); suffix++)
		for (const char *at = suffix->spellings; *at; at = strchr(at, ' ') + 1)
			if (!strncasecmp(at, text, length) && at[length] == ' ')
				return suffix->scale;
	return 0;
}

static const char *text_suffix(const char *text)
{
	text = skip_blanks(text);
	return skip_blanks(text + strspn(text, "0123456789."));
}

/* In integers, since a double cannot hold weeks of uptime to the nanosecond. */
static bool parse_scaled(const char *text, const struct suffix *suffixes, uint64_t *value)
{
	const char *fraction, *end;
	uint64_t part = 0, scale;

	text = skip_blanks(text);
	*value = 0;
	fraction = *text == '.' && isdigit((unsigned char)text[1]) ? text : parse_digits(text, value);
	if (!fraction)
		return false;
	fraction += *fraction == '.';
	end = fraction + strspn(fraction, "0123456789");
	scale = suffix_scale(suffixes, skip_blanks(end));
	while (end > fraction)
		part = (part + (*--end - '0') * scale) / 10;
	return scale && !__builtin_mul_overflow(*value, scale, value) &&
	       !__builtin_add_overflow(*value, part, value);
}

struct error *option_set_rate(void *field, const char *text)
{
	uint64_t value;

	if (!parse_scaled(text, rate_suffixes, &value) || !value || value > UINT32_MAX)
		return error_fix(error_usage("'%s' is not a number from 1 to %u", text, UINT32_MAX),
				 "give digits, or a number with k or M, such as 4k");
	*(uint32_t *)field = value;
	return NULL;
}

struct error *option_set_percent(void *field, const char *text)
{
	static const struct suffix millionths[] = { { " % ", 1000000 }, {} };
	uint64_t value;

	if (!parse_scaled(text, millionths, &value) || value > 100 * millionths->scale)
		return error_usage("'%s' is not a share from 0 to 100", text);
	*(double *)field = (double)value / millionths->scale;
	return NULL;
}

/* Seconds or minutes would pass anything, so neither is taken on a guess. */
struct error *option_set_latency(void *field, const char *text)
{
	struct error *err = option_set_duration(field, text);
	const char *suffix = text_suffix(text);
	int digits = strspn(skip_blanks(text), "0123456789.");

	if (err)
		return err;
	if (!*suffix || (tolower((unsigned char)*suffix) == 'm' && !*skip_blanks(suffix + 1)))
		return error_fix(error_usage("'%s' %s", text,
					     *suffix ? "may mean minutes or milliseconds" : "has no unit"),
				 "write %.*s%s or %.*sms", digits, skip_blanks(text),
				 *suffix ? "min" : "us", digits, skip_blanks(text));
	return *(uint64_t *)field < NS_PER_US ? error_usage("it must be 1us or more") : NULL;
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

	for (const char *at = text; (at = parse_number(at, &first)); at++) {
		last = first;
		if (*at == '-')
			at = parse_number(at + 1, &last);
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
		good = (!*skip_blanks(from) || parse_scaled(from, time_suffixes, &range->from_ns)) &&
		       (!*skip_blanks(to) || (parse_scaled(to, time_suffixes, &range->to_ns) &&
					      range->to_ns && range->to_ns >= range->from_ns));
	}
	free(from);
	if (good)
		return NULL;
	return error_fix(error_usage("'%s' is not a range of time", text),
			 "give FROM,TO in seconds as 'pmuread script' prints them; one may be empty");
}
