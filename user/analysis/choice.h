/* SPDX-License-Identifier: GPL-2.0 */
/* Matching an IRQ or a task with the name or number that the user typed. */
#ifndef ANALYSIS_CHOICE_H
#define ANALYSIS_CHOICE_H

#include "model/model.h"

/* Letter case does not matter. A shared IRQ answers to each of its handlers' names. */
bool choice_is_irq(const char *choice, const struct irq *irq);

/* A number is a TID or a PID. A name counts as far as the kernel keeps it. */
bool choice_is_task(const char *choice, int32_t tid, int32_t pid, const char *comm);

#endif
