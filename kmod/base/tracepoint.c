// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "base/config.h"
#include "base/tracepoint.h"

static bool tracepoints = true;
module_param(tracepoints, bool, 0644);
MODULE_PARM_DESC(tracepoints, "Use the kernel's tracepoints (default: Y)");

static void tracepoint_match(struct tracepoint *candidate, void *table)
{
	struct apmu_tracepoint *point;

	for (point = table; point->name; point++)
		if (!strcasecmp(point->name, candidate->name))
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

struct tracepoint_search {
	struct notifier_block block;
	struct apmu_tracepoint table[2];
	struct module *owner;
};

static int tracepoint_search_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct tracepoint_search *search = container_of(block, struct tracepoint_search, block);
	struct module *module = ((struct tp_module *)data)->mod;
	unsigned int i;

	if (state != MODULE_STATE_COMING || search->table->found ||
	    module->state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;
	for (i = 0; i < module->num_tracepoints; i++)
		tracepoint_match(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), search->table);
	if (search->table->found && try_module_get(module))
		search->owner = module;
	else
		search->table->found = NULL;
	return NOTIFY_OK;
}

int apmu_tracepoint_get(struct apmu_tracepoint *point, const char *name, struct module **owner)
{
	struct tracepoint_search search = {
		.block.notifier_call = tracepoint_search_module,
		.table = { { name } },
	};

	if (!READ_ONCE(tracepoints))
		return -EOPNOTSUPP;
	/* A new notifier is told of each module that is already there. */
	if (!apmu_tracepoints_find(search.table) &&
	    !register_tracepoint_module_notifier(&search.block))
		unregister_tracepoint_module_notifier(&search.block);
	if (!search.table->found)
		return -ENOENT;
	point->found = search.table->found;
	point->name = point->found->name;
	*owner = search.owner;
	return 0;
}

int apmu_tracepoints_attach(struct apmu_tracepoint *table)
{
	struct apmu_tracepoint *point;
	int err;

	for (point = table; point->name; point++) {
		if (!point->found || (point->record && !(apmu_config.record & point->record)))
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
