// SPDX-License-Identifier: GPL-2.0
/*
 * Faults that delay the radio, with their ground truth. Write to /proc/faults:
 *
 *	STYLE LENGTH_US PERIOD_MS COUNT CPU NAME	add one, done by a thread of that name
 *	go						start them all
 *	wait						return once they have all ended
 *
 * A fault knows nothing of the radio's packets: it strikes at phases drawn from the
 * parameter 'seed'. Reading gives, for each: its cause, its culprit, how often it has
 * struck, the worst response to a packet that it met, by the radio's clock, and its
 * own longest strike, both in us.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqchip/chained_irq.h>
#include <linux/irqdomain.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "radio.h"

#define MAX_FAULTS	4
#define FIRST_SPI	101

/* A strike comes up to this share of its period late. */
#define JITTER_SHARE	32

/* Past this, a strike waits in WFI, which costs the emulator nothing. */
#define DOZE_US		50000

static unsigned int seed = 1;
module_param(seed, uint, 0444);
MODULE_PARM_DESC(seed, "For the phases");

struct fault;

struct style {
	const char *name;
	const char *cause;
	void (*strike)(struct fault *fault);
	void *culprit;		/* a function; NULL for the fault's name */
	irq_handler_t handler;	/* of an IRQ of its own */
	bool middle;		/* with a second thread, NAME-mid */
	bool chained;		/* the culprit is the flow handler of an IRQ of its own */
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
	struct rnd_state phases;
	u64 began_ns, ended_ns;		/* of the latest strike */
	u64 worst_ns, longest_ns;
};

static struct fault faults[MAX_FAULTS];
static unsigned int nr_faults;
static DECLARE_COMPLETION(go);
static DEFINE_SPINLOCK(table_lock);

/* With IRQs off a due timer would end each WFI at once, so it is put off meanwhile. */
static __always_inline void doze_until(u64 end_ns)
{
#ifdef CONFIG_ARM64
	u64 left_us = (end_ns - ktime_get_ns()) / NSEC_PER_USEC;

	if (irqs_disabled())
		write_sysreg(left_us * read_sysreg(cntfrq_el0) / USEC_PER_SEC, cntv_tval_el0);
#endif
	while (ktime_get_ns() < end_ns)
		wfi();
}

static __always_inline void fault_begin(struct fault *fault)
{
	WRITE_ONCE(fault->ended_ns, U64_MAX);
	WRITE_ONCE(fault->began_ns, ktime_get_ns());
	if (fault->length_us > DOZE_US)
		doze_until(fault->began_ns + (u64)fault->length_us * NSEC_PER_USEC);
}

static __always_inline void fault_end(struct fault *fault)
{
	WRITE_ONCE(fault->ended_ns, ktime_get_ns());
	fault->longest_ns = max(fault->longest_ns, fault->ended_ns - fault->began_ns);
}

static void faults_hear(u64 arrived_ns, u64 done_ns)
{
	struct fault *fault;

	for (fault = faults; fault < faults + nr_faults; fault++)
		if (READ_ONCE(fault->began_ns) && arrived_ns < READ_ONCE(fault->ended_ns))
			fault->worst_ns = max(fault->worst_ns, done_ns - arrived_ns);
}

static __always_inline void spin_here(struct fault *fault)
{
	fault_begin(fault);
	while (ktime_get_ns() < fault->began_ns + (u64)fault->length_us * NSEC_PER_USEC)
		cpu_relax();
	fault_end(fault);
}

/* A helper that many callers share, so the blame belongs further up. */
static noinline void burn_time(struct fault *fault)
{
	spin_here(fault);
}

static __always_inline void delay_here(struct fault *fault)
{
	unsigned int us = fault->length_us > DOZE_US ? 0 : fault->length_us;

	fault_begin(fault);
	for (; us >= 1000; us -= 1000)
		udelay(1000);
	udelay(us);
	fault_end(fault);
}

static noinline void flash_erase_block(struct fault *fault)
{
	local_irq_disable();
	spin_here(fault);
	local_irq_enable();
}

static noinline void table_rehash(struct fault *fault)
{
	unsigned long flags;

	spin_lock_irqsave(&table_lock, flags);
	burn_time(fault);
	spin_unlock_irqrestore(&table_lock, flags);
}

static noinline void bitbang_transfer(struct fault *fault)
{
	preempt_disable();
	delay_here(fault);
	preempt_enable();
}

static noinline void route_flush(struct fault *fault)
{
	local_bh_disable();
	delay_here(fault);
	local_bh_enable();
}

static noinline void table_scan(struct fault *fault)
{
	spin_lock(&table_lock);
	burn_time(fault);
	spin_unlock(&table_lock);
}

