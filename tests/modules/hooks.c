// SPDX-License-Identifier: GPL-2.0
/* /proc/hooks: the handlers of every requested IRQ, and whether the PMU is counting. */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

static void hooks_read_pmu(void *counters)
{
	*(u64 *)counters = read_sysreg(pmcntenset_el0) | read_sysreg(pmintenset_el1) << 32;
}

static int hooks_show(struct seq_file *file, void *unused)
{
	unsigned int irq, cpu;
	u64 counters;

	for (irq = 0; irq < nr_irqs; irq++) {
		struct irq_data *data = irq_get_irq_data(irq);
		struct irq_desc *desc = data ? irq_data_to_desc(data) : NULL;

		if (desc && desc->action)
			seq_printf(file, "%u %ps %ps %ps\n", irq, desc->handle_irq,
				   desc->action->handler, desc->action->thread_fn);
	}
	for_each_online_cpu(cpu) {
		smp_call_function_single(cpu, hooks_read_pmu, &counters, true);
		seq_printf(file, "cpu%u counters %llx\n", cpu, counters);
	}
	return 0;
}

static int __init hooks_init(void)
{
	return proc_create_single("hooks", 0400, NULL, hooks_show) ? 0 : -ENOMEM;
}
module_init(hooks_init);

static void __exit hooks_exit(void)
{
	remove_proc_entry("hooks", NULL);
}
module_exit(hooks_exit);

MODULE_DESCRIPTION("Lists what could be left hooked");
MODULE_LICENSE("GPL");
