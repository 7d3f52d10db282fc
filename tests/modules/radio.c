// SPDX-License-Identifier: GPL-2.0
/*
 * A fake radio with a real threaded interrupt, on a spare line of the GIC. It
 * keeps its own response times, from a packet's arrival to the end of the IRQ
 * thread and to the daemon that reads /proc/radio. /proc/radio_stats has them;
 * writing to that starts afresh.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/of_irq.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "radio.h"

#define RADIO_SPI	100

static char *name = "radio";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "The interrupt's name");

static unsigned int period_us = 2000;
module_param(period_us, uint, 0644);
MODULE_PARM_DESC(period_us, "Between packets; 0 for none but those that other modules send");

static unsigned int work_us = 10;
module_param(work_us, uint, 0644);
MODULE_PARM_DESC(work_us, "The thread's work for a packet");

static unsigned int cpu;
module_param(cpu, uint, 0444);
MODULE_PARM_DESC(cpu, "The CPU that takes the interrupt");

static bool stuck;
module_param(stuck, bool, 0644);
MODULE_PARM_DESC(stuck, "The thread waits for a chip that does not answer");

DEFINE_MUTEX(radio_lock);
EXPORT_SYMBOL_GPL(radio_lock);

static unsigned int radio_irq;
static struct hrtimer air;
static DECLARE_WAIT_QUEUE_HEAD(readers);

/* Guards all below. */
static DEFINE_RAW_SPINLOCK(state_lock);
static u64 arrived_ns;		/* of the oldest packet that the thread has not handled */
static u64 queued_ns;		/* likewise, that the daemon has not read */
static unsigned int nr_readers;
static void (*listener)(u64 arrived_ns, u64 done_ns);
static struct { u64 packets, thread_ns, daemon_ns; } stats;

unsigned int radio_map_line(unsigned int spi)
{
	struct device_node *timer = of_find_node_by_path("/timer");
	struct of_phandle_args args = {
		.np = of_irq_find_parent(timer),
		.args_count = 3,
		.args = { 0, spi, IRQ_TYPE_EDGE_RISING },
	};
	unsigned int irq = irq_create_of_mapping(&args);

	of_node_put(args.np);
	of_node_put(timer);
	return irq;
}
EXPORT_SYMBOL_GPL(radio_map_line);

void radio_raise_line(unsigned int irq)
{
	irq_set_irqchip_state(irq, IRQCHIP_STATE_PENDING, true);
}
EXPORT_SYMBOL_GPL(radio_raise_line);

static void radio_arrive(u64 time_ns)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&state_lock, flags);
	arrived_ns = arrived_ns ?: time_ns;
	raw_spin_unlock_irqrestore(&state_lock, flags);
	radio_raise_line(radio_irq);
}

void radio_receive(void)
{
	radio_arrive(ktime_get_ns());
}
EXPORT_SYMBOL_GPL(radio_receive);

void radio_listen(void (*handled)(u64 arrived_ns, u64 done_ns))
{
	raw_spin_lock_irq(&state_lock);
	listener = handled;
	raw_spin_unlock_irq(&state_lock);
}
EXPORT_SYMBOL_GPL(radio_listen);

/* A packet arrives when its time comes, however late this timer runs. */
static enum hrtimer_restart radio_air(struct hrtimer *timer)
{
	radio_arrive(ktime_to_ns(hrtimer_get_expires(timer)));
	hrtimer_forward_now(timer, ns_to_ktime((u64)period_us * NSEC_PER_USEC));
	return HRTIMER_RESTART;
}

static void radio_deliver(void)
{
	u64 now_ns;

	raw_spin_lock_irq(&state_lock);
	now_ns = ktime_get_ns();
	if (arrived_ns) {
		if (listener)
			listener(arrived_ns, now_ns);
		stats.packets++;
		stats.thread_ns = max(stats.thread_ns, now_ns - arrived_ns);
		if (nr_readers)
			queued_ns = queued_ns ?: arrived_ns;
		arrived_ns = 0;
	}
	raw_spin_unlock_irq(&state_lock);
	wake_up_interruptible(&readers);
}

