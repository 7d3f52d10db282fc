/* SPDX-License-Identifier: GPL-2.0 */
/* C++ names as their authors wrote them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

enum demangle_style {
	DEMANGLE_SHORT,		/* ns::widget::draw, as perf prints it */
	DEMANGLE_PARAMETERS,	/* ns::widget::draw(int) const */
};

/*
 * Returns a string for the caller to free: the C++ name, keeping any "@plt". A
 * name that is not C++, is malformed or is too complex comes back unchanged.
 */
char *demangle_name(const char *name, enum demangle_style style);

#endif
