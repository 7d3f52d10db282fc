/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a task sleeps by the clock, as the few words that say so: its registers, its frames,
 * and the page tables' entries that lead to those. Reading them again costs a fifth of a
 * walk. Only arm64. Context: IRQs off, with the task asleep or leaving this CPU.
 */
#ifndef APMU_NAP_H
#define APMU_NAP_H

#include "context/ram.h"

struct apmu_nap {
	struct apmu_nap_pair {
		unsigned long address, words[2];
	} *last, pairs[20];	/* @last never holds */
};

/* Returns false if @task is in no call that only sleeps, or too deep in its stack. */
bool apmu_nap_learn(struct apmu_nap *nap, struct task_struct *task);

/*
 * No frame is read unless the entry before it still holds: its page may have gone to anyone.
 * One that has been unmapped ends the loop, as one that differs does.
 */
static __always_inline bool apmu_nap_is_same(const struct apmu_nap *nap)
{
	const struct apmu_nap_pair *next = nap->pairs;
#ifdef CONFIG_ARM64
	unsigned long is[2], was[2];

	asm volatile("1:	ldr	%1, [%0], #24\n"
		     "2:	ldp	%1, %2, [%1]\n"
		     "	ldp	%3, %4, [%0, #-16]\n"
		     "	cmp	%1, %3\n"
		     "	ccmp	%2, %4, #0, eq\n"
		     "	b.eq	1b\n"
		     "3:\n"
		     APMU_EXTABLE(2b, 3b)
		     : "+r" (next), "=&r" (is[0]), "=&r" (is[1]), "=&r" (was[0]), "=&r" (was[1])
		     : "m" (*nap) : "cc");
#endif
	return next == nap->last + 1;
}

#endif
