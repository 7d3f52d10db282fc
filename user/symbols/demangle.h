/* SPDX-License-Identifier: GPL-2.0 */
/* C++ and Rust names as their authors wrote them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include <stdbool.h>

enum demangle_style {
	DEMANGLE_SHORT,		/* ns::widget::draw, as perf prints it */
	DEMANGLE_PARAMETERS,	/* ns::widget::draw(int) const */
};

/*
 * Returns a string for the caller to free: the name, keeping any "@plt". One
 * of another language, or that is malformed or too complex, comes back unchanged.
 */
char *demangle_name(const char *name, enum demangle_style style);

/* If not, demangle_name() only copies it. */
static inline bool demangle_may_apply(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

#endif
