// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/of_irq.h>
#include <linux/slab.h>

#include "base/state.h"
#include "context/irq_desc.h"
#include "counter/pmu_wire.h"

/* The first cell of a GIC's interrupt specifier. */
#define GIC_SPI		0
#define GIC_PPI		1
#define GIC_CELLS	3

#define MAX_PPI		15
#define MAX_SPI		987

struct wire_list {
	u32 kind;
	unsigned int count;
	u16 numbers[APMU_MAX_CPUS];
};

/* Guarded by the module's parameter lock. */
static struct wire_list given;

static int wire_add_number(struct wire_list *list, const char *text)
{
	u16 number;

	if (kstrtou16(text, 10, &number) || list->count == ARRAY_SIZE(list->numbers))
		return -EINVAL;
	if (number > (list->kind == APMU_LINE_PPI ? MAX_PPI : MAX_SPI))
		return -ERANGE;
	list->numbers[list->count++] = number;
	return 0;
}

static int wire_parse_numbers(struct wire_list *list, const char *text)
{
	char *copy = kstrdup(text, GFP_KERNEL), *rest = copy;
	int err = copy ? 0 : -ENOMEM;

	while (rest && !err)
		err = wire_add_number(list, strim(strsep(&rest, ",")));
	kfree(copy);
	return err;
}

static int wire_param_set(const char *text, const struct kernel_param *param)
{
	struct wire_list list = {};
	int err = 0;

	if (!strncasecmp(text, "ppi:", 4))
		list.kind = APMU_LINE_PPI;
	else if (!strncasecmp(text, "spi:", 4))
		list.kind = APMU_LINE_SPI;
	else if (*skip_spaces(text))
		return -EINVAL;
	if (list.kind)
		err = wire_parse_numbers(&list, text + 4);
	if (!err)
		given = list;
	return err;
}

static int wire_param_get(char *text, const struct kernel_param *param)
{
	const char *before = given.kind == APMU_LINE_PPI ? "ppi:" : "spi:";
	unsigned int i;
	int length = 0;

	for (i = 0; i < given.count; i++)
		length += sprintf(text + length, "%s%u", i ? "," : before, given.numbers[i]);
	return length + sprintf(text + length, "\n");
}

static const struct kernel_param_ops wire_param_ops = {
	.set = wire_param_set,
	.get = wire_param_get,
};

module_param_cb(irq, &wire_param_ops, NULL, 0644);
MODULE_PARM_DESC(irq,
		 "The PMU's interrupt, as the device tree numbers it: ppi:7, or one for each CPU, as in spi:100,101,102,103");

static bool wire_map(struct apmu_wire *wire, struct of_phandle_args *spec)
{
	*wire = (struct apmu_wire){ .irq = irq_create_of_mapping(spec) };
	if (!wire->irq)
		return false;
	wire->per_cpu = apmu_desc_is_per_cpu(wire->irq);
	/* What stands between a device and the GIC borrows the GIC's cells. */
	if (spec->args_count >= GIC_CELLS && spec->args[0] <= GIC_PPI) {
		wire->line.kind = spec->args[0] == GIC_PPI ? APMU_LINE_PPI : APMU_LINE_SPI;
		wire->line.number = spec->args[1];
	} else {
		wire->line.kind = wire->per_cpu ? APMU_LINE_LOCAL : APMU_LINE_OTHER;
		wire->line.number = spec->args[0];
	}
	return true;
}

static bool wire_from_list(const struct wire_list *list, unsigned int cpu, struct apmu_wire *wire)
{
	unsigned int index = list->count == 1 ? 0 : cpu;
	struct of_phandle_args spec = {};
	u32 cells;
	bool found;

	if (index >= list->count)
		return false;
	spec.np = apmu_gic_node();
	found = !of_property_read_u32(spec.np, "#interrupt-cells", &cells) &&
		cells <= ARRAY_SIZE(spec.args);
	if (found) {
		spec.args_count = cells;
		spec.args[0] = list->kind == APMU_LINE_PPI ? GIC_PPI : GIC_SPI;
		spec.args[1] = list->numbers[index];
		spec.args[2] = IRQ_TYPE_LEVEL_HIGH;
		found = wire_map(wire, &spec);
	}
	of_node_put(spec.np);
	return found;
}

