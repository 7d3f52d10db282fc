// SPDX-License-Identifier: GPL-2.0
/*
 * Faults that delay the radio, with their ground truth. Write to /proc/faults:
 *
 *	STYLE LENGTH_US PERIOD_MS COUNT CPU NAME	add one, done by a thread of that name
 *	go						start them all
 *	wait						return once they have all ended
 *
 * Each fault sends a packet as it begins. Reading gives, for each: its cause, its
 * culprit, how often it has struck, and the worst response to its packets in us.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "radio.h"

#define MAX_FAULTS	4
#define FIRST_SPI	101

struct fault;

struct style {
	const char *name;
	const char *cause;
	void (*strike)(struct fault *fault);
	void *culprit;		/* a function; NULL for the fault's name */
	irq_handler_t handler;	/* of an IRQ of its own */
	bool middle;		/* with a second thread, NAME-mid */
};

struct fault {
	const struct style *style;
	unsigned int length_us, period_ms, count, cpu;
	char name[TASK_COMM_LEN];
	struct task_struct *thread, *middle;
	struct completion nudge, done, ended;
	struct tasklet_struct tasklet;
	struct timer_list timer;
	unsigned int irq, struck;
	u64 worst_ns;
};

static struct fault faults[MAX_FAULTS];
static unsigned int nr_faults;
static DECLARE_COMPLETION(go);
static DEFINE_SPINLOCK(table_lock);

static __always_inline void spin_here(const struct fault *fault)
{
	u64 end_ns = ktime_get_ns() + (u64)fault->length_us * NSEC_PER_USEC;

	while (ktime_get_ns() < end_ns)
		cpu_relax();
}

/* A helper that many callers share, so the blame belongs further up. */
static noinline void burn_time(const struct fault *fault)
{
	spin_here(fault);
}

static __always_inline void delay_here(const struct fault *fault)
{
	unsigned int us;

	for (us = fault->length_us; us >= 1000; us -= 1000)
		udelay(1000);
	udelay(us);
}

static noinline void flash_erase_block(struct fault *fault)
{
	local_irq_disable();
	radio_receive(&fault->worst_ns);
	spin_here(fault);
	local_irq_enable();
}

static noinline void table_rehash(struct fault *fault)
{
	unsigned long flags;

	spin_lock_irqsave(&table_lock, flags);
	radio_receive(&fault->worst_ns);
	burn_time(fault);
	spin_unlock_irqrestore(&table_lock, flags);
}

static noinline void bitbang_transfer(struct fault *fault)
{
	preempt_disable();
	radio_receive(&fault->worst_ns);
	delay_here(fault);
	preempt_enable();
}

static noinline void table_scan(struct fault *fault)
{
	spin_lock(&table_lock);
	radio_receive(&fault->worst_ns);
	burn_time(fault);
	spin_unlock(&table_lock);
}

static irqreturn_t slow_handler(int irq, void *data)
{
	struct fault *fault = data;

	radio_receive(&fault->worst_ns);
	delay_here(fault);
	complete(&fault->done);
	return IRQ_HANDLED;
}

static void strike_hardirq(struct fault *fault)
{
	radio_raise_line(fault->irq);
	wait_for_completion(&fault->done);
}

static noinline void crypto_drain(struct tasklet_struct *tasklet)
{
	struct fault *fault = from_tasklet(fault, tasklet, tasklet);

	radio_receive(&fault->worst_ns);
	burn_time(fault);
	complete(&fault->done);
}

static irqreturn_t tasklet_handler(int irq, void *data)
{
	tasklet_schedule(&((struct fault *)data)->tasklet);
	return IRQ_HANDLED;
}

static noinline void neighbour_expire(struct timer_list *timer)
{
	struct fault *fault = from_timer(fault, timer, timer);

	radio_receive(&fault->worst_ns);
	delay_here(fault);
	complete(&fault->done);
}

static void strike_timer(struct fault *fault)
{
	mod_timer(&fault->timer, jiffies + 1);
	wait_for_completion(&fault->done);
}

/* The test gives this thread its priority. */
static void strike_task(struct fault *fault)
{
	radio_receive(&fault->worst_ns);
	burn_time(fault);
}

static noinline void config_write(struct fault *fault)
{
	mutex_lock(&radio_lock);
	if (fault->middle)
		complete(&fault->nudge);
	else
		strike_task(fault);
	mutex_unlock(&radio_lock);
}

/* As in secure firmware, time passes and the cycle counter stands still. */
static noinline void secure_call(struct fault *fault)
{
	u64 pmcr;

	local_irq_disable();
	pmcr = read_sysreg(pmcr_el0);
	write_sysreg(pmcr & ~BIT_ULL(0), pmcr_el0);
	radio_receive(&fault->worst_ns);
	delay_here(fault);
	write_sysreg(pmcr, pmcr_el0);
	local_irq_enable();
}

/* It sends no packet, so no one is hit. */
static noinline void table_dump(struct fault *fault)
{
	local_irq_disable();
	delay_here(fault);
	local_irq_enable();
}

static const struct style styles[] = {
	{ "irqs", "irqs-off", flash_erase_block, flash_erase_block },
	{ "irqsave", "irqs-off", table_rehash, table_rehash },
	{ "preempt", "preempt-off", bitbang_transfer, bitbang_transfer },
	{ "spinlock", "preempt-off", table_scan, table_scan },
	{ "handler", "hardirq", strike_hardirq, NULL, slow_handler },
	{ "tasklet", "softirq", strike_hardirq, crypto_drain, tasklet_handler },
	{ "timer", "softirq", strike_timer, neighbour_expire },
	{ "task", "higher-priority-task", strike_task },
	{ "preempted-holder", "priority-inversion", config_write, .middle = true },
	{ "slow-holder", "priority-inversion", config_write },
	{ "unhit", "irqs-off", table_dump, table_dump },
	{ "firmware", "firmware", secure_call, secure_call },
};

