/* SPDX-License-Identifier: GPL-2.0 */
/* What each hook costs on this board: the same work is timed with it and without. */
#ifndef RECORDER_HOOK_COST_H
#define RECORDER_HOOK_COST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum hook_cost_hook {
	HOOK_COST_SAMPLE,	/* with its interrupt */
	HOOK_COST_STACK,	/* the same, with a user stack of about 12 frames */
	HOOK_COST_IRQ,	/* entry and exit */
	HOOK_COST_SWITCH,
	NR_HOOK_COSTS
};

struct hook_cost {
	uint8_t source;		/* enum apmu_source */
	bool known;		/* false if there is no such hook, or it ran too seldom */
	uint64_t ns;
};

/* Keeps the caller to the CPU that it is on, and that CPU busy for about a second. */
struct error *hook_costs_measure(struct hook_cost costs[NR_HOOK_COSTS]);

#endif
