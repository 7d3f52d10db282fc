/* SPDX-License-Identifier: GPL-2.0 */
/* What SVG and HTML output have in common. */
#ifndef RENDER_WEB_MARKUP_H
#define RENDER_WEB_MARKUP_H

#include <stdio.h>

/* Defines the string @name as the contents of @file, a path from the top of the tree. */
#define MARKUP_ASSET(name, file)						\
	__asm__(".pushsection .rodata." #name ", \"a\"\n" #name ":\n"		\
		".incbin \"" file "\"\n.byte 0\n.popsection");			\
	extern const char name[] __attribute__((visibility("hidden")))

/* As text_put(), but safe inside an element or a quoted attribute. */
void markup_put(FILE *out, const char *text);

#endif
