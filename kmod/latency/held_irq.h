/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Masked time that no cycle counter shows. udelay() and spinlocks wait in WFE,
 * where cycles stop, so the next overflow is not late. But a busy CPU then makes
 * no record for much longer than a sampling period, and whichever interrupt has
 * been waiting comes as the section ends.
 */
#ifndef APMU_HELD_IRQ_H
#define APMU_HELD_IRQ_H

#include "base/lane.h"

/* Sets the lane's @quiet_ns. Context: a thread bound to the CPU. */
void apmu_held_irq_cpu_start(void);

/* Context: a hard IRQ, before its entry is recorded, after @quiet_ns with no record. */
void apmu_held_irq_check(struct apmu_lane *lane, u64 quiet_ns, u64 now_ns);

#endif
