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
#define MAX_RUST_MANGLED	4096
#define BASE62 "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct output {
	jmp_buf too_long;
	size_t length;
	char text[MAX_DEMANGLED];
};

/*
 * Back-references let a short name double in length with every few bytes. The
 * library has no way to be told to stop, but allocates only on the stack, so
 * jumping out of it is safe. At worst one Rust identifier that is not ASCII leaks.
 */
static void output_append(const char *text, size_t length, void *context)
{
	struct output *out = context;

	if (length >= sizeof(out->text) - out->length)
		longjmp(out->too_long, 1);
	memcpy(out->text + out->length, text, length);
	out->length += length;
}

static bool output_demangle(struct output *out, bool rust, const char *mangled, int options)
{
	out->length = 0;
	if (setjmp(out->too_long))
		return false;
	return rust ? rust_demangle_callback(mangled, DMGL_NO_OPTS, output_append, out) :
		      cplus_demangle_v3_callback(mangled, options, output_append, out);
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

/*
 * The library counts through the lifetimes of a binder, "FG" or "DG" and a number,
 * even where it prints none. The same letters may be part of a hash or an
 * identifier, but only then does the name still parse with another in their place.
 */
static bool rust_is_too_costly(struct output *out, const char *mangled)
{
	char *harmless = mem_strdup(mangled);
	bool changed = false, costly;

	for (char *at = harmless; (at = strchr(at + 1, 'G'));) {
		if ((at[-1] == 'F' || at[-1] == 'D') && strspn(at + 1, BASE62) > 1) {
			*at = 'H';
			changed = true;
		}
	}
	costly = changed && !output_demangle(out, true, harmless, 0);
	free(harmless);
	return costly;
}

/* A legacy name is a C++ one too, but for its escapes and its hash. */
static bool rust_demangle_into(struct output *out, const char *mangled)
{
	char *name = mem_strdup(mangled), *suffix = strstr(name, ".llvm.");
	bool done;

	if (suffix)
		*suffix = '\0';
	done = strlen(name) < MAX_RUST_MANGLED && (name[1] != 'R' || !rust_is_too_costly(out, name)) &&
	       output_demangle(out, true, name, 0);
	free(name);
	return done;
}

char *demangle_name(const char *name, enum demangle_style style)
{
	int options = style == DEMANGLE_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	size_t length = strcspn(name, "@");
	struct output out;
	char *mangled;
	bool done;

	if (!demangle_may_apply(name))
		return mem_strdup(name);
	mangled = mem_strndup(name, length);
	done = rust_demangle_into(&out, mangled) ||
	       (!name_is_too_costly(name) && output_demangle(&out, false, mangled, options));
	free(mangled);
	if (!done)
		return mem_strdup(name);
	return mem_printf("%.*s%s", (int)out.length, out.text, name + length);
}

#endif
