/* SPDX-License-Identifier: GPL-2.0 */
/* System calls one by one, and their summary. */
#ifndef RENDER_TEXT_SYSCALL_LOG_H
#define RENDER_TEXT_SYSCALL_LOG_H

#include "analysis/stats/syscall_stats.h"
#include "render/format/table.h"

void call_log_print(FILE *out, const struct call *call);
void call_log_json(struct json *json, const struct call *call);

/* The caller frees it. */
struct table call_log_summary(const struct calls *calls);

#endif
