/* SPDX-License-Identifier: GPL-2.0 */
/* A call path, innermost function first. */
#ifndef RENDER_TEXT_FRAMES_H
#define RENDER_TEXT_FRAMES_H

#include "analysis/common/callpath.h"
#include "render/format/json.h"

/* One function a line, @indent columns in. */
void frames_print(FILE *out, const struct callpath *path, int indent);
void frames_json(struct json *json, const char *key, const struct callpath *path);

#endif