/* "armpmu-prof,pmu" is for a node that the kernel's own driver must not match. */
static bool wire_node_matches(const struct device_node *node)
{
	struct property *property;
	const char *name;

	of_property_for_each_string(node, "compatible", property, name) {
		if (!strcmp(name, "armpmu-prof,pmu") || !strcmp(name, "arm,armv8-pmuv3"))
			return true;
		if ((str_has_prefix(name, "arm,cortex-") || str_has_prefix(name, "arm,arm11") ||
		     str_has_prefix(name, "arm,neoverse-")) &&
		    !strcmp(name + strlen(name) - 4, "-pmu"))
			return true;
	}
	return false;
}

/* Where @cpu stands in a @list of the node's: -ENOENT if not, -ENODATA with no list. */
static int wire_place(struct device_node *node, const char *list, unsigned int cpu)
{
	struct device_node *own = of_get_cpu_node(cpu, NULL), *core;
	int index;

	for (index = 0; (core = of_parse_phandle(node, list, index)); index++) {
		of_node_put(core);
		if (core == own)
			break;
	}
	of_node_put(own);
	return core ? index : index ? -ENOENT : -ENODATA;
}

static bool wire_map_node(struct apmu_wire *wire, struct device_node *node, unsigned int index)
{
	struct of_phandle_args spec;
	bool found;

	if (of_irq_parse_one(node, index, &spec))
		return false;
	found = wire_map(wire, &spec);
	of_node_put(spec.np);
	return found;
}

/* A GICv3's fourth cell may keep a PPI to some of the CPUs. */
static bool wire_partition_has(struct device_node *node, unsigned int cpu)
{
	struct device_node *partition;
	struct of_phandle_args spec;
	bool has;

	if (of_irq_parse_one(node, 0, &spec))
		return false;
	of_node_put(spec.np);
	if (spec.args_count <= GIC_CELLS || !spec.args[GIC_CELLS])
		return true;
	partition = of_find_node_by_phandle(spec.args[GIC_CELLS]);
	has = wire_place(partition, "affinity", cpu) >= 0;
	of_node_put(partition);
	return has;
}

/* Unless @strict, a PPI also serves the CPUs that its affinity list leaves out. */
static bool wire_from_node(struct device_node *node, unsigned int cpu, bool strict,
			   struct apmu_wire *wire)
{
	int place = wire_place(node, "interrupt-affinity", cpu);
	struct apmu_wire second;

	if (!wire_map_node(wire, node, 0))
		return false;
	if (wire->per_cpu)
		return (place != -ENOENT || !strict) && wire_partition_has(node, cpu);
	if (place == -ENOENT)
		return false;
	/* A lone SPI is for all the node's cores. Several are in the order of the CPUs. */
	return !wire_map_node(&second, node, 1) ||
	       wire_map_node(wire, node, place == -ENODATA ? cpu : place);
}

static enum apmu_reason wire_from_tree(unsigned int cpu, bool strict, struct apmu_wire *wire)
{
	enum apmu_reason reason = APMU_REASON_NO_NODE;
	struct device_node *node;

	for_each_node_with_property(node, "compatible") {
		if (!of_device_is_available(node) || !wire_node_matches(node))
			continue;
		reason = APMU_REASON_NO_IRQ;
		if (wire_from_node(node, cpu, strict, wire)) {
			of_node_put(node);
			return APMU_REASON_NONE;
		}
	}
	return reason;
}

enum apmu_reason apmu_wire_find(unsigned int cpu, struct apmu_wire *wire)
{
	struct wire_list list;

	kernel_param_lock(THIS_MODULE);
	list = given;
	kernel_param_unlock(THIS_MODULE);
	if (list.count)
		return wire_from_list(&list, cpu, wire) ? APMU_REASON_NONE : APMU_REASON_NO_IRQ;
	return wire_from_tree(cpu, true, wire) ? wire_from_tree(cpu, false, wire) :
						 APMU_REASON_NONE;
}

int apmu_wire_describe(struct apmu_wiring *wiring)
{
	struct apmu_wire wire;

	if (wiring->flags & ~APMU_WIRING_SEARCH)
		return -EINVAL;
	if (wiring->cpu >= nr_cpu_ids || !cpu_possible(wiring->cpu))
		return -ENXIO;
	if (wiring->flags & APMU_WIRING_SEARCH && apmu_session_exists())
		return -EBUSY;
	wiring->said = apmu_wire_find(wiring->cpu, &wire) ? (struct apmu_line){} : wire.line;
	wiring->seen = (struct apmu_line){};
	if (wiring->flags & APMU_WIRING_SEARCH)
		apmu_gic_search(wiring->cpu, &wiring->seen);
	return 0;
}
