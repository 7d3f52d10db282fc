/* SPDX-License-Identifier: GPL-2.0 */
/* What flame and export share: choosing the stacks, and reading them into a tree. */
#ifndef CMD_FOLDING_H
#define CMD_FOLDING_H

#include "analysis/fold.h"
#include "cmd/option.h"
#include "model/reader.h"

struct folding {
	struct fold_options options;
	struct time_range range;
};

/* Over a struct folding: --off-cpu --of --task --samples --time. */
extern const struct option_spec folding_options[];

/* Adds all of @reader to one side of @fold. It fails if that leaves the side empty. */
struct error *folding_read(struct fold *fold, enum fold_side side, struct reader *reader,
			   const struct time_range *range);

#endif
