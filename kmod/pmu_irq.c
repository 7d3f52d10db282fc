// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/of.h>
#include <linux/of_irq.h>

#include "irq_desc.h"
#include "pmu.h"
#include "session.h"

struct pmu_line {
	unsigned int irq;	/* 0: none */
	bool per_cpu;		/* a PPI, as against an SPI for each core */
	bool requested;		/* a PPI is requested once, by its first CPU */
};

static DEFINE_PER_CPU(struct pmu_line, pmu_lines);

/* "armpmu-prof,pmu" is for a node that the kernel's own driver must not match. */
static bool pmu_node_matches(const struct device_node *node)
{
	struct property *property;
	const char *name;

	of_property_for_each_string(node, "compatible", property, name) {
		size_t length = strlen(name);

		if (!strcmp(name, "armpmu-prof,pmu") || !strcmp(name, "arm,armv8-pmuv3"))
			return true;
		if (str_has_prefix(name, "arm,cortex-") && !strcmp(name + length - 4, "-pmu"))
			return true;
	}
	return false;
}

static void pmu_wire_ppi(unsigned int irq)
{
	cpumask_var_t cpus;
	unsigned int cpu;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return;
	irq_get_percpu_devid_partition(irq, cpus);
	for_each_cpu_and(cpu, cpus, cpu_possible_mask)
		per_cpu(pmu_lines, cpu) = (struct pmu_line){ .irq = irq, .per_cpu = true };
	free_cpumask_var(cpus);
}

/* With no affinity list, the interrupts are in the order of the CPUs. */
static void pmu_wire_spi(struct device_node *node, unsigned int index, unsigned int irq)
{
	struct device_node *core = of_parse_phandle(node, "interrupt-affinity", index);
	int cpu = core ? of_cpu_node_to_id(core) : index;

	of_node_put(core);
	if (cpu >= 0 && cpu < nr_cpu_ids && cpu_possible(cpu))
		per_cpu(pmu_lines, cpu) = (struct pmu_line){ .irq = irq };
}

static bool pmu_wire_all(void)
{
	struct device_node *node;
	bool found = false;
	unsigned int index;
	int irq;

	for_each_node_with_property(node, "compatible") {
		if (!of_device_is_available(node) || !pmu_node_matches(node))
			continue;
		found = true;
		for (index = 0; (irq = of_irq_get(node, index)) > 0; index++) {
			if (apmu_desc_is_per_cpu(irq))
				pmu_wire_ppi(irq);
			else
				pmu_wire_spi(node, index, irq);
		}
	}
	return found;
}

static bool pmu_line_taken(unsigned int irq)
{
	unsigned int cpu;

	apmu_for_each_cpu(cpu)
		if (per_cpu(pmu_lines, cpu).irq == irq && per_cpu(pmu_lines, cpu).requested)
			return true;
	return false;
}

static enum apmu_reason pmu_line_request(struct pmu_line *line, irq_handler_t handler)
{
	int err;

	if (!line->irq)
		return APMU_REASON_NO_IRQ;
	/* One SPI for several cores interrupts only one of them. */
	if (pmu_line_taken(line->irq))
		return line->per_cpu ? APMU_REASON_NONE : APMU_REASON_NO_IRQ;
	/* Asking for a line that is in use would put an error in the kernel's log. */
	if (apmu_desc_in_use(line->irq))
		return APMU_REASON_KERNEL_DRIVER;
	if (line->per_cpu) {
		err = request_percpu_irq(line->irq, handler, KBUILD_MODNAME, &pmu_lines);
	} else {
		irq_set_status_flags(line->irq, IRQ_NOAUTOEN);
		err = request_irq(line->irq, handler, IRQF_NOBALANCING | IRQF_NO_THREAD,
				  KBUILD_MODNAME, line);
		irq_clear_status_flags(line->irq, IRQ_NOAUTOEN);
	}
	line->requested = !err;
	return err ? APMU_REASON_NO_IRQ : APMU_REASON_NONE;
}

enum apmu_reason apmu_pmu_irq_request(irq_handler_t handler)
{
	enum apmu_reason reason = pmu_wire_all() ? APMU_REASON_NONE : APMU_REASON_NO_NODE;
	unsigned int cpu;

	apmu_for_each_cpu(cpu)
		if (!reason)
			reason = pmu_line_request(per_cpu_ptr(&pmu_lines, cpu), handler);
	if (reason)
		apmu_pmu_irq_free();
	return reason;
}

void apmu_pmu_irq_free(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct pmu_line *line = per_cpu_ptr(&pmu_lines, cpu);

		if (line->requested && line->per_cpu)
			free_percpu_irq(line->irq, &pmu_lines);
		else if (line->requested)
			free_irq(line->irq, line);
		*line = (struct pmu_line){};
	}
}

int apmu_pmu_irq_enable(void)
{
	struct pmu_line *line = this_cpu_ptr(&pmu_lines);
	int err;

	if (!line->irq)
		return -ENXIO;
	if (line->per_cpu) {
		enable_percpu_irq(line->irq, IRQ_TYPE_NONE);
		return 0;
	}
	/* The hint is the only way to set affinity that every kernel exports. */
	err = irq_set_affinity_hint(line->irq, cpumask_of(smp_processor_id()));
	irq_set_affinity_hint(line->irq, NULL);
	if (!err)
		enable_irq(line->irq);
	return err;
}

void apmu_pmu_irq_disable(void)
{
	struct pmu_line *line = this_cpu_ptr(&pmu_lines);

	if (line->per_cpu)
		disable_percpu_irq(line->irq);
	else
		disable_irq(line->irq);
}

/* The kernel shuts off a stuck SPI by itself, but not a PPI. */
void apmu_pmu_irq_quench(int irq)
{
	if (__this_cpu_read(pmu_lines.per_cpu))
		disable_percpu_irq(irq);
}
