/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_ORDER_H
#define BASE_ORDER_H

#include <stdint.h>

/* The result of a qsort() comparison that puts the smaller number first. */
static inline int order_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
