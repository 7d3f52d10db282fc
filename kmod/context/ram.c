// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>
#include <linux/uaccess.h>

#include "base/compat.h"
#include "context/ram.h"

#ifdef CONFIG_ARM64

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

bool apmu_user_read(void *to, unsigned long address, size_t size)
{
	return ram_holds_user(address) && !copy_from_user_nofault(to, (void __user *)address, size);
}
