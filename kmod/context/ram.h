/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether an address leads to RAM. Reading a device's register can change its
 * state or hang the bus, so whatever follows a pointer that it has only guessed
 * at asks here first. An answer holds for the whole page. Context: IRQs off.
 */
#ifndef APMU_RAM_H
#define APMU_RAM_H

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "compat/compat.h"

#ifdef CONFIG_ARM64

#define APMU_PAR_FAULT		BIT(0)
#define APMU_PAR_TYPE_SHIFT	60	/* the outer cache policy */
#define APMU_PAR_UNCACHED	4	/* and 0 is a device */

/* Asks the MMU. KVM keeps a guest's PAR_EL1 in the register, so it is put back. */
#define apmu_translate(how, address) ({				\
	u64 __saved = read_sysreg(par_el1), __result;		\
								\
	asm volatile("at " how ", %0" : : "r" (address));	\
	isb();							\
	__result = read_sysreg(par_el1);			\
	write_sysreg(__saved, par_el1);				\
	__result;						\
})

/* Drivers map registers and apertures as write-combining too, which is uncached. */
static __always_inline bool apmu_par_is_ram(u64 par)
{
	return !(par & APMU_PAR_FAULT) && par >> APMU_PAR_TYPE_SHIFT & ~APMU_PAR_UNCACHED;
}

static inline bool apmu_kernel_is_ram(unsigned long address)
{
	return address >= GENMASK_ULL(63, VA_BITS) && apmu_par_is_ram(apmu_translate("s1e1r", address));
}

/* A word that was just found to be RAM; @gone if it has been unmapped since. */
static __always_inline unsigned long apmu_ram_load(unsigned long address, unsigned long gone)
{
	unsigned long value = gone;

	/* copy_from_kernel_nofault() is most of the cost of a walk. */
	asm volatile("1:	ldr	%0, [%1]\n"
		     "2:\n"
		     APMU_EXTABLE(1b, 2b)
		     : "+r" (value) : "r" (address));
	return value;
}

/* Context: also uaccess_ttbr0_enable(). */
static __always_inline bool apmu_user_is_ram(unsigned long address)
{
	return apmu_par_is_ram(apmu_translate("s1e0r", address));
}

#else

/* No device is ever mapped in low memory or among the modules. */
static inline bool apmu_kernel_is_ram(unsigned long address)
{
	return virt_addr_valid((void *)address) ||
	       (address >= MODULES_VADDR && address < MODULES_END);
}

static inline unsigned long apmu_ram_load(unsigned long address, unsigned long gone)
{
	unsigned long value;

	return copy_from_kernel_nofault(&value, (void *)address, sizeof(value)) ? gone : value;
}

bool apmu_user_is_ram(unsigned long address);

#endif

/* A word of the kernel's; 0 if it is not RAM, or not aligned. */
unsigned long apmu_kernel_peek(unsigned long address);

/* The pointer in that member, of what may be no such structure. */
#define apmu_member_peek(object, type, member) apmu_kernel_peek((object) + offsetof(type, member))

/*
 * As copy_from_user_nofault(), within one page, but of any task, and true if it was RAM
 * and was read. On 32-bit ARM its memory must be the current task's.
 */
bool apmu_task_read(struct task_struct *task, void *to, unsigned long address, size_t size);

/*
 * Where the kernel sees @address of @mm, which may be freed at any moment; or NULL. @last is set to
 * the page table's entry that says so. Only arm64.
 */
void *apmu_mm_translate(struct mm_struct *mm, unsigned long address, const void **last);

#endif
