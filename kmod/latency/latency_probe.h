/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency probe: a timer on each CPU whose due time is known. When it is
 * late, interrupts were held off. When a victim is waiting, it samples whoever
 * is in the way. Otherwise it writes nothing. It backs off on an idle CPU, which
 * must sleep as deeply as it would unwatched.
 *
 * An interrupt is routine if it brings the probe alone, on time, to a busy CPU whose
 * victims are all asleep as they were. It tells nothing, so it is not recorded.
 */
#ifndef APMU_LATENCY_PROBE_H
#define APMU_LATENCY_PROBE_H

#include "base/lane.h"

/* Context: a thread bound to the CPU. */
void apmu_latency_probe_cpu_start(void);
void apmu_latency_probe_cpu_stop(void);

/* Returns whether it promises to be routine. Context: a hard IRQ, before its entry is recorded. */
bool apmu_latency_probe_irq_enter(struct apmu_lane *lane, struct pt_regs *regs, unsigned int irq,
				  u64 now_ns);

/* Context: the same, after that. */
void apmu_latency_probe_timers_due(struct apmu_lane *lane, u64 now_ns);

/* Returns whether it has been routine. Context: a hard IRQ, as its handler ends. */
bool apmu_latency_probe_irq_leave(u64 now_ns);

/*
 * The end of any interrupt runs the softirqs that were left to ksoftirqd, so the probe
 * would cure their wait. It is held back until they are served, or another interrupt
 * comes. Context: IRQs off, outside a hard IRQ.
 */
void apmu_latency_probe_hold(void);
void apmu_latency_probe_resume(void);

/* Of one expiry, on the CPU where that is most; 0 until it is known. */
u32 apmu_latency_probe_cost(void);

/*
 * Polls the victims as a handler begins or ends. If one has woken unseen, the probe looks
 * again soon, then less and less often. Context: IRQs off, outside the probe.
 */
void apmu_latency_probe_poll(struct apmu_lane *lane, u64 now_ns, unsigned int how);

#endif
