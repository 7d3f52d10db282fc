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
		unsigned long words[2], address;
	} *last, pairs[20];	/* @last never holds */
};

/* Returns false if @task is in no call that only sleeps, or too deep in its stack. */
bool apmu_nap_learn(struct apmu_nap *nap, struct task_struct *task);

/* No frame is read unless the entry before it still holds: its page may have gone to anyone. */
static __always_inline bool apmu_nap_is_same(const struct apmu_nap *nap)
{
	const struct apmu_nap_pair *pair = nap->pairs;

	while (apmu_ram_holds(pair->address, pair->words))
		pair++;
	return pair == nap->last;
}

#endif
