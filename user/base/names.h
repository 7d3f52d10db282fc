/* SPDX-License-Identifier: GPL-2.0 */
/* One copy of each text, so that equal names are one pointer. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stddef.h>

/* All zeroes is an empty one. */
struct names {
	char **slots;
	size_t count;
	unsigned int bits;
};

/* The copy lasts until names_free(). */
const char *names_intern(struct names *names, const char *text) __attribute__((returns_nonnull));

/* The same, but names_sweep() may free the copy. */
const char *names_intern_weakly(struct names *names, const char *text)
	__attribute__((returns_nonnull));

/* Spares @text, which may be any text or NULL, in the next sweep. */
void names_mark(struct names *names, const char *text);

/* Frees the weak copies that are not marked. The caller answers for all who point to them. */
void names_sweep(struct names *names);

/* NULL if it has not been interned. */
const char *names_find(const struct names *names, const char *text);

void names_free(struct names *names);

#endif
