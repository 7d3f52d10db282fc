/* SPDX-License-Identifier: GPL-2.0 */
/* Of the names offered, the one that a mistyped name was most likely meant to be. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <stddef.h>

/* Starts as zeroes but for @typed. */
struct nearest {
	const char *typed;
	const char *best;	/* NULL if nothing offered is close */
	size_t distance;
};

/* @name must last as long as the result. Letter case does not count. */
void nearest_offer(struct nearest *nearest, const char *name);

#endif
