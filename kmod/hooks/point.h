/* SPDX-License-Identifier: GPL-2.0 */
/* The session's points: tracepoints and probes that the reader names, whose hits are recorded. */
#ifndef APMU_POINT_H
#define APMU_POINT_H

#include "context/hook_lane.h"

/* Context: between set-up and start. */
int apmu_point_add(const struct apmu_point *request);

/* The caller stops, even after a failure. */
int apmu_points_start(void);
void apmu_points_stop(void);
void apmu_points_release(void);

/* Stacks are taken at @regs, or with NULL at the hook. Context: apmu_hook_enter(). */
u32 apmu_point_stacks(struct apmu_hook *hook, struct pt_regs *regs);
void apmu_point_write(struct apmu_hook *hook, unsigned int index, unsigned long caller,
		      u32 attached);

#endif
