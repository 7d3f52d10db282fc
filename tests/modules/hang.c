// SPDX-License-Identifier: GPL-2.0
/*
 * Hangs the writer's CPU for a while. Write "irqs MS", "preempt MS", "handler MS"
 * or "deadlock MS" to /proc/hang; the last waits as for a spinlock, in udelay()'s WFE.
 * "busy MS" is a long stay in the kernel, and no hang; nor is "crawl MS", in which
 * the counters run a quarter of the time, as if the clock had been slowed.
 *
 * It is a serial console too. Reading gives what that was sent while the last
 * hang went on, each piece after the milliseconds since the hang began.
 */
#include <linux/console.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "radio.h"

#define HANG_SPI	110

static char heard[16384];
static size_t heard_bytes;
static u64 began_ns;
static unsigned int length_ms, irq;
static DECLARE_COMPLETION(handled);

static void hang_hear(struct console *console, const char *text, unsigned int length)
{
	u64 since_ns = READ_ONCE(began_ns);

	if (since_ns)
		heard_bytes += scnprintf(heard + heard_bytes, sizeof(heard) - heard_bytes, "%llu %.*s",
					 div_u64(ktime_get_mono_fast_ns() - since_ns, NSEC_PER_MSEC),
					 length, text);
}

static struct console hang_console = {
	.name = "ttyHANG",
	.write = hang_hear,
	.flags = CON_ENABLED,
	.index = -1,
};

/* Reading the clock is slow to emulate, so it is read seldom. */
static __always_inline void spin_here(bool yielding)
{
	u64 start_ns = ktime_get_mono_fast_ns();
	unsigned int i;

	heard_bytes = 0;
	WRITE_ONCE(began_ns, start_ns);
	while (ktime_get_mono_fast_ns() - start_ns < (u64)length_ms * NSEC_PER_MSEC) {
		for (i = 0; i < 2000; i++)
			asm volatile(".rept 32; nop; .endr");
		if (yielding)
			cond_resched();
	}
	WRITE_ONCE(began_ns, 0);
}

static noinline void poll_dead_device(void)
{
	local_irq_disable();
	spin_here(false);
	local_irq_enable();
}

static noinline void wait_for_dead_lock(void)
{
	local_irq_disable();
	heard_bytes = 0;
	WRITE_ONCE(began_ns, ktime_get_mono_fast_ns());
	__delay(loops_per_jiffy * msecs_to_jiffies(length_ms));
	WRITE_ONCE(began_ns, 0);
	local_irq_enable();
}

static __always_inline void run_nops(unsigned int thousands)
{
	unsigned int i;

	for (i = 0; i < 16 * thousands; i++)
		asm volatile(".rept 60; nop; .endr");
}

static noinline void crawl(void)
{
#ifdef CONFIG_ARM64
	u64 end_ns = ktime_get_ns() + (u64)length_ms * NSEC_PER_MSEC, enabled;

	while (ktime_get_ns() < end_ns) {
		run_nops(3);
		local_irq_disable();
		enabled = read_sysreg(pmcntenset_el0);
		write_sysreg(enabled, pmcntenclr_el0);
		run_nops(9);
		write_sysreg(enabled, pmcntenset_el0);
		local_irq_enable();
	}
#endif
}

static noinline void walk_endless_list(void)
{
	preempt_disable();
	spin_here(false);
	preempt_enable();
}

static noinline void scrub_memory(void)
{
	spin_here(true);
}

static irqreturn_t drain_endless_fifo(int irq, void *unused)
{
	spin_here(false);
	complete(&handled);
	return IRQ_HANDLED;
}

static void hang_in_handler(void)
{
	irq_set_affinity_hint(irq, cpumask_of(raw_smp_processor_id()));
	irq_set_affinity_hint(irq, NULL);
	radio_raise_line(irq);
	wait_for_completion(&handled);
}

static ssize_t hang_write(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	char line[32] = "", style[16];

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%15s %u", style, &length_ms) != 2)
		return -EINVAL;
	if (!strcmp(style, "irqs"))
		poll_dead_device();
	else if (!strcmp(style, "preempt"))
		walk_endless_list();
	else if (!strcmp(style, "handler"))
		hang_in_handler();
	else if (!strcmp(style, "deadlock"))
		wait_for_dead_lock();
	else if (!strcmp(style, "crawl"))
		crawl();
	else if (!strcmp(style, "busy"))
		scrub_memory();
	else
		return -EINVAL;
	return size;
}

static int hang_show(struct seq_file *file, void *unused)
{
	seq_write(file, heard, heard_bytes);
	return 0;
}

static int hang_open(struct inode *inode, struct file *file)
{
	return single_open(file, hang_show, NULL);
}

static const struct proc_ops hang_ops = {
	.proc_open = hang_open,
	.proc_read = seq_read,
	.proc_write = hang_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init hang_init(void)
{
	int err;

	irq = radio_map_line(HANG_SPI);
	err = request_irq(irq, drain_endless_fifo, IRQF_NO_THREAD, "fifo", NULL);
	if (err)
		return err;
	register_console(&hang_console);
	proc_create("hang", 0600, NULL, &hang_ops);
	return 0;
}
module_init(hang_init);

static void __exit hang_exit(void)
{
	remove_proc_entry("hang", NULL);
	unregister_console(&hang_console);
	free_irq(irq, NULL);
	irq_dispose_mapping(irq);
}
module_exit(hang_exit);

MODULE_DESCRIPTION("Hangs a CPU, and listens to the console meanwhile");
MODULE_LICENSE("GPL");
