// SPDX-License-Identifier: GPL-2.0
/*
 * Drivers that come and go. Writing a seed to /proc/churn frees some IRQs,
 * requests others, and raises them. The nested ones hang off a threaded line, as
 * on an I2C expander; one of them lacks the nested flag, as in a careless driver.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "radio.h"

#define FIRST_SPI	120
#define STEPS		6
#define FLOOD		200

enum { PLAIN, THREADED, SHARED, SHARER, EXPANDER, NESTED, CARELESS, NR_DRIVERS };

struct driver {
	irq_handler_t handler, thread;
	unsigned long flags;
	unsigned int irq;	/* 0 while it is not requested */
};

static DEFINE_MUTEX(churn_lock);
static DEFINE_MUTEX(bus_lock);
static unsigned int children[2];

static unsigned long handled;
module_param(handled, ulong, 0444);
MODULE_PARM_DESC(handled, "Calls of the threads' functions");

static irqreturn_t churn_done(int irq, void *driver)
{
	return IRQ_HANDLED;
}

static irqreturn_t churn_wake(int irq, void *driver)
{
	return IRQ_WAKE_THREAD;
}

/* Called in place of another driver's function, it would warn. */
static irqreturn_t churn_work(int irq, void *data)
{
	struct driver *driver = data;

	WARN_ON(driver->thread != churn_work);
	mutex_lock(&bus_lock);
	usleep_range(100, 200);
	handled++;
	mutex_unlock(&bus_lock);
	return IRQ_HANDLED;
}

static irqreturn_t churn_expand(int irq, void *data)
{
	handle_nested_irq(children[0]);
	handle_nested_irq(children[1]);
	return IRQ_HANDLED;
}

static struct driver drivers[NR_DRIVERS] = {
	[PLAIN] = { churn_done },
	[THREADED] = { NULL, churn_work, IRQF_ONESHOT },
	[SHARED] = { churn_wake, churn_work, IRQF_SHARED },
	[SHARER] = { churn_done, NULL, IRQF_SHARED },
	[EXPANDER] = { NULL, churn_expand, IRQF_ONESHOT },
	[NESTED] = { NULL, churn_work, IRQF_ONESHOT },
	[CARELESS] = { NULL, churn_work, IRQF_ONESHOT },
};

static void churn_request(unsigned int kind)
{
	struct driver *driver = &drivers[kind];
	unsigned int irq = kind >= NESTED ? children[kind - NESTED] :
			   radio_map_line(FIRST_SPI + (kind == SHARER ? SHARED : kind));

	if (irq && !request_threaded_irq(irq, driver->handler, driver->thread, driver->flags,
					 "churn", driver))
		driver->irq = irq;
}

static void churn_free(unsigned int kind)
{
	unsigned int irq = drivers[kind].irq;

	if (!irq)
		return;
	/* The kernel waits for a nested function only by way of its parent. */
	if (kind >= NESTED && drivers[EXPANDER].irq)
		synchronize_irq(drivers[EXPANDER].irq);
	free_irq(irq, &drivers[kind]);
	drivers[kind].irq = 0;
	if (kind < NESTED && drivers[SHARED].irq != irq && drivers[SHARER].irq != irq)
		irq_dispose_mapping(irq);
}

static void churn_raise_all(void)
{
	unsigned int kind;

	for (kind = 0; kind < NESTED; kind++)
		if (drivers[kind].irq)
			radio_raise_line(drivers[kind].irq);
}

static void churn_step(u32 choice)
{
	unsigned int kind = choice % (2 * NR_DRIVERS), i;

	if (kind < NR_DRIVERS && drivers[kind].irq)
		churn_free(kind);
	else if (kind < NR_DRIVERS)
		churn_request(kind);
	for (i = 0; kind == NR_DRIVERS && drivers[PLAIN].irq && i < FLOOD; i++)
		radio_raise_line(drivers[PLAIN].irq);
	churn_raise_all();
	usleep_range(500, 600);
}

static ssize_t churn_write(struct file *file, const char __user *text, size_t size,
			   loff_t *position)
{
	unsigned int step;
	u32 seed;
	int err = kstrtou32_from_user(text, size, 0, &seed);

	if (err)
		return err;
	mutex_lock(&churn_lock);
	for (step = 0; step < STEPS; step++) {
		seed = seed * 1664525 + 1013904223;
		churn_step(seed >> 16);
	}
	mutex_unlock(&churn_lock);
	return size;
}

static const struct proc_ops churn_ops = {
	.proc_write = churn_write,
	.proc_lseek = noop_llseek,
};

static int __init churn_init(void)
{
	/* With this module as their owner, it could not be unloaded while they are in use. */
	int first = __irq_alloc_descs(-1, 1, ARRAY_SIZE(children), NUMA_NO_NODE, NULL, NULL);
	unsigned int i;

	if (first < 0)
		return first;
	for (i = 0; i < ARRAY_SIZE(children); i++) {
		children[i] = first + i;
		irq_set_chip_and_handler(children[i], &dummy_irq_chip, handle_simple_irq);
		irq_clear_status_flags(children[i], IRQ_NOREQUEST);
	}
	irq_set_nested_thread(children[0], true);
	for (i = 0; i < NR_DRIVERS; i++)
		churn_request(i);
	proc_create("churn", 0200, NULL, &churn_ops);
	return 0;
}
module_init(churn_init);

static void __exit churn_exit(void)
{
	unsigned int kind;

	remove_proc_entry("churn", NULL);
	for (kind = 0; kind < NR_DRIVERS; kind++)
		churn_free(kind);
	irq_free_descs(children[0], ARRAY_SIZE(children));
}
module_exit(churn_exit);

MODULE_DESCRIPTION("Drivers that request and free IRQs");
MODULE_LICENSE("GPL");
