// SPDX-License-Identifier: GPL-2.0
/* A device that interrupts in bursts, about 130,000 times a second, while "on" is set. */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include "radio.h"

#define FLOOD_SPI	110
#define BURST		40

static bool on;
module_param(on, bool, 0644);
MODULE_PARM_DESC(on, "Whether to interrupt");

static unsigned int flood_irq;
static struct task_struct *source;

static irqreturn_t flood_handler(int irq, void *data)
{
	return IRQ_HANDLED;
}

static int flood_run(void *unused)
{
	unsigned int i;

	while (!kthread_should_stop()) {
		for (i = 0; i < BURST && READ_ONCE(on); i++)
			radio_raise_line(flood_irq);
		usleep_range(250, 251);
	}
	return 0;
}

static int __init flood_init(void)
{
	int err;

	flood_irq = radio_map_line(FLOOD_SPI);
	err = request_irq(flood_irq, flood_handler, IRQF_NO_THREAD, "flood", &flood_irq);
	if (err)
		return err;
	source = kthread_run(flood_run, NULL, "flood");
	if (IS_ERR(source))
		free_irq(flood_irq, &flood_irq);
	return PTR_ERR_OR_ZERO(source);
}
module_init(flood_init);

static void __exit flood_exit(void)
{
	kthread_stop(source);
	free_irq(flood_irq, &flood_irq);
	irq_dispose_mapping(flood_irq);
}
module_exit(flood_exit);

MODULE_DESCRIPTION("A flood of harmless interrupts");
MODULE_LICENSE("GPL");
