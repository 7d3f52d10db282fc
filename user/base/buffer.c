// SPDX-License-Identifier: GPL-2.0
#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

void buffer_grow(struct buffer *buffer, size_t more)
{
	buffer->room = buffer->size + buffer->size / 2 + more + 64;
	buffer->data = mem_resize(buffer->data, buffer->room, 1);
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
	uint8_t *end = varint_put(buffer_reserve(buffer, VARINT_MAX_BYTES), value);

	buffer->size = end - buffer->data;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}
