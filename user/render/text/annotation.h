/* SPDX-License-Identifier: GPL-2.0 */
/* One function's instructions and source lines, beside their shares of its samples. */
#ifndef RENDER_TEXT_ANNOTATION_H
#define RENDER_TEXT_ANNOTATION_H

#include "render/format/table.h"
#include "symbols/dwarf/lines.h"

struct annotated {
	uint64_t address;
	const char *instruction;	/* may be NULL */
	struct lines_frame source;	/* its file may be NULL */
	uint64_t samples;
	double percent;
};

/* Text has the source itself, where this machine has the files. */
void annotation_print(const struct annotated *lines, size_t count, enum format format, FILE *out);

#endif
