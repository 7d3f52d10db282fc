/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out by trial what a CPU's counters do. Context: a worker on that CPU. */
#ifndef APMU_PROOF_H
#define APMU_PROOF_H

#include "counter/sampler.h"

struct apmu_proof {
	u32 cycles_khz;
	bool events_tried, events_count;
};

/* Both return an enum apmu_reason. */
long apmu_proof_counting(const struct apmu_sampler_ops *ops, struct apmu_proof *proof);
long apmu_proof_interrupt(const struct apmu_sampler_ops *ops);

/* @ops may be NULL. */
void apmu_proof_habits(const struct apmu_sampler_ops *ops, struct apmu_habits *habits);

#endif
