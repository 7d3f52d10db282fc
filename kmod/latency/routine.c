// SPDX-License-Identifier: GPL-2.0
#include "context/running.h"
#include "latency/routine.h"
#include "latency/timers_due.h"

void apmu_routine_settle(struct apmu_lane *lane, u64 now_ns)
{
	if (apmu_draft_has_job(&lane->ring.draft))
		apmu_job_end(lane, now_ns);
	apmu_draft_close(&lane->ring, now_ns);
}

static void routine_flush_here(void *lane)
{
	apmu_routine_settle(lane, apmu_now());
}

void __cold apmu_routine_flush(void)
{
	unsigned int cpu;

	apmu_for_each_cpu(cpu) {
		struct apmu_lane *lane = per_cpu_ptr(&apmu_irq_lane, cpu);

		if (READ_ONCE(lane->ring.draft.stage) > APMU_DRAFT_OPEN || READ_ONCE(lane->ring.draft.summary))
			smp_call_function_single(cpu, routine_flush_here, lane, true);
	}
}

/* With tracepoints a job ends at its switch, so such a kernel is spared the copies. */
static __always_inline struct apmu_victim *routine_end_job(struct apmu_lane *lane, const struct apmu_probe *probe,
							   u64 now_ns)
{
	return IS_ENABLED(CONFIG_TRACEPOINTS) ? apmu_job_end(lane, now_ns) : apmu_job_end_inline(lane, probe, now_ns);
}

enum routine_state {
	ROUTINE_IMPOSSIBLE,
	ROUTINE_NEWS,	/* an expiry of the probe would have more to do than look */
	ROUTINE_QUIET,
};

/* A tap's counts of interrupts must agree with the kernel's. */
static noinline enum routine_state routine_find_state(struct apmu_probe *probe, u64 now_ns)
{
	const struct apmu_poll_cpu *cpu = raw_cpu_ptr(&apmu_poll_cpus);

	probe->quiet_task = NULL;
	if (!probe->running || probe->asleep || apmu_probe_is_overdue(probe, now_ns) || is_idle_task(current) ||
	    local_softirq_pending() || apmu_timers_were_pending() || cpu->handed_on || apmu_reader_pids[APMU_TAP])
		return ROUTINE_IMPOSSIBLE;
	apmu_task_poll_meet(apmu_lane_here(), current, now_ns);
	if (now_ns >= probe->weigh_ns || need_resched() || apmu_task_sample_is_due(now_ns))
		return ROUTINE_NEWS;
	probe->quiet_task = softirq_count() ? NULL : current;
	probe->quiet_switches = apmu_task_switches(current);
	probe->quiet_ns = min(probe->weigh_ns, cpu->runner.due_ns);
	return ROUTINE_QUIET;
}

static __always_inline enum routine_state routine_state(struct apmu_probe *probe, u64 now_ns)
{
	if (likely(apmu_routine_task_is_quiet(probe) && now_ns < probe->quiet_ns &&
		   !apmu_probe_is_overdue(probe, now_ns) && !apmu_reader_pids[APMU_TAP]))
		return ROUTINE_QUIET;
	return routine_find_state(probe, now_ns);
}

/*
 * All victims have been found as they were. Only an expiry ends the window for softirqs: one
 * that is too long makes a waker less sure, and no more.
 */
static __always_inline void routine_end_look(struct apmu_lane *lane, u64 now_ns, bool expires)
{
	if (expires && apmu_looks_follow())
		apmu_poll_window_flags(raw_cpu_ptr(&apmu_poll_cpus));
	apmu_running_notice_inline(lane, now_ns);
}

static __always_inline void routine_plan(struct apmu_probe *probe, u64 now_ns)
{
	u32 period_ns = probe->period_ns;

	probe->step_ns = period_ns;
	probe->due_ns = now_ns + period_ns;
	probe->ticking_ns = 0;
	if (probe->on_spare) {
		probe->ticking_ns = min(probe->quiet_ns, now_ns + probe->ticking_span_ns);
		apmu_spare_timer_arm_ticks(&probe->spare, probe->period_ticks);
	}
	probe->was_routine = true;
	probe->counted = true;
	probe->cycles = apmu_probe_cycles(probe);
}

#ifdef CONFIG_ARM64
/* The ticks will do for the time, if the kernel's clock was read as this step began. */
bool apmu_routine_expire_slowly(struct apmu_lane *lane, struct apmu_probe *probe)
{
	u64 now_ns = probe->due_ns - probe->step_ns != probe->entered_ns ? apmu_now() :
		     probe->due_ns + apmu_spare_since_ns(&probe->spare, probe->spare.due);

	if (!lane->live || !probe->on_spare || routine_state(probe, now_ns) != ROUTINE_QUIET ||
	    !(apmu_draft_has_job(&lane->ring.draft) ? !!routine_end_job(lane, probe, now_ns) :
						      apmu_task_poll_others_rest(lane, now_ns, NULL, NULL)))
		return false;
	routine_end_look(lane, now_ns, true);
	routine_plan(probe, now_ns);
	return true;
}
#endif

static __always_inline bool routine_enter_traced(struct apmu_lane *lane, struct apmu_probe *probe, unsigned int irq,
						 u64 now_ns)
{
	if (apmu_draft_has_job(&lane->ring.draft) || apmu_timers_due_ns(probe->timer.base->cpu_base) > now_ns ||
	    !apmu_task_poll_at_rest(lane, now_ns, current, NULL, NULL))
		return false;
	probe->quick = probe->quiet_task && probe->on_spare && (probe->raw_cycles || !probe->counter);
	probe->crowded = false;
	probe->unscanned = true;
	apmu_ring_draft_entry(&lane->ring, irq, now_ns);
	return true;
}

