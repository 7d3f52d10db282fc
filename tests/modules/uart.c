// SPDX-License-Identifier: GPL-2.0
/*
 * A fake serial port, whose frames reach the reader of /proc/uart by way of the hard
 * handler, an IRQ thread, a work item or a tasklet. A read gives the time at which the
 * frame arrived. One frame in five meets the parameter 'fault':
 *
 *	spin	the hard handler is slow
 *	nap	the driver sleeps, in uart_await_clock()
 *	ahead	its work item is queued behind uart_save_settings()
 *	retry	its tasklet tries again until it is left to ksoftirqd
 *
 * Writing "stall" keeps preemption off in uart_reset_line(), and "print" logs a line to a
 * console that is slow.
 */
#include <linux/console.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "radio.h"

#define UART_SPI	112
#define FAULT_EVERY	5

/* More than the kernel makes at the end of one interrupt. */
#define RETRIES		13

static char *by = "thread";
module_param(by, charp, 0444);
MODULE_PARM_DESC(by, "handler, thread, work or tasklet");

static char *fault = "";
module_param(fault, charp, 0444);
MODULE_PARM_DESC(fault, "spin, nap, ahead, retry or print");

static unsigned int period_us = 10000;
module_param(period_us, uint, 0444);
MODULE_PARM_DESC(period_us, "Frames arrive at its multiples; 0 for none");

static unsigned int length_us;
module_param(length_us, uint, 0444);
MODULE_PARM_DESC(length_us, "Of the fault");

static unsigned int cpu;
module_param(cpu, uint, 0444);
MODULE_PARM_DESC(cpu, "The CPU that takes the interrupt");

static bool remote;
module_param(remote, bool, 0444);
MODULE_PARM_DESC(remote, "The timer that stands for the wire is on the first CPU, and not on that");

static unsigned int uart_irq, nr_frames;
static struct hrtimer wire;
static struct workqueue_struct *ordered;
static DECLARE_WAIT_QUEUE_HEAD(readers);

/* Of the oldest frame that is in the port, and that is ready for the reader; or 0. */
static atomic64_t arrived_ns, ready_ns;

static bool uart_meets(const char *name)
{
	return nr_frames % FAULT_EVERY == 0 && !strcmp(fault, name);
}

static __always_inline void uart_spin(void)
{
	u64 end_ns = ktime_get_ns() + (u64)length_us * NSEC_PER_USEC;

	while (ktime_get_ns() < end_ns)
		cpu_relax();
}

static noinline void uart_await_clock(void)
{
	u64 end_ns = ktime_get_ns() + (u64)length_us * NSEC_PER_USEC;

	while (ktime_get_ns() < end_ns)
		usleep_range(length_us / 2, length_us / 2 + 1);
}

static void uart_deliver(void)
{
	if (uart_meets("nap"))
		uart_await_clock();
	atomic64_cmpxchg(&ready_ns, 0, atomic64_xchg(&arrived_ns, 0));
	wake_up_interruptible(&readers);
}

static void uart_receive(struct work_struct *work)
{
	uart_deliver();
}

static void uart_save_settings(struct work_struct *work)
{
	uart_spin();
}

static void uart_drain(struct tasklet_struct *tasklet)
{
	static unsigned int tries;

	if (uart_meets("retry") && ++tries < RETRIES) {
		tasklet_schedule(tasklet);
		return;
	}
	tries = 0;
	uart_deliver();
}

static DECLARE_WORK(receive_work, uart_receive);
static DECLARE_WORK(save_work, uart_save_settings);
static struct tasklet_struct drain_tasklet;

static irqreturn_t uart_thread(int irq, void *data)
{
	uart_deliver();
	return IRQ_HANDLED;
}

