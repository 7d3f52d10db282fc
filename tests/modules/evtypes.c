// SPDX-License-Identifier: GPL-2.0
/* /proc/evtypes: the type register of each running event counter, and whether it interrupts. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#ifdef CONFIG_ARM64
static int evtypes_show(struct seq_file *file, void *unused)
{
	unsigned long enabled;
	unsigned int counter;

	local_irq_disable();
	enabled = read_sysreg(pmcntenset_el0);
	for_each_set_bit(counter, &enabled, 31) {
		write_sysreg(counter, pmselr_el0);
		isb();
		seq_printf(file, "%08x%s\n", (u32)read_sysreg(pmxevtyper_el0),
			   read_sysreg(pmintenset_el1) & BIT(counter) ? "+irq" : "");
	}
	local_irq_enable();
	return 0;
}
#else
static int evtypes_show(struct seq_file *file, void *unused)
{
	return -ENODEV;
}
#endif

static int __init evtypes_init(void)
{
	return proc_create_single("evtypes", 0400, NULL, evtypes_show) ? 0 : -ENOMEM;
}
module_init(evtypes_init);

static void __exit evtypes_exit(void)
{
	remove_proc_entry("evtypes", NULL);
}
module_exit(evtypes_exit);

MODULE_DESCRIPTION("Reads back how the PMU's counters are programmed");
MODULE_LICENSE("GPL");
