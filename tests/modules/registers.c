// SPDX-License-Identifier: GPL-2.0
/* /proc/registers maps a device that does not answer: any read of it is a bus error. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

/* A hole in the memory map of QEMU's virt machine. */
#define SILENT_DEVICE 0x0b000000

static bool combining;
module_param(combining, bool, 0644);
MODULE_PARM_DESC(combining, "Map it as write-combining");

static int registers_mmap(struct file *file, struct vm_area_struct *vma)
{
	pgprot_t protection = combining ? pgprot_writecombine(vma->vm_page_prot) :
					  pgprot_noncached(vma->vm_page_prot);

	return io_remap_pfn_range(vma, vma->vm_start, PHYS_PFN(SILENT_DEVICE),
				  vma->vm_end - vma->vm_start, protection);
}

static const struct proc_ops registers_ops = { .proc_mmap = registers_mmap };

static int __init registers_init(void)
{
	return proc_create("registers", 0600, NULL, &registers_ops) ? 0 : -ENOMEM;
}
module_init(registers_init);

static void __exit registers_exit(void)
{
	remove_proc_entry("registers", NULL);
}
module_exit(registers_exit);

MODULE_DESCRIPTION("A device that does not answer");
MODULE_LICENSE("GPL");
