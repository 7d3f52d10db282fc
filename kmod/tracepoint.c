// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "session.h"
#include "tracepoint.h"

static bool tracepoints = true;
module_param(tracepoints, bool, 0644);
MODULE_PARM_DESC(tracepoints, "Use the kernel's tracepoints (default: Y)");

static void tracepoint_match(struct tracepoint *candidate, void *table)
{
	struct apmu_tracepoint *point;

	for (point = table; point->name; point++)
		if (!strcmp(point->name, candidate->name))
			point->found = candidate;
}

bool apmu_tracepoints_find(struct apmu_tracepoint *table)
{
	struct apmu_tracepoint *point;
	bool all = READ_ONCE(tracepoints);

	for_each_kernel_tracepoint(tracepoint_match, table);
	for (point = table; point->name; point++)
		all = all && point->found;
	for (point = table; point->name && !all; point++)
		point->found = NULL;
	return all;
}

int apmu_tracepoints_attach(struct apmu_tracepoint *table)
{
	struct apmu_tracepoint *point;
	int err;

	for (point = table; point->name; point++) {
		if (!point->found || !(apmu_config.record & point->record))
			continue;
		err = tracepoint_probe_register(point->found, point->hook, point);
		if (err)
			return err;
		point->attached = true;
	}
	return 0;
}

void apmu_tracepoints_detach(struct apmu_tracepoint *table)
{
	struct apmu_tracepoint *point;
	bool any = false;

	for (point = table; point->name; point++) {
		if (!point->attached)
			continue;
		tracepoint_probe_unregister(point->found, point->hook, point);
		point->attached = false;
		any = true;
	}
	if (any)
		tracepoint_synchronize_unregister();
}
