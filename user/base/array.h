/* SPDX-License-Identifier: GPL-2.0 */
/* Typed arrays that grow. All zeroes is an empty one; growing moves the items. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))

#define ARRAY(type) struct { type *items; size_t count, room; }

/* Opens a zeroed item at @index, and returns its address. */
#define array_insert(a, index)							\
	((__typeof__((a)->items))array_open(&(a)->items, &(a)->count, &(a)->room,	\
					    sizeof(*(a)->items), index))

#define array_push(a) array_insert(a, (a)->count)

#define array_remove(a, index, n) \
	array_close((a)->items, &(a)->count, sizeof(*(a)->items), index, n)

#define array_for_each(item, a)							\
	for (__auto_type item = (a)->items;					\
	     item && item < (a)->items + (a)->count; item++)

#define array_sort(a, compare) \
	((a)->count ? qsort((a)->items, (a)->count, sizeof(*(a)->items), compare) : (void)0)

#define array_free(a) (free((a)->items), (a)->items = NULL, (a)->count = (a)->room = 0)

void *array_open(void *items, size_t *count, size_t *room, size_t size, size_t index)
	__attribute__((returns_nonnull));
void array_close(void *items, size_t *count, size_t size, size_t index, size_t n);

#endif