static irqreturn_t slow_handler(int irq, void *data)
{
	struct fault *fault = data;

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
	struct fault *fault = container_of(tasklet, struct fault, tasklet);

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
	struct fault *fault = container_of(timer, struct fault, timer);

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

/* Where nothing is preempted, a holder keeps another waiting only by sleeping. */
static noinline void config_flush(struct fault *fault)
{
	mutex_lock(&radio_lock);
	fault_begin(fault);
	usleep_range(fault->length_us, fault->length_us + 1);
	fault_end(fault);
	mutex_unlock(&radio_lock);
}

static noinline void phy_reset(struct fault *fault)
{
	local_irq_disable();
	delay_here(fault);
	local_irq_enable();
}

/* A demultiplexer that is slow by itself. */
static void slow_demux(struct irq_desc *desc)
{
	struct fault *fault = irq_desc_get_handler_data(desc);

	chained_irq_enter(irq_desc_get_chip(desc), desc);
	delay_here(fault);
	chained_irq_exit(irq_desc_get_chip(desc), desc);
	complete(&fault->done);
}

/* No fault at all, for tests that count the radio's interrupts. */
static void send_packet(struct fault *fault)
{
	radio_receive();
}

static const struct style styles[] = {
	{ "irqs", "irqs-off", flash_erase_block, flash_erase_block },
	{ "irqsave", "irqs-off", table_rehash, table_rehash },
	{ "preempt", "preempt-off", bitbang_transfer, bitbang_transfer },
	{ "bh", "preempt-off", route_flush, route_flush },
	{ "spinlock", "preempt-off", table_scan, table_scan },
	{ "handler", "hardirq", strike_hardirq, NULL, slow_handler },
	{ "tasklet", "softirq", strike_hardirq, crypto_drain, tasklet_handler },
	{ "timer", "softirq", strike_timer, neighbour_expire },
	{ "task", "higher-priority-task", strike_task },
	{ "preempted-holder", "priority-inversion", config_write, .middle = true },
	{ "slow-holder", "priority-inversion", config_write },
	{ "sleeping-holder", "priority-inversion", config_flush },
	{ "udelay", "irqs-off", phy_reset, phy_reset },
	{ "chained", "hardirq", strike_hardirq, slow_demux, .chained = true },
	{ "packet", "none", send_packet },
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
	u32 jitter_ns = fault->period_ms * (NSEC_PER_MSEC / JITTER_SHARE);
	ktime_t next, due;

	if (wait_for_completion_interruptible(&go))
		return fault_wait_for_stop();
	next = ktime_sub_ns(ktime_get(), prandom_u32_state(&fault->phases) % NSEC_PER_MSEC);
	for (; fault->struck < READ_ONCE(fault->count); fault->struck++) {
		next = ktime_add_ms(next, fault->period_ms);
		due = ktime_add_ns(next, prandom_u32_state(&fault->phases) % jitter_ns);
		set_current_state(TASK_INTERRUPTIBLE);
		schedule_hrtimeout(&due, HRTIMER_MODE_ABS);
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
		   &fault->count, &fault->cpu, fault->name) != 6 || !fault->period_ms)
		return -EINVAL;
	for (i = 0; strcmp(styles[i].name, style); i++)
		if (i + 1 == ARRAY_SIZE(styles))
			return -EINVAL;
	fault->style = &styles[i];
	prandom_seed_state(&fault->phases, seed * MAX_FAULTS + nr_faults);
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
	if (fault->style->chained) {
		fault->irq = radio_map_line(FIRST_SPI + nr_faults);
		irq_set_chained_handler_and_data(fault->irq, fault->style->culprit, fault);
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
		seq_printf(file, "%s %s %u %llu %llu\n", fault->style->cause, culprit, fault->struck,
			   div_u64(fault->worst_ns, NSEC_PER_USEC),
			   div_u64(fault->longest_ns, NSEC_PER_USEC));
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
	if (!proc_create("faults", 0600, NULL, &faults_ops))
		return -ENOMEM;
	radio_listen(faults_hear);
	return 0;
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
		if (fault->style->chained)
			irq_set_chained_handler_and_data(fault->irq, NULL, NULL);
		else
			free_irq(fault->irq, fault);
		irq_dispose_mapping(fault->irq);
	}
	tasklet_kill(&fault->tasklet);
	timer_delete_sync(&fault->timer);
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
	radio_listen(NULL);
}
module_exit(faults_exit);

MODULE_DESCRIPTION("Faults that delay the fake radio");
MODULE_LICENSE("GPL");
