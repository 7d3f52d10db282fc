/* SPDX-License-Identifier: GPL-2.0 */
/* Warnings and progress, on stderr. */
#ifndef RENDER_FORMAT_NOTICE_H
#define RENDER_FORMAT_NOTICE_H


/* One line, "pmuread: ...", with any name in it kept text. It clears the progress line. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Rewrites one line in place; nothing unless stderr is a terminal. */
void notice_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
