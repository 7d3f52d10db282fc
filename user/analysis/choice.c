// SPDX-License-Identifier: GPL-2.0
#include "analysis/choice.h"

#include <string.h>
#include <strings.h>

static bool choice_is_number(const char *choice, long long number)
{
	char *end;

	return strtoll(choice, &end, 10) == number && end != choice && !*end;
}

bool choice_is_irq(const char *choice, const struct irq *irq)
{
	size_t length = strlen(choice);

	for (const char *name = irq->name; name; name = strstr(name, ", ")) {
		name += name == irq->name ? 0 : strlen(", ");
		if (!strncasecmp(name, choice, length) && (!name[length] || name[length] == ','))
			return true;
		name += !!*name;
	}
	return choice_is_number(choice, irq->number);
}

bool choice_is_task(const char *choice, int32_t tid, int32_t pid, const char *comm)
{
	return !strncasecmp(choice, comm, APMU_COMM_LEN - 1) || choice_is_number(choice, tid) ||
	       choice_is_number(choice, pid);
}
