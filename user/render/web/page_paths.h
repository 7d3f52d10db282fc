/* SPDX-License-Identifier: GPL-2.0 */
/* Each incident's path as the page draws it: its tasks, and its steps in the screen's words. */
#ifndef RENDER_WEB_PAGE_PATHS_H
#define RENDER_WEB_PAGE_PATHS_H

#include "analysis/latency/findings.h"
#include "render/format/json.h"

/* Adds "paths", one for each of the worst, to the object that is open. */
void page_paths_json(struct json *json, const struct findings *findings);

#endif
