// SPDX-License-Identifier: GPL-2.0
/* Makes one interrupt line stuck: it is pending again after each end, and when unmasked. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>

static unsigned int irq;
module_param(irq, uint, 0444);
MODULE_PARM_DESC(irq, "The line, as /proc/interrupts numbers it");

static struct irq_chip *sound, stuck;

static void stuck_eoi(struct irq_data *data)
{
	sound->irq_eoi(data);
	sound->irq_set_irqchip_state(data, IRQCHIP_STATE_PENDING, true);
}

static void stuck_unmask(struct irq_data *data)
{
	sound->irq_unmask(data);
	sound->irq_set_irqchip_state(data, IRQCHIP_STATE_PENDING, true);
}

static int __init stuck_init(void)
{
	struct irq_data *data = irq_get_irq_data(irq);

	if (!data)
		return -ENXIO;
	sound = data->chip;
	stuck = *sound;
	stuck.irq_eoi = stuck_eoi;
	stuck.irq_unmask = stuck_unmask;
	/* Another CPU may take the interrupt at once, and must find the copy whole. */
	smp_store_release(&data->chip, &stuck);
	return 0;
}
module_init(stuck_init);

static void __exit stuck_exit(void)
{
	WRITE_ONCE(irq_get_irq_data(irq)->chip, sound);
	synchronize_rcu();
}
module_exit(stuck_exit);

MODULE_DESCRIPTION("An interrupt line that is stuck");
MODULE_LICENSE("GPL");
