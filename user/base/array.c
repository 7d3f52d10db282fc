// SPDX-License-Identifier: GPL-2.0
#include "base/array.h"

#include <string.h>

#include "base/mem.h"

/* @items is the address of a pointer of any type. */
void *array_open(void *items, size_t *count, size_t *room, size_t size, size_t index)
{
	char *base, *item;

	memcpy(&base, items, sizeof(base));
	if (*count == *room) {
		*room += *room / 2 + 4;
		base = mem_resize(base, *room, size);
		memcpy(items, &base, sizeof(base));
	}
	item = base + index * size;
	memmove(item + size, item, (*count - index) * size);
	++*count;
	return memset(item, 0, size);
}

void array_close(void *items, size_t *count, size_t size, size_t index, size_t n)
{
	char *item;

	if (!n)
		return;
	item = (char *)items + index * size;
	*count -= n;
	memmove(item, item + n * size, (*count - index) * size);
}
