/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a live session cleanly: SIGINT, SIGTERM and SIGHUP. */
#ifndef CAPTURE_SIGNALS_H
#define CAPTURE_SIGNALS_H

#include <stdbool.h>

/* They and SIGCHLD interrupt poll(). A closed pipe or a full file becomes an errno. */
void signals_catch(void);

/* Puts back what was there before; does nothing unless they are caught. */
void signals_restore(void);

/* From now on SIGHUP and SIGPIPE stop nothing, and stay caught to the program's end. */
void signals_outlive_terminal(void);

/* The signal that asked for it, or 0. */
int signals_want_stop(void);

/* Whether a child may have ended since this was last asked. */
bool signals_take_child(void);

#endif
