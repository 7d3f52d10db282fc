/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What follows from finding another task on a CPU. The window in which the switch lies
 * may be a whole sleep, as no cycles are sampled in idle, so its middle will not do.
 */
#ifndef MODEL_INFERRED_SWITCH_H
#define MODEL_INFERRED_SWITCH_H

#include "model/facts.h"
#include "model/task.h"

/* Fills in @running, whose @prev is set, and moves the CPU's @arrived_ns on to @task's. */
void inferred_switch_apply(struct event_running *running, struct task *task,
			   const struct setup *setup, uint64_t *arrived_ns, uint64_t now_ns);

/* How long a task may run and not be sighted. */
uint64_t inferred_switch_blind_ns(const struct setup *setup);

#endif
