// SPDX-License-Identifier: GPL-2.0
#include "analysis/common/choice.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/wildcard.h"

#define CHOICE_MAX_NAME 128

static bool choice_is_number(const char *choice, long long number)
{
	char *end;

	return strtoll(choice, &end, 10) == number && end != choice && !*end;
}

static const char *text_lower(char out[CHOICE_MAX_NAME], const char *text, size_t length)
{
	size_t i;

	for (i = 0; i < length && i < CHOICE_MAX_NAME - 1; i++)
		out[i] = tolower((unsigned char)text[i]);
	out[i] = '\0';
	return out;
}

static bool choice_is_name(const char *choice, const char *name, size_t length)
{
	char pattern[CHOICE_MAX_NAME], text[CHOICE_MAX_NAME];

	if (!strncasecmp(choice, name, length) && !choice[length])
		return true;
	return strpbrk(choice, "*?[") &&
	       wildcard_matches(text_lower(pattern, choice, strlen(choice)),
				text_lower(text, name, length));
}

/* A shared line has the names of all its handlers. */
static bool choice_is_irq(const char *choice, uint32_t number, const char *names)
{
	for (const char *name = names, *end; (end = strstr(name, ", ")); name = end + strlen(", "))
		if (choice_is_name(choice, name, end - name) ||
		    choice_is_name(choice, end + strlen(", "), strlen(end + strlen(", "))))
			return true;
	return choice_is_name(choice, names, strlen(names)) || choice_is_number(choice, number);
}

/* The kernel keeps only the start of a long name. */
static bool choice_is_task(const char *choice, int32_t tid, int32_t pid, const char *comm)
{
	return !strncasecmp(choice, comm, APMU_COMM_LEN - 1) ||
	       choice_is_name(choice, comm, strlen(comm)) || choice_is_number(choice, tid) ||
	       choice_is_number(choice, pid);
}

uint32_t choices_of_irq(const struct choices *choices, uint32_t number, const char *name)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < choices->count; i++)
		mask |= choice_is_irq(choices->items[i], number, name) << i;
	return mask;
}

uint32_t choices_of_task(const struct choices *choices, int32_t tid, int32_t pid, const char *comm)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < choices->count; i++)
		mask |= choice_is_task(choices->items[i], tid, pid, comm) << i;
	return mask;
}

uint32_t choices_of_name(const struct choices *choices, const char *name)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < choices->count; i++)
		mask |= choice_is_name(choices->items[i], name, strlen(name)) << i;
	return mask;
}
