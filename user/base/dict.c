// SPDX-License-Identifier: GPL-2.0
#include "base/dict.h"

#include "base/hash.h"
#include "base/mem.h"

/* Keys are a few words long, and musl's memcmp() takes a byte at a time. */
static inline bool dict_keys_differ(const char *a, const char *b, size_t size)
{
	uint32_t x, y;

	for (; size >= sizeof(x); size -= sizeof(x), a += sizeof(x), b += sizeof(x)) {
		memcpy(&x, a, sizeof(x));
		memcpy(&y, b, sizeof(y));
		if (x != y)
			return true;
	}
	return size && memcmp(a, b, size) != 0;
}

/* @size is the key's, passed so that it can be a constant. */
static inline size_t dict_home(const struct dict *dict, const void *key, size_t size)
{
	uint32_t number;

	if (size != sizeof(number))
		return hash_slot(hash_bytes(key, size), dict->bits);
	memcpy(&number, key, sizeof(number));
	return hash_slot(hash_mix(0, number), dict->bits);
}

static inline __attribute__((always_inline)) void **dict_probe(const struct dict *dict, const void *key,
							       size_t size)
{
	size_t mask = ((size_t)1 << dict->bits) - 1;
	size_t i = dict_home(dict, key, size);

	while (dict->slots[i] && dict_keys_differ(dict->slots[i], key, size))
		i = (i + 1) & mask;
	return &dict->slots[i];
}

/* Most keys are one number. */
static void **dict_slot(const struct dict *dict, const void *key)
{
	if (dict->key_size == sizeof(uint32_t))
		return dict_probe(dict, key, sizeof(uint32_t));
	return dict_probe(dict, key, dict->key_size);
}

static void dict_rebuild(struct dict *dict)
{
	void *item;

	dict->bits = 4;
	while (((size_t)1 << dict->bits) <= 2 * dict->all.count)
		dict->bits++;
	free(dict->slots);
	dict->slots = mem_zalloc(sizeof(void *) << dict->bits);
	/* No two keys are alike, and looking at the others would miss the cache. */
	dict_for_each(item, dict) {
		size_t i = dict_home(dict, item, dict->key_size);

		while (dict->slots[i])
			i = (i + 1) & (((size_t)1 << dict->bits) - 1);
		dict->slots[i] = item;
	}
}

void *dict_find(const struct dict *dict, const void *key)
{
	return dict->slots ? *dict_slot(dict, key) : NULL;
}

void *dict_get(struct dict *dict, const void *key)
{
	void *item = dict_find(dict, key);

	if (item)
		return item;
	if (!dict->slots || 2 * dict->all.count >= (size_t)1 << dict->bits)
		dict_rebuild(dict);
	item = memcpy(mem_zalloc(dict->item_size), key, dict->key_size);
	*array_push(&dict->all) = item;
	*dict_slot(dict, key) = item;
	return item;
}

void dict_filter(struct dict *dict, bool (*keep)(void *item, void *context), void *context)
{
	size_t kept = 0;
	void *item;

	dict_for_each(item, dict) {
		if (keep(item, context))
			dict->all.items[kept++] = item;
		else
			free(item);
	}
	dict->all.count = kept;
	dict_rebuild(dict);
}

struct dict_order {
	int (*compare)(const void *a, const void *b);
};

static int dict_compare(const void *a, const void *b, void *context)
{
	const struct dict_order *order = context;

	return order->compare(*(void *const *)a, *(void *const *)b);
}

void dict_sort(struct dict *dict, int (*compare)(const void *a, const void *b))
{
	struct dict_order order = { compare };

	if (dict->all.count)
		qsort_r(dict->all.items, dict->all.count, sizeof(void *), dict_compare, &order);
}

void dict_free(struct dict *dict)
{
	void *item;

	dict_for_each(item, dict)
		free(item);
	array_free(&dict->all);
	free(dict->slots);
	dict->slots = NULL;
}
