/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of stacks as pprof's profile.proto, gzipped. It needs no other file for its names. */
#ifndef RENDER_EXPORT_PPROF_H
#define RENDER_EXPORT_PPROF_H

#include <stdio.h>

#include "analysis/profile/fold.h"

struct error *pprof_write(FILE *out, const struct fold *fold, const struct model *model);

#endif
