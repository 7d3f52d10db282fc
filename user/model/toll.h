/* SPDX-License-Identifier: GPL-2.0 */
/* What each hook costs on this board: the same work is timed with it and without. */
#ifndef MODEL_TOLL_H
#define MODEL_TOLL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum toll_hook {
	TOLL_SAMPLE,	/* with its interrupt */
	TOLL_STACK,	/* the same, with a user stack of about 12 frames */
	TOLL_IRQ,	/* entry and exit */
	TOLL_SWITCH,
	NR_TOLLS
};

struct toll {
	uint8_t source;		/* enum apmu_source */
	bool known;		/* false if there is no such hook, or it ran too seldom */
	uint64_t ns;
};

/* Keeps the caller to the CPU that it is on, and that CPU busy for about a second. */
struct error *tolls_measure(struct toll tolls[NR_TOLLS]);

#endif