static irqreturn_t radio_handler(int irq, void *data)
{
	return IRQ_WAKE_THREAD;
}

static noinline void radio_wait_ready(void)
{
	while (READ_ONCE(stuck))
		msleep(20);
}

static irqreturn_t radio_thread(int irq, void *data)
{
	radio_wait_ready();
	mutex_lock(&radio_lock);
	udelay(READ_ONCE(work_us));
	mutex_unlock(&radio_lock);
	radio_deliver();
	return IRQ_HANDLED;
}

static ssize_t radio_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	if (wait_event_interruptible(readers, READ_ONCE(queued_ns)))
		return -ERESTARTSYS;
	raw_spin_lock_irq(&state_lock);
	if (queued_ns)
		stats.daemon_ns = max(stats.daemon_ns, ktime_get_ns() - queued_ns);
	queued_ns = 0;
	raw_spin_unlock_irq(&state_lock);
	return size && put_user('p', buffer) ? -EFAULT : !!size;
}

static void radio_count_reader(int change)
{
	raw_spin_lock_irq(&state_lock);
	nr_readers += change;
	queued_ns = 0;
	raw_spin_unlock_irq(&state_lock);
}

static int radio_open(struct inode *inode, struct file *file)
{
	radio_count_reader(1);
	return 0;
}

static int radio_release(struct inode *inode, struct file *file)
{
	radio_count_reader(-1);
	return 0;
}

static const struct proc_ops radio_ops = {
	.proc_open = radio_open,
	.proc_read = radio_read,
	.proc_release = radio_release,
	.proc_lseek = noop_llseek,
};

static int stats_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "irq %u\npackets %llu\nthread_worst_us %llu\ndaemon_worst_us %llu\n",
		   radio_irq, stats.packets, div_u64(stats.thread_ns, NSEC_PER_USEC),
		   div_u64(stats.daemon_ns, NSEC_PER_USEC));
	return 0;
}

static int stats_open(struct inode *inode, struct file *file)
{
	return single_open(file, stats_show, NULL);
}

static ssize_t stats_write(struct file *file, const char __user *text, size_t size,
			   loff_t *position)
{
	raw_spin_lock_irq(&state_lock);
	memset(&stats, 0, sizeof(stats));
	raw_spin_unlock_irq(&state_lock);
	return size;
}

static const struct proc_ops stats_ops = {
	.proc_open = stats_open,
	.proc_read = seq_read,
	.proc_write = stats_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static void radio_go_on_air(void *unused)
{
	hrtimer_start(&air, ns_to_ktime((u64)period_us * NSEC_PER_USEC),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static int __init radio_init(void)
{
	int err;

	radio_irq = radio_map_line(RADIO_SPI);
	if (!radio_irq)
		return -ENXIO;
	err = request_threaded_irq(radio_irq, radio_handler, radio_thread, 0, name, &radio_irq);
	if (err) {
		irq_dispose_mapping(radio_irq);
		return err;
	}
	irq_set_affinity_hint(radio_irq, cpumask_of(cpu));
	irq_set_affinity_hint(radio_irq, NULL);
	proc_create("radio", 0400, NULL, &radio_ops);
	proc_create("radio_stats", 0600, NULL, &stats_ops);
	hrtimer_setup(&air, radio_air, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	if (period_us)
		smp_call_function_single(cpu, radio_go_on_air, NULL, true);
	return 0;
}
module_init(radio_init);

static void __exit radio_exit(void)
{
	hrtimer_cancel(&air);
	remove_proc_entry("radio", NULL);
	remove_proc_entry("radio_stats", NULL);
	free_irq(radio_irq, &radio_irq);
	irq_dispose_mapping(radio_irq);
}
module_exit(radio_exit);

MODULE_DESCRIPTION("A fake radio with a real threaded interrupt");
MODULE_LICENSE("GPL");
