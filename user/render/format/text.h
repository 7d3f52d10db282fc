/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names come from the system recorded, and may hold anything. These keep them
 * text: control codes, direction overrides and invalid UTF-8 become \xNN.
 */
#ifndef RENDER_FORMAT_TEXT_H
#define RENDER_FORMAT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The length of the printable character at @text; 0 if its first byte needs escaping. */
size_t text_printable(const char *text);

/* The columns that text_put() takes. */
size_t text_width(const char *text);

void text_put(FILE *out, const char *text);

/* Cuts the text to @width with "..", and returns the columns taken. */
size_t text_put_cut(FILE *out, const char *text, size_t width);

/* Cuts it or pads it with spaces, to @width. */
void text_put_left(FILE *out, const char *text, size_t width);
void text_put_right(FILE *out, const char *text, size_t width);

/* Breaks lines between words at 80 columns, starting at @column and going on at @indent. */
void text_put_wrapped(FILE *out, const char *text, size_t column, size_t indent);

/* A label in @indent columns, and wrapped text beside it. */
void text_put_labelled(FILE *out, size_t indent, const char *label, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

/* One CSV field: quoted if need be, and never a spreadsheet formula. */
void text_put_csv(FILE *out, const char *text);

/* What text_put() would print, for the caller to free. */
char *text_escape(const char *text);

#define TEXT_COLUMNS 80

#endif
