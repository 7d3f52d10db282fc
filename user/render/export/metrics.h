/* SPDX-License-Identifier: GPL-2.0 */
/* The findings in Prometheus's text format, as node_exporter's textfile collector reads it. */
#ifndef RENDER_EXPORT_METRICS_H
#define RENDER_EXPORT_METRICS_H

#include <stdio.h>

#include "analysis/latency/findings.h"

void metrics_print(FILE *out, const struct findings *findings, const struct model *model);

#endif
