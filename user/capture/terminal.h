/* SPDX-License-Identifier: GPL-2.0 */
/* The user's terminal: its size, and single keys. */
#ifndef CAPTURE_TERMINAL_H
#define CAPTURE_TERMINAL_H

#include <stdbool.h>
#include <termios.h>

struct terminal {
	bool raw;
	struct termios saved;
};

/* Keys come at once and unechoed, if standard input is a terminal. Ctrl-C still works. */
void terminal_open(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

/* 0 if none is waiting. */
char terminal_key(const struct terminal *terminal);

/* A serial line reports no size, and is taken for 80 by 24. */
void terminal_size(unsigned int *columns, unsigned int *rows);

#endif