static __always_inline bool routine_enter_looking(struct apmu_lane *lane, struct apmu_probe *probe, unsigned int irq,
						  u64 now_ns, bool expires)
{
	struct apmu_victim *ended = NULL, *victim = NULL;
	struct apmu_timers_due due = {};

	if (apmu_draft_has_job(&lane->ring.draft)) {
		ended = routine_end_job(lane, probe, now_ns);
		if (!ended)
			return false;
	}
	if (!apmu_timers_find_due(&due, &probe->timer, now_ns, APMU_ROUTINE_NS) || due.nr_sleepers > 1 ||
	    (due.nr_timers ? !(apmu_config.record & APMU_RECORD_SUMMARIES) : !expires))
		return false;
	if (ended && (ended->task == due.last.task || !due.nr_sleepers))
		victim = ended;
	else if (!apmu_task_poll_at_rest(lane, now_ns, current, due.last.task, &victim))
		return false;
	if (due.nr_sleepers) {
		if (!victim || due.last.late_ns > probe->grace_ns || !apmu_job_may_begin(lane, victim))
			return false;
		victim->looked_ns = now_ns;
	}
	routine_end_look(lane, now_ns, expires);
	apmu_ring_draft_entry(&lane->ring, irq, now_ns);
	probe->crowded = due.nr_timers > due.nr_sleepers;
	if (due.nr_sleepers) {
		apmu_job_begin(&lane->ring.draft, due.last.task, now_ns - due.last.late_ns);
		probe->quiet_switches++;
	}
	return true;
}

/* A tick need not spoil a job. It is no look, so the probe stays as it is. */
static __always_inline bool routine_interrupt_job(struct apmu_draft *draft, const struct apmu_probe *probe, u64 now_ns)
{
	if (!probe->quick || apmu_probe_is_overdue(probe, now_ns))
		return false;
	draft->interrupted_ns = now_ns;
	draft->stage = APMU_DRAFT_INTERRUPTED;
	return true;
}

/*
 * Such an interrupt shows all that an expiry would, so it puts off the probe. One that
 * runs no timer may be that of a device on the same line.
 */
bool apmu_routine_irq_enter(u64 now_ns, struct apmu_lane *lane, unsigned int irq)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	enum routine_state state;
	bool expires;

	if (irq != probe->timer_irq)
		return false;
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && unlikely(lane->ring.draft.stage == APMU_DRAFT_RUNNING) &&
	    routine_interrupt_job(&lane->ring.draft, probe, now_ns))
		return true;
	if (apmu_spare_has_ticks(&probe->spare))
		probe->entered_ticks = apmu_spare_ticks();
	state = routine_state(probe, now_ns);
	expires = !probe->on_spare && probe->due_ns <= now_ns;
	if (unlikely(state != ROUTINE_QUIET) && (state == ROUTINE_IMPOSSIBLE || expires))
		return false;
	if (!(apmu_routine_is_traced() ? routine_enter_traced(lane, probe, irq, now_ns) :
					 routine_enter_looking(lane, probe, irq, now_ns, expires)))
		return false;
	probe->entered_ns = now_ns;
	probe->planned = expires;
	if (unlikely(state != ROUTINE_QUIET))
		return true;
	routine_plan(probe, now_ns);
	if (!probe->on_spare && !expires)
		hrtimer_start(&probe->timer, ns_to_ktime(probe->due_ns), HRTIMER_MODE_ABS_PINNED_HARD);
	return true;
}

/* For one that was entered by the ticks alone, and has run no timer. */
static noinline void routine_time_entry(struct apmu_draft *draft, struct apmu_probe *probe)
{
	draft->entered_ns = apmu_now() - apmu_spare_since_ns(&probe->spare, probe->entered_ticks);
	draft->stage = APMU_DRAFT_HANDLING;
	probe->due_ns = draft->entered_ns + probe->period_ns;
}

noinline bool apmu_routine_irq_leave(struct apmu_lane *lane)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	struct apmu_draft *draft = &lane->ring.draft;
	bool has_job = apmu_draft_has_job(draft);
	u64 now_ns;

	if (IS_ENABLED(CONFIG_TRACEPOINTS) && unlikely(draft->stage == APMU_DRAFT_ENTERED)) {
		routine_time_entry(draft, probe);
		return false;
	}
	now_ns = apmu_routine_now(lane);
	if (IS_ENABLED(CONFIG_TRACEPOINTS) && unlikely(draft->stage == APMU_DRAFT_INTERRUPTED)) {
		if (now_ns >= draft->interrupted_ns + APMU_ROUTINE_NS)
			return false;
		draft->stage = APMU_DRAFT_RUNNING;
		return true;
	}
	lane->irqs_taken = raw_cpu_ptr(&kstat)->irqs_sum;
	lane->seen_ns = now_ns;
	probe->planned = false;
	if (unlikely(now_ns - draft->entered_ns >= APMU_ROUTINE_NS))
		return false;
	/* A quick entry has put off the probe with no look. */
	if ((probe->crowded || probe->quick) &&
	    !apmu_task_poll_others_rest(lane, now_ns, has_job ? draft->task : NULL, NULL))
		return false;
	draft->left_ns = now_ns;
	draft->stage = has_job ? APMU_DRAFT_WAITING : APMU_DRAFT_OPEN;
	return true;
}
