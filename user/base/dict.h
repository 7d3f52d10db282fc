/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Items found by key. An item is a structure that begins with its key, which
 * is compared as bytes: clear its padding. Items never move.
 */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"

struct dict {
	size_t key_size, item_size;
	ARRAY(void *) all;	/* in the order added, until dict_sort() */
	void **slots;
	unsigned int bits;
};

/* An empty dictionary of @type, whose first member is @key. */
#define DICT(type, key) \
	((struct dict){ .key_size = sizeof(((type *)0)->key), .item_size = sizeof(type) })

/* @item is a pointer variable of the caller's. */
#define dict_for_each(item, dict)							\
	for (size_t item##_i = 0;							\
	     item##_i < (dict)->all.count && ((item) = (dict)->all.items[item##_i], true);	\
	     item##_i++)

static inline size_t dict_count(const struct dict *dict)
{
	return dict->all.count;
}

void *dict_find(const struct dict *dict, const void *key);

/* Adds the item, zeroed but for its key, if it is missing. */
void *dict_get(struct dict *dict, const void *key) __attribute__((returns_nonnull));

/* Frees the items that @keep turns down; it releases what they own first. */
void dict_filter(struct dict *dict, bool (*keep)(void *item, void *context), void *context);

/* Sets the order of dict_for_each(). @compare is given two items. */
void dict_sort(struct dict *dict, int (*compare)(const void *a, const void *b));

/* Leaves the dictionary empty and usable. */
void dict_free(struct dict *dict);

#endif
