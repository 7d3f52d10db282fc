// SPDX-License-Identifier: GPL-2.0
#include "stream/serial.h"

#include <string.h>

#include "base/base64.h"
#include "stream/chunk.h"

/* Where each field lies in a line's bytes. */
enum {
	AT_TRANSFER = 0,
	AT_NUMBER = 2,
	AT_DATA = 5,
	AT_CRC = AT_DATA + SERIAL_DATA_BYTES,
	LINE_BYTES = AT_CRC + 4,
};

_Static_assert(LINE_BYTES * 4 == SERIAL_LETTERS * 3, "a line needs no padding");

static void serial_put(uint8_t *bytes, size_t size, uint32_t value)
{
	for (; size--; value >>= 8)
		bytes[size] = value;
}

static uint32_t serial_get(const uint8_t *bytes, size_t size)
{
	uint32_t value = 0;

	while (size--)
		value = value << 8 | *bytes++;
	return value;
}

void serial_encode(const struct serial_line *line, char text[SERIAL_LETTERS + 1])
{
	uint8_t bytes[LINE_BYTES];

	serial_put(bytes + AT_TRANSFER, AT_NUMBER - AT_TRANSFER, line->transfer);
	serial_put(bytes + AT_NUMBER, AT_DATA - AT_NUMBER, line->number);
	memcpy(bytes + AT_DATA, line->data, SERIAL_DATA_BYTES);
	serial_put(bytes + AT_CRC, LINE_BYTES - AT_CRC, chunk_crc(bytes, AT_CRC));
	for (size_t i = 0; i < LINE_BYTES / 3; i++)
		base64_encode(text + 4 * i, bytes + 3 * i, 3);
	text[SERIAL_LETTERS] = '\0';
}

bool serial_decode(struct serial_line *line, const char text[SERIAL_LETTERS])
{
	uint8_t bytes[LINE_BYTES];

	for (size_t i = 0; i < LINE_BYTES / 3; i++)
		if (!base64_decode(bytes + 3 * i, text + 4 * i))
			return false;
	if (serial_get(bytes + AT_CRC, LINE_BYTES - AT_CRC) != chunk_crc(bytes, AT_CRC))
		return false;
	line->transfer = serial_get(bytes + AT_TRANSFER, AT_NUMBER - AT_TRANSFER);
	line->number = serial_get(bytes + AT_NUMBER, AT_DATA - AT_NUMBER);
	memcpy(line->data, bytes + AT_DATA, SERIAL_DATA_BYTES);
	return true;
}

void serial_put_summary(struct serial_line *line, struct serial_summary summary)
{
	line->number = SERIAL_SUMMARY;
	memset(line->data, 0, sizeof(line->data));
	serial_put(line->data, 4, summary.size);
	serial_put(line->data + 4, 4, summary.crc);
}

struct serial_summary serial_get_summary(const struct serial_line *line)
{
	return (struct serial_summary){ serial_get(line->data, 4), serial_get(line->data + 4, 4) };
}