static irqreturn_t uart_interrupt(int irq, void *data)
{
	nr_frames++;
	if (uart_meets("spin"))
		uart_spin();
	if (uart_meets("ahead"))
		queue_work(ordered, &save_work);
	if (!strcmp(by, "thread"))
		return IRQ_WAKE_THREAD;
	if (!strcmp(by, "work"))
		queue_work(strcmp(fault, "ahead") ? system_highpri_wq : ordered, &receive_work);
	else if (!strcmp(by, "tasklet"))
		tasklet_schedule(&drain_tasklet);
	else
		uart_deliver();
	return IRQ_HANDLED;
}

static enum hrtimer_restart uart_wire(struct hrtimer *timer)
{
	atomic64_cmpxchg(&arrived_ns, 0, ktime_to_ns(hrtimer_get_expires(timer)));
	radio_raise_line(uart_irq);
	hrtimer_forward_now(timer, ns_to_ktime((u64)period_us * NSEC_PER_USEC));
	return HRTIMER_RESTART;
}

static ssize_t uart_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	u64 time_ns;

	if (wait_event_interruptible(readers, atomic64_read(&ready_ns)))
		return -ERESTARTSYS;
	time_ns = atomic64_xchg(&ready_ns, 0);
	return simple_read_from_buffer(buffer, size, &(loff_t){ 0 }, &time_ns, sizeof(time_ns));
}

static noinline void uart_reset_line(void)
{
	preempt_disable();
	uart_spin();
	preempt_enable();
}

static ssize_t uart_write(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	char word[8] = "";

	if (size >= sizeof(word) || copy_from_user(word, text, size))
		return -EINVAL;
	if (sysfs_streq(word, "print"))
		pr_notice("uart: the line has changed\n");
	else
		uart_reset_line();
	return size;
}

static const struct proc_ops uart_ops = {
	.proc_open = nonseekable_open,
	.proc_read = uart_read,
	.proc_write = uart_write,
};

static void uart_console_put(struct console *console, const char *text, unsigned int size)
{
	unsigned int us;

	for (us = 0; us < length_us; us += 50)
		udelay(50);
}

static struct console uart_console = {
	.name = "slow", .write = uart_console_put, .flags = CON_ENABLED, .index = -1,
};

static void uart_listen(void *unused)
{
	u64 period_ns = (u64)period_us * NSEC_PER_USEC;

	hrtimer_start(&wire, ns_to_ktime((div64_u64(ktime_get_ns(), period_ns) + 1) * period_ns),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

static int __init uart_init(void)
{
	int err;

	ordered = alloc_ordered_workqueue("uart", WQ_HIGHPRI);
	if (!ordered)
		return -ENOMEM;
	tasklet_setup(&drain_tasklet, uart_drain);
	uart_irq = radio_map_line(UART_SPI);
	err = request_threaded_irq(uart_irq, uart_interrupt, strcmp(by, "thread") ? NULL : uart_thread,
				   0, "uart", &uart_irq);
	if (err) {
		destroy_workqueue(ordered);
		return err;
	}
	irq_set_affinity_hint(uart_irq, cpumask_of(cpu));
	irq_set_affinity_hint(uart_irq, NULL);
	proc_create("uart", 0600, NULL, &uart_ops);
	if (!strcmp(fault, "print"))
		register_console(&uart_console);
	hrtimer_setup(&wire, uart_wire, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	if (period_us)
		smp_call_function_single(remote ? 0 : cpu, uart_listen, NULL, true);
	return 0;
}
module_init(uart_init);

static void __exit uart_exit(void)
{
	hrtimer_cancel(&wire);
	if (!strcmp(fault, "print"))
		unregister_console(&uart_console);
	remove_proc_entry("uart", NULL);
	free_irq(uart_irq, &uart_irq);
	tasklet_kill(&drain_tasklet);
	flush_work(&receive_work);
	destroy_workqueue(ordered);
	irq_dispose_mapping(uart_irq);
}
module_exit(uart_exit);

MODULE_DESCRIPTION("A fake serial port, with several ways to be late");
MODULE_LICENSE("GPL");
