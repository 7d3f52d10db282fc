/* SPDX-License-Identifier: GPL-2.0 */
/* A VT100 screen that is sent only what has changed, since a serial line is slow. */
#ifndef RENDER_FORMAT_SCREEN_H
#define RENDER_FORMAT_SCREEN_H

#include <stdio.h>

#include "base/array.h"

/* Starts as zeroes but for @out. */
struct screen {
	FILE *out;
	ARRAY(char *) lines;	/* as the terminal has them */
};

/* @text is lines that fit the terminal, with no control codes. */
void screen_show(struct screen *screen, const char *text);

/* Leaves the cursor below the text. The next screen_show() starts afresh. */
void screen_forget(struct screen *screen);

#endif
