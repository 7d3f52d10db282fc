/* SPDX-License-Identifier: GPL-2.0 */
/* A file as lines of text that survive a serial console. docs/serial.md has the format. */
#ifndef STREAM_SERIAL_H
#define STREAM_SERIAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SERIAL_MARK		'|'
#define SERIAL_LETTERS		76	/* of base64, after the mark */
#define SERIAL_DATA_BYTES	48
#define SERIAL_MAX_BYTES	(48U << 20)
#define SERIAL_MAX_LINES	(SERIAL_MAX_BYTES / SERIAL_DATA_BYTES)

/* Lines of data count from 1. This one comes last, and has the file's size and CRC. */
#define SERIAL_SUMMARY		0

struct serial_line {
	uint32_t transfer;	/* 16 bits that tell one file's lines from another's */
	uint32_t number;
	uint8_t data[SERIAL_DATA_BYTES];
};

struct serial_summary {
	uint32_t size, crc;
};

/* @text gets the letters and a NUL. */
void serial_encode(const struct serial_line *line, char text[SERIAL_LETTERS + 1]);

/* False unless the letters are a line whose checksum holds. */
bool serial_decode(struct serial_line *line, const char text[SERIAL_LETTERS]);

void serial_put_summary(struct serial_line *line, struct serial_summary summary);
struct serial_summary serial_get_summary(const struct serial_line *line);

static inline uint32_t serial_lines_for(uint32_t size)
{
	return size / SERIAL_DATA_BYTES + (size % SERIAL_DATA_BYTES != 0);
}

#endif
