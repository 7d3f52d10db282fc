// SPDX-License-Identifier: GPL-2.0
#include "base/names.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/mem.h"

/* In the byte before each text. */
enum name_life { NAME_WEAK, NAME_MARKED, NAME_LASTING };

static size_t names_room(const struct names *names)
{
	return names->slots ? (size_t)1 << names->bits : 0;
}

static char **names_slot(const struct names *names, const char *text)
{
	size_t i = hash_slot(hash_bytes(text, strlen(text)), names->bits);

	while (names->slots[i] && strcmp(names->slots[i], text) != 0)
		i = (i + 1) & (names_room(names) - 1);
	return &names->slots[i];
}

/* For a pass over all slots, whose texts lie all over the heap. */
static char *names_at(const struct names *names, size_t i)
{
	__builtin_prefetch(names->slots[(i + 32) & (names_room(names) - 1)]);
	return names->slots[i];
}

static void names_rebuild(struct names *names, unsigned int bits)
{
	struct names old = *names;

	names->bits = bits;
	names->slots = mem_zalloc(sizeof(char *) << bits);
	for (size_t i = 0; i < names_room(&old); i++)
		if (names_at(&old, i))
			*names_slot(names, old.slots[i]) = old.slots[i];
	free(old.slots);
}

static char *names_add(struct names *names, const char *text)
{
	size_t size;
	char **slot;

	if (!names->slots || 2 * names->count >= names_room(names))
		names_rebuild(names, names->slots ? names->bits + 1 : 9);
	slot = names_slot(names, text);
	if (!*slot) {
		size = strlen(text) + 1;
		*slot = memcpy((char *)mem_zalloc(1 + size) + 1, text, size);
		names->count++;
	}
	return *slot;
}

const char *names_intern(struct names *names, const char *text)
{
	char *name = names_add(names, text);

	name[-1] = NAME_LASTING;
	return name;
}

const char *names_intern_weakly(struct names *names, const char *text)
{
	return names_add(names, text);
}

void names_mark(struct names *names, const char *text)
{
	char *name = text && names->slots ? *names_slot(names, text) : NULL;

	if (name && name[-1] == NAME_WEAK)
		name[-1] = NAME_MARKED;
}

void names_sweep(struct names *names)
{
	for (size_t i = 0; i < names_room(names); i++) {
		char *name = names->slots[i];

		if (name && name[-1] == NAME_WEAK) {
			free(name - 1);
			names->slots[i] = NULL;
			names->count--;
		} else if (name && name[-1] == NAME_MARKED) {
			name[-1] = NAME_WEAK;
		}
	}
	if (names->slots)
		names_rebuild(names, names->bits);
}

const char *names_find(const struct names *names, const char *text)
{
	return names->slots ? *names_slot(names, text) : NULL;
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names_room(names); i++)
		if (names_at(names, i))
			free(names->slots[i] - 1);
	free(names->slots);
	*names = (struct names){};
}
