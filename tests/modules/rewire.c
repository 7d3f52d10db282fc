// SPDX-License-Identifier: GPL-2.0
/*
 * Makes QEMU's PMU, which raises PPI 7, seem wired to SPIs. While the PPI is
 * raised the SPI is kept pending, and the PPI is looked at only now and then,
 * so that the SPI gets its turn.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/of_irq.h>

#define PMU_PPI		7
#define FIRST_SPI	120
#define LOOK_NS		(5 * NSEC_PER_USEC)

static bool shared;
module_param(shared, bool, 0444);
MODULE_PARM_DESC(shared, "All cores raise SPI 120, instead of 120 and up");

struct wire {
	struct hrtimer timer;
	unsigned int spi;
};

static DEFINE_PER_CPU(struct wire, wires);
static unsigned int ppi;

static unsigned int rewire_map(u32 kind, u32 number)
{
	struct device_node *timer = of_find_node_by_path("/timer");
	struct of_phandle_args args = {
		.np = of_irq_find_parent(timer),
		.args_count = 3,
		.args = { kind, number, IRQ_TYPE_LEVEL_HIGH },
	};
	unsigned int irq = irq_create_of_mapping(&args);

	of_node_put(args.np);
	of_node_put(timer);
	return irq;
}

static irqreturn_t rewire_raised(int irq, void *data)
{
	struct wire *wire = data;

	disable_percpu_irq(ppi);
	irq_set_irqchip_state(wire->spi, IRQCHIP_STATE_PENDING, true);
	hrtimer_start(&wire->timer, LOOK_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return IRQ_HANDLED;
}

static enum hrtimer_restart rewire_look(struct hrtimer *timer)
{
	struct wire *wire = container_of(timer, struct wire, timer);

	if (!(read_sysreg(pmovsset_el0) & read_sysreg(pmintenset_el1)))
		irq_set_irqchip_state(wire->spi, IRQCHIP_STATE_PENDING, false);
	enable_percpu_irq(ppi, IRQ_TYPE_NONE);
	return HRTIMER_NORESTART;
}

static int rewire_cpu_up(unsigned int cpu)
{
	struct wire *wire = this_cpu_ptr(&wires);

	wire->spi = rewire_map(0, FIRST_SPI + (shared ? 0 : cpu));
	hrtimer_init(&wire->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	wire->timer.function = rewire_look;
	enable_percpu_irq(ppi, IRQ_TYPE_NONE);
	return wire->spi ? 0 : -ENXIO;
}

static int rewire_cpu_down(unsigned int cpu)
{
	local_irq_disable();
	hrtimer_cancel(this_cpu_ptr(&wires.timer));
	disable_percpu_irq(ppi);
	local_irq_enable();
	return 0;
}

static int __init rewire_init(void)
{
	int err;

	ppi = rewire_map(1, PMU_PPI);
	err = request_percpu_irq(ppi, rewire_raised, "rewire", &wires);
	if (!err)
		err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "rewire", rewire_cpu_up,
					rewire_cpu_down);
	return min(err, 0);
}
module_init(rewire_init);

MODULE_DESCRIPTION("Wires the PMU to SPIs");
MODULE_LICENSE("GPL");
