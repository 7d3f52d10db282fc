/* SPDX-License-Identifier: GPL-2.0 */
/* Which interrupt a core's PMU is said to raise, and which it does raise. */
#ifndef APMU_PMU_WIRE_H
#define APMU_PMU_WIRE_H

#include <linux/of.h>

#include "uapi/armpmu_prof.h"

/* pmu_wire.c: what the device tree or the irq parameter says. */

struct apmu_wire {
	unsigned int irq;
	bool per_cpu;		/* each core has its own copy, as with a PPI */
	struct apmu_line line;
};

/* Returns APMU_REASON_NO_NODE or APMU_REASON_NO_IRQ if @cpu has none. */
enum apmu_reason apmu_wire_find(unsigned int cpu, struct apmu_wire *wire);

int apmu_wire_describe(struct apmu_wiring *wiring);

/* pmu_gic.c: what the interrupt controller sees. */

/* The caller puts the node. NULL on a board without a GIC. */
struct device_node *apmu_gic_node(void);

/* Forces overflows on @cpu and watches for a line that follows. Context: no session. */
void apmu_gic_search(unsigned int cpu, struct apmu_line *line);

#endif
