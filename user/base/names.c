// SPDX-License-Identifier: GPL-2.0
#include "base/names.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/mem.h"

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

static void names_grow(struct names *names)
{
	struct names old = *names;

	names->bits = old.slots ? old.bits + 1 : 8;
	names->slots = mem_zalloc(sizeof(char *) << names->bits);
	for (size_t i = 0; i < names_room(&old); i++)
		if (old.slots[i])
			*names_slot(names, old.slots[i]) = old.slots[i];
	free(old.slots);
}

const char *names_intern(struct names *names, const char *text)
{
	char **slot;

	if (!names->slots || 2 * names->count >= names_room(names))
		names_grow(names);
	slot = names_slot(names, text);
	if (!*slot) {
		*slot = mem_strdup(text);
		names->count++;
	}
	return *slot;
}

const char *names_find(const struct names *names, const char *text)
{
	return names->slots ? *names_slot(names, text) : NULL;
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names_room(names); i++)
		free(names->slots[i]);
	free(names->slots);
	*names = (struct names){};
}
