/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency probe: a timer on each CPU whose due time is known. When it is
 * late, interrupts were held off. When a victim is waiting, it samples whoever
 * is in the way. Otherwise it writes nothing. It backs off on an idle CPU, which
 * must sleep as deeply as it would unwatched.
 *
 * It is an hrtimer, but on a CPU that stays busy the spare timer takes over, if there is one.
 */
#ifndef APMU_LATENCY_PROBE_H
#define APMU_LATENCY_PROBE_H

#include "base/lane.h"
#include "counter/pmu.h"
#include "counter/sampler.h"
#include "latency/spare_timer.h"

/* Shared with the files of routine work alone. */
struct apmu_probe {
	bool running;
	bool reported;		/* this expiry's lateness is in the ring */
	bool asleep;		/* it has backed off, and no interrupt has come since */
	bool has_spare, on_spare;
	u8 busy;		/* expiries in a row that have not met the idle task */
	u32 step_ns;
	u64 due_ns;
	u64 held_due_ns;	/* when it was due, if it is being held back; else 0 */

	u64 entered_ns;		/* the latest interrupt */
	u64 entered_ticks;	/* if that may be routine, and they can be read */
	unsigned int entered_irq;	/* 0 if it is routine, or one within it has ended */
	unsigned int timer_irq;	/* that of the hrtimers, once it may be routine; else UINT_MAX */
	bool quick;		/* while the draft stays open, that needs only the ticks */
	bool crowded;		/* a routine one runs timers that may wake anyone unseen */
	bool unscanned;		/* nothing has told of the timers that were due in it */
	bool planned;		/* that one has done all that the expiry in it would */
	bool counted;		/* @cycles is as of the start of this step, and newer than any record */
	u32 cycles;
	struct apmu_sampler *counter;	/* of those, or NULL */
	bool raw_cycles;	/* its @raw */

	/* While that task keeps the CPU, but for routine jobs, an interrupt need only look at the victims. */
	struct task_struct *quiet_task;
	unsigned long quiet_switches;
	u64 quiet_ns;		/* that holds until then */
	u64 ticking_ns;		/* and until then, an expiry may go by the spare timer's ticks */

	u64 sched_ns, sched_ticks;	/* the scheduler's clock, at the last expiry that was not routine */

	bool was_routine;	/* some interrupt since the last weighing */
	bool to_weigh;		/* it fired in the latest, and in the usual way */
	u8 weighed;
	u64 weigh_ns;		/* the first expiry after this is not routine */
	u32 cost_ns;		/* usually, of such an expiry; or 0 */
	u32 period_ns;
	u64 period_ticks;
	u32 grace_ns;		/* any later than this is late */
	u64 grace_ticks;
	u64 routine_ticks;	/* in APMU_ROUTINE_NS; 0 if they cannot be read */
	u64 ticking_span_ns;	/* from a reading of the clock to @ticking_ns */

	u32 sleep_ns;		/* the longest lately that a device ended; 0 if there was none */
	u8 nr_ended;		/* sleeps that the probe ended, up to a limit */
	u64 timed_ns;		/* when a timer last ended one about as long */

	struct apmu_spare_timer spare;
	struct hrtimer timer;
};

DECLARE_PER_CPU(struct apmu_probe, apmu_probes);

static __always_inline bool apmu_probe_is_overdue(const struct apmu_probe *probe, u64 now_ns)
{
	return (s64)(now_ns - probe->due_ns) > probe->grace_ns;
}

/* What a routine interrupt keeps of the cycles: the register, where that will do. */
static __always_inline u32 apmu_probe_cycles(const struct apmu_probe *probe)
{
	if (likely(probe->raw_cycles))
		return apmu_pmu_cycles();
	return probe->counter ? probe->counter->ops->read(probe->counter) : 0;
}

/* Claims the spare timer, if the session can use it. The caller releases that. */
void apmu_latency_probe_setup(void);

/* Context: a thread bound to the CPU, whose counters have started. */
void apmu_latency_probe_cpu_start(void);
void apmu_latency_probe_cpu_stop(void);

/* Context: a hard IRQ, before its entry is recorded. */
void apmu_latency_probe_irq_enter(struct apmu_lane *lane, struct pt_regs *regs, unsigned int irq,
				  u64 now_ns);

/* Context: the same, after that. */
void apmu_latency_probe_timers_due(struct apmu_lane *lane, u64 now_ns);

/* Context: a hard IRQ, as its handler ends. */
void apmu_latency_probe_irq_leave(u64 now_ns);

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
