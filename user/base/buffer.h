/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes that grow at their end. All zeroes is an empty buffer; growing moves the bytes. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#define VARINT_MAX_BYTES 10

struct buffer {
	uint8_t *data;
	size_t size, room;
};

void buffer_grow(struct buffer *buffer, size_t more);
void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_varint(struct buffer *buffer, uint64_t value);
void buffer_free(struct buffer *buffer);

/* Makes room for @more bytes and returns where they go; the caller then sets the size. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (more >= buffer->room - buffer->size)
		buffer_grow(buffer, more);
	return buffer->data + buffer->size;
}

/* Writes @value seven bits at a time, lowest first, and returns the end. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

#endif
