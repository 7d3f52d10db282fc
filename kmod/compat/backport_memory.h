/* SPDX-License-Identifier: GPL-2.0 */
/* The part of backport.h for allocating memory, and for reaching it. */
#ifndef APMU_BACKPORT_MEMORY_H
#define APMU_BACKPORT_MEMORY_H

#ifndef APMU_HAVE_KVZALLOC
#include <linux/vmalloc.h>
#define kvzalloc(size, flags) vzalloc(size)
#endif

#ifndef APMU_HAVE_KVCALLOC
#define kvcalloc(count, size, flags) kvzalloc((count) * (size), flags)
#endif

#ifndef APMU_HAVE_MEM_AVAILABLE
static inline long si_mem_available(void)
{
	return global_page_state(NR_FREE_PAGES) +
	       (global_page_state(NR_ACTIVE_FILE) + global_page_state(NR_INACTIVE_FILE)) / 2;
}
#endif

#ifndef APMU_HAVE_MMAP_LOCK
#define mmap_read_trylock(mm)	down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_unlock(mm)	up_read(&(mm)->mmap_sem)
#endif

#ifndef APMU_HAVE_KMAP_LOCAL
#define kmap_local_page	kmap_atomic
#define kunmap_local	kunmap_atomic
#endif

#if !defined(APMU_HAVE_P4D) && !defined(p4d_offset)
#define p4d_offset(pgd, address) (pgd)
#endif

#ifndef PHYS_PFN
#define PHYS_PFN(phys) ((unsigned long)((phys) >> PAGE_SHIFT))
#endif

#ifndef APMU_HAVE_NOFAULT
#define copy_from_kernel_nofault probe_kernel_read

/* Not every kernel that has probe_user_read() exports it. */
static inline long copy_from_user_nofault(void *to, const void __user *from, size_t size)
{
	unsigned long left = size;

	pagefault_disable();
	if ((unsigned long)from < TASK_SIZE && size <= TASK_SIZE - (unsigned long)from)
		left = __copy_from_user_inatomic(to, from, size);
	pagefault_enable();
	return left ? -EFAULT : 0;
}
#endif

#ifdef CONFIG_ARM64

#ifndef VA_BITS_MIN
#define VA_BITS_MIN (VA_BITS > 48 ? 48 : VA_BITS)
#endif

#ifndef APMU_HAVE_VABITS_ACTUAL
#define vabits_actual ilog2(TASK_SIZE_64)
#endif

#ifndef ARM64_HW_PGTABLE_LEVELS
#define ARM64_HW_PGTABLE_LEVELS(bits) DIV_ROUND_UP((bits) - PAGE_SHIFT, PAGE_SHIFT - 3)
#endif

#ifndef APMU_HAVE_TTBR0_ACCESS
static inline void uaccess_ttbr0_enable(void) {}
static inline void uaccess_ttbr0_disable(void) {}
#endif

#endif

#endif
