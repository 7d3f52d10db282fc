// SPDX-License-Identifier: GPL-2.0
/*
 * A second victim and its faults, sharing nothing with the radio's. The interrupt has no
 * wire: a timer runs its handler, as an expander's driver would. The faults strike at any
 * point of its period, in the system call of whoever writes "STYLE LENGTH_US" to the
 * parameter 'strike'. The parameter 'worst_us' is the longest time from due to done.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>

#define PERIOD_NS (100 * NSEC_PER_USEC)

static unsigned int worst_us;
module_param(worst_us, uint, 0644);

static int sensor_irq, modem_irq;
static unsigned int length_us;
static int modem_first;
static struct hrtimer sensor_timer, modem_timer, soft_timer;
static atomic64_t due_ns;
static DEFINE_MUTEX(bus_lock);
static DEFINE_SPINLOCK(queue_lock);

static __always_inline void dawdle(void)
{
	mdelay(length_us / 1000);
	udelay(length_us % 1000);
}

static enum hrtimer_restart sensor_tick(struct hrtimer *timer)
{
	atomic64_cmpxchg(&due_ns, 0, hrtimer_get_expires(timer));
	if (xchg(&modem_first, 0))
		generic_handle_irq(modem_irq);
	generic_handle_irq(sensor_irq);
	hrtimer_forward_now(timer, PERIOD_NS);
	return HRTIMER_RESTART;
}

static irqreturn_t sensor_thread(int irq, void *data)
{
	s64 since_ns;

	mutex_lock(&bus_lock);
	since_ns = atomic64_xchg(&due_ns, 0);
	mutex_unlock(&bus_lock);
	if (since_ns)
		worst_us = max_t(s64, worst_us, ktime_us_delta(ktime_get(), since_ns));
	return IRQ_HANDLED;
}

static irqreturn_t sensor_handler(int irq, void *data)
{
	return IRQ_WAKE_THREAD;
}

static enum hrtimer_restart modem_tick(struct hrtimer *timer)
{
	generic_handle_irq(modem_irq);
	return HRTIMER_NORESTART;
}

static irqreturn_t modem_handler(int irq, void *data)
{
	dawdle();
	return IRQ_HANDLED;
}

static enum hrtimer_restart lease_expire(struct hrtimer *timer)
{
	dawdle();
	return HRTIMER_NORESTART;
}

static void stats_flush(struct tasklet_struct *tasklet)
{
	dawdle();
}

static DECLARE_TASKLET(stats_tasklet, stats_flush);

static noinline void eeprom_write(void)
{
	spin_lock_irq(&queue_lock);
	dawdle();
	spin_unlock_irq(&queue_lock);
}

static noinline void cache_walk(void)
{
	get_cpu();
	dawdle();
	put_cpu();
}

static noinline void queue_purge(void)
{
	spin_lock_bh(&queue_lock);
	dawdle();
	spin_unlock_bh(&queue_lock);
}

static noinline void bus_hold(void)
{
	mutex_lock(&bus_lock);
	usleep_range(length_us, length_us + 1);
	mutex_unlock(&bus_lock);
}

static int strike_set(const char *text, const struct kernel_param *param)
{
	char style[16];

	if (sscanf(text, "%15s %u", style, &length_us) != 2)
		return -EINVAL;
	if (!strcmp(style, "irqs"))
		eeprom_write();
	else if (!strcmp(style, "preempt"))
		cache_walk();
	else if (!strcmp(style, "bh"))
		queue_purge();
	else if (!strcmp(style, "handler"))
		hrtimer_start(&modem_timer, 330 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
	else if (!strcmp(style, "gpio"))
		WRITE_ONCE(modem_first, 1);
	else if (!strcmp(style, "timer"))
		hrtimer_start(&soft_timer, 330 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_SOFT);
	else if (!strcmp(style, "tasklet"))
		tasklet_schedule(&stats_tasklet);
	else if (!strcmp(style, "hold"))
		bus_hold();
	else if (!strcmp(style, "spin"))
		dawdle();
	else
		return -EINVAL;
	return 0;
}

static const struct kernel_param_ops strike_ops = { .set = strike_set };
module_param_cb(strike, &strike_ops, NULL, 0200);

static int line_open(irq_handler_t handler, irq_handler_t thread, const char *name)
{
	int irq = irq_alloc_desc(0), err;

	if (irq < 0)
		return irq;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	err = request_threaded_irq(irq, handler, thread, 0, name, NULL);
	if (err)
		irq_free_desc(irq);
	return err ?: irq;
}

static void line_close(int irq)
{
	free_irq(irq, NULL);
	irq_free_desc(irq);
}

static int __init sensor_init(void)
{
	sensor_irq = line_open(sensor_handler, sensor_thread, "sensor");
	if (sensor_irq < 0)
		return sensor_irq;
	modem_irq = line_open(modem_handler, NULL, "modem");
	if (modem_irq < 0) {
		line_close(sensor_irq);
		return modem_irq;
	}
	hrtimer_init(&modem_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	modem_timer.function = modem_tick;
	hrtimer_init(&soft_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_SOFT);
	soft_timer.function = lease_expire;
	hrtimer_init(&sensor_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	sensor_timer.function = sensor_tick;
	hrtimer_start(&sensor_timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(sensor_init);

static void __exit sensor_exit(void)
{
	hrtimer_cancel(&sensor_timer);
	hrtimer_cancel(&modem_timer);
	hrtimer_cancel(&soft_timer);
	tasklet_kill(&stats_tasklet);
	line_close(modem_irq);
	line_close(sensor_irq);
}
module_exit(sensor_exit);

MODULE_DESCRIPTION("A fake sensor, and faults that delay it");
MODULE_LICENSE("GPL");
