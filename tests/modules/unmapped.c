// SPDX-License-Identifier: GPL-2.0
/* Loads a word as a stack walk does, before and after its page is unmapped. */
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "context/ram.h"

#define WORD	77
#define GONE	1

static unsigned long before, after;
module_param(before, ulong, 0444);
module_param(after, ulong, 0444);

static int __init unmapped_init(void)
{
	unsigned long *word = vmalloc(PAGE_SIZE);
	unsigned long address = (unsigned long)word;

	if (!word)
		return -ENOMEM;
	*word = WORD;
	barrier();
	before = apmu_ram_load(address, GONE);
	vfree(word);
	vm_unmap_aliases();
	after = apmu_ram_load(address, GONE);
	return 0;
}
module_init(unmapped_init);

MODULE_DESCRIPTION("Loads from a page that has gone");
MODULE_LICENSE("GPL");
