/* SPDX-License-Identifier: GPL-2.0 */
/* What flame and export share: choosing the stacks, and reading them into a tree. */
#ifndef CLI_FOLD_ARGS_H
#define CLI_FOLD_ARGS_H

#include "analysis/profile/fold.h"
#include "cli/option.h"
#include "recorder/reader.h"

struct fold_args {
	struct fold_options options;
	struct time_range range;
};

/* Over a struct fold_args: --off-cpu --of --task --samples --time. */
extern const struct option_spec fold_args_options[];

/* Adds all of @reader to one side of @fold. It fails if that leaves the side empty. */
struct error *fold_args_read(struct fold *fold, enum fold_side side, struct reader *reader,
			     const struct time_range *range);

#endif
