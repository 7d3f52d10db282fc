// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/irqdesc.h>

#include "base/config.h"
#include "context/irq_desc.h"
#include "counter/pmu.h"
#include "counter/pmu_wire.h"

struct pmu_line {
	unsigned int irq;	/* 0: none */
	bool per_cpu;		/* a PPI, as against an SPI for each core */
	bool requested;		/* a PPI is requested once, by its first CPU */
	bool quenched;
};

static DEFINE_PER_CPU(struct pmu_line, pmu_lines);

static bool pmu_line_taken(unsigned int irq)
{
	unsigned int cpu;

	apmu_for_each_cpu(cpu)
		if (per_cpu(pmu_lines, cpu).irq == irq && per_cpu(pmu_lines, cpu).requested)
			return true;
	return false;
}

/* A driver of the PMU has the registers too. Anyone else only shows the number wrong. */
static enum apmu_reason pmu_line_owner(unsigned int irq)
{
	struct apmu_irq_info info = { .irq = irq };

	if (!apmu_desc_describe(&info, NULL) && info.irq == irq && strstr(info.name, "pmu"))
		return APMU_REASON_KERNEL_DRIVER;
	return APMU_REASON_IRQ_BUSY;
}

static enum apmu_reason pmu_line_request(unsigned int cpu, irq_handler_t handler)
{
	struct pmu_line *line = per_cpu_ptr(&pmu_lines, cpu);
	struct apmu_wire wire;
	enum apmu_reason reason = apmu_wire_find(cpu, &wire);
	int err;

	if (reason)
		return reason;
	*line = (struct pmu_line){ .irq = wire.irq, .per_cpu = wire.per_cpu };
	/* One SPI for several cores interrupts only one of them. */
	if (pmu_line_taken(line->irq))
		return line->per_cpu ? APMU_REASON_NONE : APMU_REASON_IRQ_SHARED;
	/* Asking for a line that is in use would put an error in the kernel's log. */
	if (apmu_desc_in_use(line->irq))
		return pmu_line_owner(line->irq);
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
	enum apmu_reason reason = APMU_REASON_NONE;
	unsigned int cpu;

	apmu_for_each_cpu(cpu)
		if (!reason)
			reason = pmu_line_request(cpu, handler);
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

/* The hint is the only way to set affinity that every kernel exports. */
static int pmu_line_pin(const struct pmu_line *line)
{
	int err;

	if (!IS_ENABLED(CONFIG_SMP))
		return 0;
	err = irq_set_affinity_hint(line->irq, cpumask_of(smp_processor_id()));
	irq_set_affinity_hint(line->irq, NULL);
	return err;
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
	err = pmu_line_pin(line);
	if (!err)
		enable_irq(line->irq);
	return err;
}

void apmu_pmu_irq_disable(void)
{
	struct pmu_line *line = this_cpu_ptr(&pmu_lines);

	if (line->per_cpu) {
		disable_percpu_irq(line->irq);
		return;
	}
	disable_irq(line->irq);
	/* Disables nest, so take back the handler's. */
	if (line->quenched)
		enable_irq(line->irq);
	line->quenched = false;
}

/* The kernel would shut off a stuck SPI only much later, and a PPI never. */
void apmu_pmu_irq_quench(int irq, void *data)
{
	struct pmu_line *line = data;

	if (line->per_cpu) {
		disable_percpu_irq(irq);
	} else if (!line->quenched) {
		line->quenched = true;
		disable_irq_nosync(irq);
	}
}
