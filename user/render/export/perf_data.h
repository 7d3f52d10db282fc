/* SPDX-License-Identifier: GPL-2.0 */
/* The samples as a perf.data file, with their stacks, maps and task names. */
#ifndef RENDER_EXPORT_PERF_DATA_H
#define RENDER_EXPORT_PERF_DATA_H

#include <stdio.h>

#include "base/error.h"
#include "model/model.h"

struct perf_data;

/* @path is where the file will be; its symbols go in a folder beside it. */
struct error *perf_data_open(struct model *model, const char *path, struct perf_data **opened);
void perf_data_add(struct perf_data *perf, const struct event *event);
struct error *perf_data_write(struct perf_data *perf, FILE *out);

/* Accepts NULL. */
void perf_data_free(struct perf_data *perf);

#endif
