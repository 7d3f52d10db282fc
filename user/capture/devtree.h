/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel's device tree says about the PMU. */
#ifndef CAPTURE_DEVTREE_H
#define CAPTURE_DEVTREE_H

#include <stdbool.h>
#include <stdint.h>

#include "armpmu_prof.h"
#include "base/array.h"

struct devtree_pmu {
	char *path;
	bool disabled;
	bool handed;		/* only the module matches it */
	ARRAY(struct apmu_line) lines;	/* empty unless they are a GIC's */
};

/* Paths are from the tree's root. What is absent is NULL. */
struct devtree {
	bool present;
	char *model;
	ARRAY(char *) compatibles;	/* of the board, then of its SoC */
	char *gic;
	uint32_t gic_cells;
	char *cpus[APMU_MAX_CPUS];
	ARRAY(struct devtree_pmu) pmus;
};

void devtree_read(struct devtree *tree);
void devtree_free(struct devtree *tree);

#endif
