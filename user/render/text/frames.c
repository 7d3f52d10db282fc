// SPDX-License-Identifier: GPL-2.0
#include "render/text/frames.h"

#include "render/format/text.h"

void frames_print(FILE *out, const struct callpath *path, int indent)
{
	for (size_t i = 0; i < callpath_depth(path); i++) {
		fprintf(out, "%*s", indent, "");
		text_put_cut(out, path->symbols[i], TEXT_COLUMNS - indent);
		fputc('\n', out);
	}
}

void frames_json(struct json *json, const char *key, const struct callpath *path)
{
	json_open_array(json, key);
	for (size_t i = 0; i < callpath_depth(path); i++)
		json_string(json, NULL, path->symbols[i]);
	json_close(json);
}
