// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>

#include "context/ram.h"

unsigned long apmu_kernel_peek(unsigned long address)
{
	if (!IS_ALIGNED(address, sizeof(long)) || !apmu_kernel_is_ram(address))
		return 0;
	return apmu_ram_load(address, 0);
}

#ifdef CONFIG_ARM64

/* The MMU knows only the current task's tables, so this walks them, and trusts no step. */
void *apmu_mm_translate(struct mm_struct *mm, unsigned long address, const void **last)
{
	unsigned long table = apmu_kernel_peek((unsigned long)&mm->pgd), entry;
	unsigned int level = 4 - ARM64_HW_PGTABLE_LEVELS(vabits_actual);
	phys_addr_t phys;

	if (address >= TASK_SIZE_64)
		return NULL;
	for (;; level++) {
		unsigned int shift = ARM64_HW_PGTABLE_LEVEL_SHIFT((int)level);

		*last = (unsigned long *)table + (address >> shift);
		entry = apmu_kernel_peek((unsigned long)*last);
		address &= BIT(shift) - 1;
		phys = PFN_PHYS(pte_pfn(__pte(entry)));
		if (!(entry & PTE_VALID) || !pfn_valid(PHYS_PFN(phys)))
			return NULL;
		table = (unsigned long)phys_to_virt(phys);
		if (level == 3 || (entry & PMD_TYPE_MASK) != PMD_TYPE_TABLE)
			return apmu_kernel_is_ram(table + address) ? (void *)table + address : NULL;
	}
}

static bool ram_holds_user(unsigned long address)
{
	bool ram;

	uaccess_ttbr0_enable();
	ram = apmu_user_is_ram(address);
	uaccess_ttbr0_disable();
	return ram;
}

#else

/* A page table is RAM even if another CPU has just freed it, so it is safe to read. */
static pte_t ram_read_pte(pmd_t pmd, unsigned long address)
{
	pte_t *table, pte;

	if (!IS_ENABLED(CONFIG_HIGHPTE))
		return READ_ONCE(*pte_offset_kernel(&pmd, address));
	table = kmap_local_page(pmd_page(pmd));
	pte = READ_ONCE(table[pte_index(address)]);
	kunmap_local(table);
	return pte;
}

/* Not every ARMv6 core can translate an address for us, so this walks the tables. */
bool apmu_user_is_ram(unsigned long address)
{
	pud_t *pud;
	pmd_t pmd;
	pte_t pte;

	if (address >= TASK_SIZE || !current->mm)
		return false;
	pud = pud_offset(p4d_offset(pgd_offset(current->mm, address), address), address);
	if (pud_none(READ_ONCE(*pud)))
		return false;
	pmd = READ_ONCE(*pmd_offset(pud, address));
	if (pmd_none(pmd))
		return false;
	if (pmd_bad(pmd))
		return pmd_trans_huge(pmd);
	pte = ram_read_pte(pmd, address);
	return pte_present(pte) && pfn_valid(pte_pfn(pte));
}

#define ram_holds_user apmu_user_is_ram

#endif

bool apmu_task_read(struct task_struct *task, void *to, unsigned long address, size_t size)
{
	struct mm_struct *mm = READ_ONCE(task->mm);
	const void *from, *entry;

	if (mm == current->mm)
		return ram_holds_user(address) && !copy_from_user_nofault(to, (void __user *)address, size);
	from = IS_ENABLED(CONFIG_ARM64) && mm ? apmu_mm_translate(mm, address, &entry) : NULL;
	return from && !copy_from_kernel_nofault(to, from, size);
}