static int fault_wait_for_stop(void)
{
	while (!kthread_should_stop())
		schedule_timeout_interruptible(HZ);
	return 0;
}

static int fault_middle_run(void *data)
{
	struct fault *fault = data;

	sched_set_fifo_low(current);
	while (!wait_for_completion_interruptible(&fault->nudge) && READ_ONCE(fault->count))
		strike_task(fault);
	return fault_wait_for_stop();
}

static int fault_run(void *data)
{
	struct fault *fault = data;
	ktime_t next;

	if (wait_for_completion_interruptible(&go))
		return fault_wait_for_stop();
	for (next = ktime_get(); fault->struck < READ_ONCE(fault->count); fault->struck++) {
		next = ktime_add_ms(next, fault->period_ms);
		set_current_state(TASK_INTERRUPTIBLE);
		schedule_hrtimeout(&next, HRTIMER_MODE_ABS);
		if (READ_ONCE(fault->count))
			fault->style->strike(fault);
	}
	complete_all(&fault->ended);
	return fault_wait_for_stop();
}

static struct task_struct *fault_thread(struct fault *fault, int (*run)(void *), const char *suffix)
{
	struct task_struct *thread = kthread_create(run, fault, "%s%s", fault->name, suffix);

	if (IS_ERR(thread))
		return NULL;
	kthread_bind(thread, fault->cpu);
	wake_up_process(thread);
	return thread;
}

static int fault_add(const char *line)
{
	struct fault *fault = &faults[nr_faults];
	char style[24];
	unsigned int i;

	if (nr_faults == MAX_FAULTS ||
	    sscanf(line, "%23s %u %u %u %u %15s", style, &fault->length_us, &fault->period_ms,
		   &fault->count, &fault->cpu, fault->name) != 6)
		return -EINVAL;
	for (i = 0; strcmp(styles[i].name, style); i++)
		if (i + 1 == ARRAY_SIZE(styles))
			return -EINVAL;
	fault->style = &styles[i];
	init_completion(&fault->nudge);
	init_completion(&fault->done);
	init_completion(&fault->ended);
	tasklet_setup(&fault->tasklet, crypto_drain);
	timer_setup(&fault->timer, neighbour_expire, TIMER_PINNED);
	if (fault->style->handler) {
		fault->irq = radio_map_line(FIRST_SPI + nr_faults);
		if (request_irq(fault->irq, fault->style->handler, IRQF_NO_THREAD, fault->name,
				fault))
			return -EBUSY;
		irq_set_affinity_hint(fault->irq, cpumask_of(fault->cpu));
		irq_set_affinity_hint(fault->irq, NULL);
	}
	if (fault->style->middle)
		fault->middle = fault_thread(fault, fault_middle_run, "-mid");
	fault->thread = fault_thread(fault, fault_run, "");
	nr_faults++;
	return fault->thread ? 0 : -ENOMEM;
}

static int faults_wait(void)
{
	unsigned int i;

	for (i = 0; i < nr_faults; i++)
		if (wait_for_completion_interruptible(&faults[i].ended))
			return -ERESTARTSYS;
	return 0;
}

static ssize_t faults_write(struct file *file, const char __user *text, size_t size,
			    loff_t *position)
{
	char line[96] = "";

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	if (sysfs_streq(line, "wait"))
		return faults_wait() ?: size;
	if (!sysfs_streq(line, "go"))
		return fault_add(line) ?: size;
	complete_all(&go);
	return size;
}

static int faults_show(struct seq_file *file, void *unused)
{
	struct fault *fault;
	char culprit[96];

	for (fault = faults; fault < faults + nr_faults; fault++) {
		if (fault->style->culprit)
			snprintf(culprit, sizeof(culprit), "%ps", fault->style->culprit);
		else
			strscpy(culprit, fault->name, sizeof(culprit));
		culprit[strcspn(culprit, " ")] = '\0';
		seq_printf(file, "%s %s %u %llu\n", fault->style->cause, culprit, fault->struck,
			   fault->worst_ns / NSEC_PER_USEC);
	}
	return 0;
}

static int faults_open(struct inode *inode, struct file *file)
{
	return single_open(file, faults_show, NULL);
}

static const struct proc_ops faults_ops = {
	.proc_open = faults_open,
	.proc_read = seq_read,
	.proc_write = faults_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init faults_init(void)
{
	return proc_create("faults", 0600, NULL, &faults_ops) ? 0 : -ENOMEM;
}
module_init(faults_init);

static void fault_remove(struct fault *fault)
{
	if (fault->thread)
		kthread_stop(fault->thread);
	complete_all(&fault->nudge);
	if (fault->middle)
		kthread_stop(fault->middle);
	if (fault->irq) {
		free_irq(fault->irq, fault);
		irq_dispose_mapping(fault->irq);
	}
	tasklet_kill(&fault->tasklet);
	del_timer_sync(&fault->timer);
}

static void __exit faults_exit(void)
{
	unsigned int i;

	remove_proc_entry("faults", NULL);
	for (i = 0; i < nr_faults; i++)
		WRITE_ONCE(faults[i].count, 0);
	complete_all(&go);
	for (i = 0; i < nr_faults; i++)
		fault_remove(&faults[i]);
	radio_forget();
}
module_exit(faults_exit);

MODULE_DESCRIPTION("Faults that delay the fake radio");
MODULE_LICENSE("GPL");
