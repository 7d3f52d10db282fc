/* SPDX-License-Identifier: GPL-2.0 */
/* Base64 (RFC 4648), a group of four letters at a time. */
#ifndef BASE_BASE64_H
#define BASE_BASE64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The letter's six bits, or -1. */
static inline int base64_value(char letter)
{
	if (letter >= 'A' && letter <= 'Z')
		return letter - 'A';
	if (letter >= 'a' && letter <= 'z')
		return letter - 'a' + 26;
	if (letter >= '0' && letter <= '9')
		return letter - '0' + 52;
	return letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

/* Takes three of the @size bytes, or pads. */
static inline void base64_encode(char text[4], const uint8_t *bytes, size_t size)
{
	static const char letters[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t bits = 0;

	for (size_t i = 0; i < 3; i++)
		bits = bits << 8 | (i < size ? bytes[i] : 0);
	for (size_t i = 0; i < 4; i++)
		text[i] = i <= size ? letters[bits >> (18 - 6 * i) & 63] : '=';
}

/* False for padding, and for what is no letter. */
static inline bool base64_decode(uint8_t bytes[3], const char text[4])
{
	uint32_t bits = 0;

	for (size_t i = 0; i < 4; i++) {
		int value = base64_value(text[i]);

		if (value < 0)
			return false;
		bits = bits << 6 | value;
	}
	for (size_t i = 0; i < 3; i++)
		bytes[i] = bits >> (16 - 8 * i);
	return true;
}

#endif
