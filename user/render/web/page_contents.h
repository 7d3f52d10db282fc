/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording holds, so that the page can say what it lacks. */
#ifndef RENDER_WEB_PAGE_CONTENTS_H
#define RENDER_WEB_PAGE_CONTENTS_H

#include "model/model.h"
#include "render/format/json.h"

/* Of the profile's samples. Starts as zeroes. */
struct page_contents {
	uint64_t samples;
	uint64_t unnamed_user, unnamed_kernel;
};

void page_contents_add(struct page_contents *contents, struct model *model,
		       const struct event *event);

/* Adds "contents" to the object that is open. */
void page_contents_json(const struct page_contents *contents, struct json *json,
			const struct model *model);

#endif
