/* SPDX-License-Identifier: GPL-2.0 */
/* Reads untrusted bytes. A read past the end sets @failed, and all reads then yield nothing. */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .at = data, .left = size };
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->failed = true;
	cursor->left = 0;
}

/* Splits off the next @size bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	struct cursor part = cursor_over(cursor->at, size);

	if (size > cursor->left) {
		cursor_fail(cursor);
		cursor_fail(&part);
	} else if (size) {
		cursor->at += size;
		cursor->left -= size;
	}
	return part;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
	if (!cursor->left) {
		cursor_fail(cursor);
		return 0;
	}
	cursor->left--;
	return *cursor->at++;
}

static inline uint64_t cursor_varint(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_byte(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor_fail(cursor);
	return 0;
}

/* Text that ends in a zero byte, of @max characters at most. */
static inline const char *cursor_text(struct cursor *cursor, size_t max)
{
	const uint8_t *end = cursor->left ? memchr(cursor->at, 0, cursor->left) : NULL;

	if (!end || (size_t)(end - cursor->at) > max) {
		cursor_fail(cursor);
		return "";
	}
	return (const char *)cursor_take(cursor, end - cursor->at + 1).at;
}

#endif
