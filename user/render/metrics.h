/* SPDX-License-Identifier: GPL-2.0 */
/* The findings in Prometheus's text format. */
#ifndef RENDER_METRICS_H
#define RENDER_METRICS_H

#include "analysis/findings.h"
#include "base/error.h"

/* Replaces @path in one step, so that a collector never reads half of it. */
struct error *metrics_write(const char *path, const struct findings *findings,
			    const struct model *model);

#endif
