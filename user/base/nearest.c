// SPDX-License-Identifier: GPL-2.0
#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/order.h"

#define NEAREST_MAX_LENGTH 64

static int nearest_fold(char c)
{
	return c == '-' ? '_' : tolower((unsigned char)c);
}

/* The fewest insertions, deletions and replacements that turn @a into @b. */
static size_t nearest_distance(const char *a, const char *b, size_t length)
{
	size_t row[NEAREST_MAX_LENGTH + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (nearest_fold(*a) != nearest_fold(b[j - 1]));

			diagonal = row[j];
			row[j] = min_u64(replaced, min_u64(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->typed), distance;

	if (length > NEAREST_MAX_LENGTH)
		return;
	distance = nearest_distance(name, nearest->typed, length);
	if (2 * distance > max_u64(length, strlen(name)) ||
	    (nearest->best && distance >= nearest->distance))
		return;
	nearest->best = name;
	nearest->distance = distance;
}
