// SPDX-License-Identifier: GPL-2.0
/*
 * A level interrupt shows as pending in the GIC for as long as it is raised,
 * even if nobody has enabled it. So the PMU's is the one that comes and goes
 * with an overflow. The GIC is only read.
 */
#include <linux/cpu.h>
#include <linux/io.h>
#include <linux/irqdomain.h>
#include <linux/of_address.h>
#include <linux/sizes.h>
#include <linux/workqueue.h>

#include <asm/cputype.h>

#include "context/irq_desc.h"
#include "counter/perf.h"
#include "counter/pmu.h"
#include "counter/pmu_wire.h"
#include "counter/source.h"

#define GICD_TYPER		0x0004
#define GICD_TYPER_WORDS	GENMASK(4, 0)
#define GICD_ISPENDR		0x0200
#define GICR_TYPER		0x0008
#define GICR_TYPER_VLPIS	BIT(1)
#define GICR_TYPER_LAST		BIT(4)
#define GICR_AFFINITY		0x000c
#define GICR_ISPENDR0		(SZ_64K + 0x0200)

#define FIRST_PPI	16
#define FIRST_SPI	32
#define MAX_WORDS	32

#define SEARCH_ROUNDS	4
#define SEARCH_CYCLES	10000
#define SEARCH_US	300

struct gic_search {
	struct device_node *node;
	void __iomem *distributor;
	void __iomem *redistributors;
	void __iomem *private;		/* this CPU's pending SGIs and PPIs */
	unsigned int nr_words;
	u32 suspects[MAX_WORDS];
	struct apmu_sampler sampler;	/* with no ops, the registers are ours */
};

struct device_node *apmu_gic_node(void)
{
	static const char names[][20] = {
		"arm,gic-v3", "arm,gic-400", "arm,cortex-a15-gic", "arm,cortex-a9-gic",
		"arm,cortex-a7-gic", "qcom,msm-qgic2",
	};
	struct device_node *node = NULL;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names) && !node; i++)
		node = of_find_compatible_node(NULL, NULL, names[i]);
	return node;
}

/* A GICv3 keeps each CPU's PPIs in a frame of their own. */
static void gic_find_redistributor(struct gic_search *search)
{
	u64 mpidr = read_cpuid_mpidr(), stride = 0, at = 0;
	u32 affinity = (mpidr & GENMASK(23, 0)) | (u32)(mpidr >> 32) << 24;
	struct resource region;
	u32 type = 0;

	if (of_address_to_resource(search->node, 1, &region))
		return;
	search->redistributors = of_iomap(search->node, 1);
	of_property_read_u64(search->node, "redistributor-stride", &stride);
	while (search->redistributors && at + SZ_128K <= resource_size(&region) &&
	       !(type & GICR_TYPER_LAST)) {
		void __iomem *frame = search->redistributors + at;

		if (readl(frame + GICR_AFFINITY) == affinity)
			search->private = frame + GICR_ISPENDR0;
		type = readl(frame + GICR_TYPER);
		at += stride ?: type & GICR_TYPER_VLPIS ? SZ_256K : SZ_128K;
	}
}

/* Keeps those suspects that are @raised, or those that are not. */
static void gic_sift(struct gic_search *search, bool raised)
{
	unsigned int i;

	apmu_spin_us(SEARCH_US);
	for (i = 0; i < search->nr_words; i++) {
		u32 pending = readl(i ? search->distributor + GICD_ISPENDR + 4 * i :
					search->private);

		search->suspects[i] &= raised ? pending : ~pending;
	}
}

static int gic_raise(struct apmu_sampler *sampler)
{
	const struct apmu_counter counter = { .event = APMU_EVENT_CYCLES, .period = SEARCH_CYCLES };
	unsigned long flags;

	if (sampler->ops) {
		apmu_sampler_init(sampler, &counter, 0, 0);
		return sampler->ops->start(sampler);
	}
	flags = apmu_irqs_save();
	apmu_pmu_reset(true);
	apmu_pmu_program(APMU_CYCLE_COUNTER, APMU_EVENT_CYCLES, 0);
	apmu_pmu_write(APMU_CYCLE_COUNTER, -SEARCH_CYCLES);
	apmu_pmu_enable(APMU_CYCLE_COUNTER, true);
	apmu_irqs_restore(flags);
	return 0;
}

static void gic_lower(struct apmu_sampler *sampler)
{
	unsigned long flags;

	if (sampler->ops) {
		sampler->ops->stop(sampler);
		return;
	}
	flags = apmu_irqs_save();
	apmu_pmu_reset(false);
	apmu_irqs_restore(flags);
}

/*
 * The suspect left, as a hardware number; or 0. A PMU can be wired to several
 * lines. Then it is the lowest that no driver has, so a PPI before an SPI.
 */
static unsigned int gic_culprit(const struct gic_search *search)
{
	struct irq_domain *domain = irq_find_host(search->node);
	unsigned int hwirq, irq, taken = 0;

	for (hwirq = FIRST_PPI; hwirq < 32 * search->nr_words; hwirq++) {
		if (!(search->suspects[hwirq / 32] & BIT(hwirq % 32)))
			continue;
		irq = domain ? irq_find_mapping(domain, hwirq) : 0;
		if (!irq || !apmu_desc_in_use(irq))
			return hwirq;
		taken = taken ?: hwirq;
	}
	return taken;
}

/* Context: a worker on the CPU. */
static long gic_search_here(void *data)
{
	struct gic_search *search = data;
	struct apmu_cpu_info info;
	unsigned int round;

	apmu_pmu_identify(&info);
	if (!info.pmu_version)
		return 0;
	if (IS_ENABLED(CONFIG_PERF_EVENTS) && apmu_perf_has_pmu())
		search->sampler.ops = &apmu_perf_ops;
	search->private = search->distributor + GICD_ISPENDR;
	if (of_device_is_compatible(search->node, "arm,gic-v3"))
		gic_find_redistributor(search);
	search->nr_words = (readl(search->distributor + GICD_TYPER) & GICD_TYPER_WORDS) + 1;
	memset(search->suspects, 0xff, sizeof(search->suspects));
	for (round = 0; round < SEARCH_ROUNDS; round++) {
		if (gic_raise(&search->sampler))
			return 0;
		gic_sift(search, true);
		gic_lower(&search->sampler);
		gic_sift(search, false);
		cond_resched();
	}
	return gic_culprit(search);
}

void apmu_gic_search(unsigned int cpu, struct apmu_line *line)
{
	struct gic_search search = { .node = apmu_gic_node() };
	unsigned int hwirq = 0;

	search.distributor = search.node ? of_iomap(search.node, 0) : NULL;
	if (search.distributor) {
		cpus_read_lock();
		if (cpu_online(cpu))
			hwirq = work_on_cpu(cpu, gic_search_here, &search);
		cpus_read_unlock();
		iounmap(search.distributor);
	}
	if (search.redistributors)
		iounmap(search.redistributors);
	of_node_put(search.node);
	if (hwirq >= FIRST_SPI)
		*line = (struct apmu_line){ APMU_LINE_SPI, hwirq - FIRST_SPI };
	else if (hwirq)
		*line = (struct apmu_line){ APMU_LINE_PPI, hwirq - FIRST_PPI };
}
