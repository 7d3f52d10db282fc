/* SPDX-License-Identifier: GPL-2.0 */
/* Registers by name, for an arm64 kernel from before kprobes. Only such a kernel gets this file. */
#ifndef APMU_BACKPORT_ARM64_H
#define APMU_BACKPORT_ARM64_H

#include <asm/ptrace.h>
#include <asm/sysreg.h>

#ifndef read_sysreg
#define read_sysreg(reg) ({							\
	u64 __value;								\
										\
	asm volatile("mrs %0, " __stringify(reg) : "=r" (__value));		\
	__value;								\
})

#define write_sysreg(value, reg) ({						\
	asm volatile("msr " __stringify(reg) ", %0" : : "r" ((u64)(value)));	\
})
#endif

static inline u64 regs_get_register(struct pt_regs *saved, unsigned int offset)
{
	return saved->regs[offset / sizeof(u64)];
}

static inline unsigned long kernel_stack_pointer(struct pt_regs *saved)
{
	return saved->sp;
}

#endif
