/* SPDX-License-Identifier: GPL-2.0 */
/* Interned text: equal names are one pointer, valid until the pool is freed. Starts as zeroes. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stddef.h>

struct names {
	char **slots;
	size_t count;
	unsigned int bits;
};

const char *names_intern(struct names *names, const char *text) __attribute__((returns_nonnull));

/* NULL if @text was never interned. */
const char *names_find(const struct names *names, const char *text);

void names_free(struct names *names);

#endif
