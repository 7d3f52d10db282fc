/* SPDX-License-Identifier: GPL-2.0 */
/* IRQs and tasks as the user names them: by number, name or pattern, in any letter case. */
#ifndef ANALYSIS_COMMON_CHOICE_H
#define ANALYSIS_COMMON_CHOICE_H

#include "model/model.h"

#define CHOICES_MAX 16

struct choices {
	size_t count;
	const char *items[CHOICES_MAX];
};

/* Each returns a mask with bit N set if choice N names it. */
uint32_t choices_of_irq(const struct choices *choices, uint32_t number, const char *name);
uint32_t choices_of_task(const struct choices *choices, int32_t tid, int32_t pid, const char *comm);
uint32_t choices_of_name(const struct choices *choices, const char *name);

#endif
