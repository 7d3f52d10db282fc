/* SPDX-License-Identifier: GPL-2.0 */
/* Options as tables, from which both the parsing and --help come. */
#ifndef CLI_OPTION_H
#define CLI_OPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/common/choice.h"
#include "cli/command.h"

struct option_spec {
	char letter;		/* or 0 */
	const char *name;
	const char *value;	/* what --help calls it; NULL for a flag; in [] if optional */
	const char *help;	/* NULL hides the option */
	struct error *(*set)(void *field, const char *text);
	size_t offset;		/* of the field, in the group's structure */
};

/* A table that ends with {}, and the structure that it fills. */
struct option_group {
	const struct option_spec *specs;
	void *base;
};

#define OPTION_MAX_OPERANDS 8

struct operands {
	size_t max;		/* in: how many plain arguments are allowed */
	bool takes_command;	/* in: "-- COMMAND" is allowed */
	bool bare_command;	/* in: and needs no "--" */
	size_t count;
	const char *items[OPTION_MAX_OPERANDS];
	char **command;		/* NULL if there is none */
};

/*
 * @groups ends with {}. Of two options with one letter or name, the earlier
 * wins. @operands may be NULL if there are none. --help prints and exits.
 */
struct error *option_parse(const struct command *command, int argc, char **argv,
			   const struct option_group *groups, struct operands *operands);

struct time_range {
	uint64_t from_ns, to_ns;	/* @to_ns 0: no end */
};

static inline bool time_range_holds(const struct time_range *range, uint64_t time_ns)
{
	return time_ns >= range->from_ns && (!range->to_ns || time_ns <= range->to_ns);
}

/* Whether @text begins as a number does. */
bool option_is_numeric(const char *text);

/* Setters, with the type of their field. */
struct error *option_ignore(void *field, const char *text);		/* none */
struct error *option_set_flag(void *field, const char *text);		/* bool */
struct error *option_clear_flag(void *field, const char *text);		/* bool */
struct error *option_set_text(void *field, const char *text);		/* const char * */
struct error *option_set_list(void *field, const char *text);		/* the same, once */
struct error *option_add_choice(void *field, const char *text);		/* struct choices */
struct error *option_set_rate(void *field, const char *text);		/* uint32_t: 4k, 1M */
struct error *option_set_percent(void *field, const char *text);	/* double: 0.5, 2% */
struct error *option_set_latency(void *field, const char *text);	/* uint64_t ns: 500us */
struct error *option_set_count(void *field, const char *text);		/* uint32_t, from 1 */
struct error *option_set_duration(void *field, const char *text);	/* uint64_t ns: 500us, 2 */
struct error *option_set_bytes(void *field, const char *text);		/* uint64_t: 64K, 2M */
struct error *option_set_cpus(void *field, const char *text);		/* uint64_t mask: 0,2-3 */
struct error *option_set_time_range(void *field, const char *text);	/* struct time_range */

#endif
