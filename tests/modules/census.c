// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/census: the counts behind /proc/interrupts, at one exact time. Lines are
 * "TIME_NS IRQ COUNT". All CPUs are stopped meanwhile, so no interrupt is half
 * counted.
 */
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/stop_machine.h>

static int census_take(void *file)
{
	u64 now_ns = ktime_get_ns();
	unsigned int irq, cpu;

	for (irq = 0; irq < nr_irqs; irq++) {
		struct irq_data *data = irq_get_irq_data(irq);
		unsigned int count = 0;

		if (!data)
			continue;
		/* The count is first in each CPU's entry, whatever the entry's type. */
		for_each_possible_cpu(cpu)
			count += *(unsigned int *)per_cpu_ptr(irq_data_to_desc(data)->kstat_irqs,
							      cpu);
		if (count)
			seq_printf(file, "%llu %u %u\n", now_ns, irq, count);
	}
	return 0;
}

static int census_show(struct seq_file *file, void *unused)
{
	return stop_machine(census_take, file, NULL);
}

static int __init census_init(void)
{
	return proc_create_single("census", 0400, NULL, census_show) ? 0 : -ENOMEM;
}
module_init(census_init);

static void __exit census_exit(void)
{
	remove_proc_entry("census", NULL);
}
module_exit(census_exit);

MODULE_DESCRIPTION("Interrupt counts at an exact time");
MODULE_LICENSE("GPL");
