/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON as it goes. @key is NULL inside an array and at the top. Whatever
 * the text, the output is valid UTF-8, and safe on a terminal and in a <script>.
 */
#ifndef RENDER_FORMAT_JSON_H
#define RENDER_FORMAT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Starts as zeroes but for @out. */
struct json {
	FILE *out;
	unsigned int depth;
	unsigned int line_depth;	/* where json_open_line() is in force, or 0 */
	uint64_t arrays;		/* a bit for each level */
	bool has_items;
};

void json_open_object(struct json *json, const char *key);
void json_open_array(struct json *json, const char *key);

/* An object that stays on one line, with all that is in it. */
void json_open_line(struct json *json, const char *key);

/* Closes the innermost object or array. */
void json_close(struct json *json);

/* NULL gives null. A byte of invalid UTF-8 becomes the four characters \xNN. */
void json_string(struct json *json, const char *key, const char *text);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* To three decimals; null if it is not finite. */
void json_real(struct json *json, const char *key, double value);

/* Nanoseconds as microseconds, exactly. */
void json_us(struct json *json, const char *key, uint64_t ns);

/* "0x...", since a JSON number cannot hold 64 bits. */
void json_hex(struct json *json, const char *key, uint64_t value);

#endif
