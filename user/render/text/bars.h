/* SPDX-License-Identifier: GPL-2.0 */
/* A histogram, with a bucket for each power of two. */
#ifndef RENDER_TEXT_BARS_H
#define RENDER_TEXT_BARS_H

#include "analysis/common/histogram.h"
#include "render/format/json.h"

void bars_print(FILE *out, const struct histogram *histogram);

/* An array of {"below_us", "count"}. */
void bars_json(struct json *json, const char *key, const struct histogram *histogram);

#endif
