// SPDX-License-Identifier: GPL-2.0
#include "context/nap.h"
#include "context/task.h"

#define ARM64_NR_NANOSLEEP		101
#define ARM64_NR_CLOCK_NANOSLEEP	115
#define ARM32_NR_NANOSLEEP		162
#define ARM32_NR_CLOCK_NANOSLEEP	265
#define ARM32_NR_CLOCK_NANOSLEEP_TIME64	407

/* The registers that have the call's number, and the link in 32-bit code. */
#define ARM64_NUMBER	8
#define ARM32_NUMBER	7
#define ARM32_LINK	14

/* Any other call may sleep in several places of the kernel's, which would take its stack to tell. */
static bool nap_call_only_sleeps(unsigned long number, bool compat)
{
	if (!compat)
		return number == ARM64_NR_NANOSLEEP || number == ARM64_NR_CLOCK_NANOSLEEP;
	return number == ARM32_NR_NANOSLEEP || number == ARM32_NR_CLOCK_NANOSLEEP ||
	       number == ARM32_NR_CLOCK_NANOSLEEP_TIME64;
}

/* Returns the word. */
static noinline unsigned long nap_add(struct apmu_nap *nap, const void *at)
{
	unsigned long address = (unsigned long)at, value = apmu_ram_load(address, 0);

	nap->words[nap->count++] = (struct apmu_nap_word){ address, value };
	return value;
}

bool apmu_nap_learn(struct apmu_nap *nap, struct task_struct *task)
{
	struct mm_struct *mm = apmu_task_user_mm(task);
	const struct pt_regs *regs = task_pt_regs(task);
	bool compat = apmu_task_is_compat(task);
	const u64 *number = &regs->regs[compat ? ARM32_NUMBER : ARM64_NUMBER];
	unsigned long fp, floor = 1, page = 1;
	const void *view = NULL, *entry;

	nap->count = 0;
	if (!mm || !nap_call_only_sleeps(apmu_kernel_peek((unsigned long)number), compat))
		return false;
	nap_add(nap, &regs->pc);
	nap_add(nap, &regs->regs[compat ? ARM32_LINK : 30]);
	for (fp = compat ? 0 : nap_add(nap, &regs->regs[29]); fp >= floor && IS_ALIGNED(fp, 16);) {
		if (nap->count + 3 > ARRAY_SIZE(nap->words))
			return false;
		if (page != (fp & PAGE_MASK)) {
			page = fp & PAGE_MASK;
			view = apmu_mm_translate(mm, page, &entry);
			if (!view)
				break;
			nap_add(nap, entry);
		}
		floor = fp + 16;
		nap_add(nap, view + offset_in_page(fp) + 8);
		fp = nap_add(nap, view + offset_in_page(fp));
	}
	if (nap->count % 2)
		nap_add(nap, &regs->pc);
	return true;
}
