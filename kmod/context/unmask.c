// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>

#include "context/unmask.h"

/* A core may finish a few more instructions before it takes the interrupt. */
#define SKID_BYTES 24

#if defined(CONFIG_ARM64)

#define STEP_BYTES 4

static bool is_unmask(const __le16 *at)
{
	u32 insn = le16_to_cpu(at[0]) | (u32)le16_to_cpu(at[1]) << 16;

	return (insn & 0xfffff2ff) == 0xd50342ff ||	/* msr daifclr, with I */
	       (insn & 0xffffffe0) == 0xd51b4220 ||	/* msr daif */
	       (insn & 0xffffffe0) == 0xd5184600;	/* msr icc_pmr_el1 */
}

#elif defined(CONFIG_THUMB2_KERNEL)

#define STEP_BYTES 2

static bool is_unmask(const __le16 *at)
{
	u16 first = le16_to_cpu(at[0]), second = le16_to_cpu(at[1]);

	return (first & 0xfffa) == 0xb662 ||				/* cpsie, with I */
	       ((first & 0xfff0) == 0xf380 && (second & 0xf1ff) == 0x8100);	/* msr cpsr_c */
}

#else

#define STEP_BYTES 4

static bool is_unmask(const __le16 *at)
{
	u32 insn = le16_to_cpu(at[0]) | (u32)le16_to_cpu(at[1]) << 16;

	return (insn & 0xfffffebf) == 0xf1080080 ||	/* cpsie, with I */
	       (insn & 0x0ff1fff0) == 0x0121f000;	/* msr cpsr_c */
}

#endif

bool apmu_regs_follow_unmask(struct pt_regs *regs)
{
	__le16 code[SKID_BYTES / 2 + 1] = {};
	unsigned int at;

	/* Only the first page of a module has nothing before it, and then there is no telling. */
	if (copy_from_kernel_nofault(code, (void *)instruction_pointer(regs) - SKID_BYTES,
				     SKID_BYTES))
		return true;
	for (at = 0; at < SKID_BYTES; at += STEP_BYTES)
		if (is_unmask(&code[at / 2]))
			return true;
	return false;
}
