/* SPDX-License-Identifier: GPL-2.0 */
/* Events one by one, with all their fields: as lines of text, or as JSON objects. */
#ifndef RENDER_TEXT_EVENT_LISTING_H
#define RENDER_TEXT_EVENT_LISTING_H

#include "model/chain.h"
#include "render/format/json.h"

void listing_print(FILE *out, struct model *model, const struct event *event);
void listing_json(struct json *json, struct model *model, const struct event *event);

#endif
