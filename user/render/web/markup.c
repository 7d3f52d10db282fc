// SPDX-License-Identifier: GPL-2.0
#include "render/web/markup.h"

#include <stdlib.h>
#include <string.h>

#include "render/format/text.h"

void markup_put(FILE *out, const char *text)
{
	char *escaped = text_escape(text);

	for (const char *at = escaped; *at; at++) {
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	free(escaped);
}
