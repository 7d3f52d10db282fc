// SPDX-License-Identifier: GPL-2.0
#include "context/nap.h"
#include "context/task.h"

#define ARM64_NR_NANOSLEEP		101
#define ARM64_NR_CLOCK_NANOSLEEP	115
#define ARM32_NR_NANOSLEEP		162
#define ARM32_NR_CLOCK_NANOSLEEP	265
#define ARM32_NR_CLOCK_NANOSLEEP_TIME64	407

/* The registers that have the call's number, and those before the link. */
#define ARM64_NUMBER	8
#define ARM32_NUMBER	7
#define ARM64_FP	29
#define ARM32_SP	13

/* Any other call may sleep in several places of the kernel's, which would take its stack to tell. */
static bool nap_call_only_sleeps(unsigned long number, bool compat)
{
	if (!compat)
		return number == ARM64_NR_NANOSLEEP || number == ARM64_NR_CLOCK_NANOSLEEP;
	return number == ARM32_NR_NANOSLEEP || number == ARM32_NR_CLOCK_NANOSLEEP ||
	       number == ARM32_NR_CLOCK_NANOSLEEP_TIME64;
}

/* Returns the first of the two words. */
static noinline unsigned long nap_add(struct apmu_nap *nap, const void *at)
{
	unsigned long address = (unsigned long)at;
	struct apmu_nap_pair *pair = nap->last++;

	*pair = (struct apmu_nap_pair){ address, { apmu_ram_load(address, 0), apmu_ram_load(address + 8, 0) } };
	return pair->words[0];
}

static bool nap_add_all(struct apmu_nap *nap, struct task_struct *task)
{
	struct mm_struct *mm = apmu_task_user_mm(task);
	const struct pt_regs *regs = task_pt_regs(task);
	bool compat = apmu_task_is_compat(task);
	const u64 *number = &regs->regs[compat ? ARM32_NUMBER : ARM64_NUMBER];
	unsigned long fp, floor = 1, page = 1;
	const void *view = NULL, *entry;

	if (!mm || !nap_call_only_sleeps(apmu_kernel_peek((unsigned long)number), compat))
		return false;
	nap_add(nap, &regs->sp);	/* and the PC */
	fp = nap_add(nap, &regs->regs[compat ? ARM32_SP : ARM64_FP]);
	while (!compat && fp >= floor && IS_ALIGNED(fp, 16)) {
		if (nap->last + 2 >= nap->pairs + ARRAY_SIZE(nap->pairs))
			return false;
		if (page != (fp & PAGE_MASK)) {
			page = fp & PAGE_MASK;
			view = apmu_mm_translate(mm, page, &entry);
			if (!view)
				break;
			nap_add(nap, (void *)round_down((unsigned long)entry, 16));
		}
		floor = fp + 16;
		fp = nap_add(nap, view + offset_in_page(fp));
	}
	return true;
}

bool apmu_nap_learn(struct apmu_nap *nap, struct task_struct *task)
{
	bool whole;

	nap->last = nap->pairs;
	whole = nap_add_all(nap, task);
	*nap->last = (struct apmu_nap_pair){ .address = (unsigned long)&nap->last };
	return whole;
}
