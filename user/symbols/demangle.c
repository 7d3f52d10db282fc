// SPDX-License-Identifier: GPL-2.0
#include "symbols/demangle.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

#ifdef NO_DEMANGLER

char *demangle_name(const char *name, enum demangle_style style)
{
	(void)style;
	return mem_strdup(name);
}

#else

#include <libiberty/demangle.h>

#define MAX_DEMANGLED		16384
#define MAX_PACK_REFERENCES	32

struct output {
	jmp_buf too_long;
	size_t length;
	char text[MAX_DEMANGLED];
};

/*
 * Back-references let a short name double in length with every few bytes. The
 * library has no way to be told to stop, but allocates only on the stack, so
 * jumping out of it is safe.
 */
static void output_append(const char *text, size_t length, void *context)
{
	struct output *out = context;

	if (length >= sizeof(out->text) - out->length)
		longjmp(out->too_long, 1);
	memcpy(out->text + out->length, text, length);
	out->length += length;
}

static bool output_demangle(struct output *out, const char *mangled, int options)
{
	out->length = 0;
	if (setjmp(out->too_long))
		return false;
	return cplus_demangle_v3_callback(mangled, options, output_append, out);
}

/* Counts what looks like "S_" or "S1A_". */
static size_t name_count_references(const char *name)
{
	size_t count = 0;

	while ((name = strchr(name, 'S'))) {
		name += strspn(name, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
		count += *name == '_';
	}
	return count;
}

/*
 * To expand a parameter pack, the library first follows every back-reference
 * without printing, so the limit on output does not bound that work.
 */
static bool name_is_too_costly(const char *name)
{
	return name_count_references(name) > MAX_PACK_REFERENCES &&
	       (strstr(name, "Dp") || strstr(name, "sp") || strstr(name, "sZ") ||
		strstr(name, "sP"));
}

char *demangle_name(const char *name, enum demangle_style style)
{
	int options = style == DEMANGLE_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	size_t length = strcspn(name, "@");
	struct output out;
	char *mangled;
	bool done;

	if (strncmp(name, "_Z", 2) != 0 || name_is_too_costly(name))
		return mem_strdup(name);
	mangled = mem_strndup(name, length);
	done = output_demangle(&out, mangled, options);
	free(mangled);
	if (!done)
		return mem_strdup(name);
	return mem_printf("%.*s%s", (int)out.length, out.text, name + length);
}

#endif
