// SPDX-License-Identifier: GPL-2.0
#include "context/running.h"
#include "counter/sampler.h"
#include "latency/latency_probe.h"
#include "latency/routine.h"
#include "latency/spare_timer.h"
#include "latency/timers_due.h"
#include "victims/task_poll.h"

/*
 * While a job is taken for routine, the probe does not follow it closely. So after this many
 * that were none, a task is left out for ever more of its jobs.
 */
#define FREE_MISSES	2
#define MAX_MISSES	10

/* A job that has more of the CPU than this share ends its summary, which then says when it ran. */
#define LIGHT_SHARE	16

/* So many more expiries go by the spare timer's ticks. At NTP's limit they stray by about half a period. */
#define QUIET_PERIODS	4

/* To a draft that is whole, in a ring that is ready. */
static __always_inline void *draft_add(struct apmu_lane *lane, u64 now_ns, u8 type, u32 size, u16 arg)
{
	void *rec = apmu_ring_next(&lane->ring, now_ns, apmu_rec_tag(type, size, arg));

	lane->ring.next = rec + size;
	lane->draft.end = rec + size;
	return rec;
}

static __always_inline bool draft_is_whole(const struct apmu_lane *lane)
{
	return lane->draft.end == lane->ring.next && !lane->ring.dropping;
}

static __always_inline void draft_withdraw(struct apmu_lane *lane)
{
	lane->ring.next = lane->draft.start;
	lane->ring.time_ns = lane->draft.before_ns;
	lane->draft.end = lane->draft.follows ? lane->draft.start : NULL;
}

void apmu_routine_publish(struct apmu_lane *lane)
{
	if (lane->draft.end)
		apmu_ring_publish(&lane->ring, lane->ring.next);
	lane->draft.end = NULL;
	lane->draft.task = NULL;
	lane->draft.in_handler = false;
}

/* Jobs */

static __always_inline bool victim_was_left_napping(const struct apmu_victim *victim)
{
	return victim->role == APMU_VICTIM_LISTED && victim->state == APMU_STATE_SLEEPING;
}

static noinline bool job_try(struct apmu_victim *victim)
{
	struct apmu_routine_trials *trials = &victim->trials;

	if (!IS_ENABLED(CONFIG_ARM64) || !victim_was_left_napping(victim) || !apmu_victim_is_at_rest(victim) ||
	    (s32)(victim->sleeps - trials->next) < 0)
		return false;
	trials->misses += trials->misses < MAX_MISSES;
	trials->next = victim->sleeps + (trials->misses > FREE_MISSES ? BIT(trials->misses) : 0);
	return apmu_nap_learn(victim->nap, victim->task);
}

/* One that has not slept since its last routine job is known to be at its nap. */
static __always_inline bool job_may_begin(struct apmu_lane *lane, struct apmu_victim *victim)
{
	struct task_struct *task = victim->task;

	return IS_ENABLED(CONFIG_ARM64) && apmu_task_is_named(apmu_task_entry(lane, task), task) &&
	       (likely(victim->trials.learnt == (u32)task->nvcsw && !apmu_task_queued(task)) || job_try(victim));
}

/* Whether it has had this CPU once since the last look, and is now asleep as it was then. */
static __always_inline bool job_naps_again(const struct apmu_victim *victim)
{
	struct task_struct *task = victim->task;

	return victim_was_left_napping(victim) && !apmu_task_queued(task) &&
	       apmu_task_raw_state(task) & TASK_INTERRUPTIBLE &&
	       (u32)task->nvcsw == victim->sleeps + 1 &&
	       (u32)apmu_task_switches(task) == victim->switches + 1 && apmu_nap_is_same(victim->nap);
}

/* A tracepoint would have told. Looks can only guess, from who is known to have run. */
static __always_inline bool job_may_have_woken(u64 since_ns)
{
	return apmu_looks_follow() && apmu_config.cpus & (apmu_config.cpus - 1) &&
	       apmu_task_poll_rose_elsewhere(since_ns);
}

/* It takes the place of the job's own records, so there is room, and the time between them fits. */
static __always_inline void job_sum_up(struct apmu_lane *lane, struct apmu_job job, u32 left_ns, u64 now_ns)
{
	struct apmu_draft *draft = &lane->draft;
	const struct apmu_rec_timer_due *due = draft->start + sizeof(struct apmu_rec);
	struct apmu_rec_jobs *rec = draft->summary;
	u64 since_ns = now_ns - draft->before_ns;
	struct apmu_job *next = draft->start;
	u32 task = due->task;

	if (likely(rec && rec->task == task && rec->head.words < U8_MAX && !((rec->head.delta_ns + since_ns) >> 32))) {
		rec->head.delta_ns += since_ns;
	} else {
		rec = draft->start;
		apmu_rec_set(rec, APMU_REC_JOBS, sizeof(*rec), 0, since_ns);
		rec->task = task;
		next = (void *)(rec + 1);
	}
	rec->head.words++;
	rec->left_ns = left_ns;
	*next++ = job;
	lane->ring.time_ns = now_ns;
	lane->ring.next = next;
	draft->end = next;
	draft->summary = job.ran_ns < since_ns / LIGHT_SHARE ? rec : NULL;
	draft->task = NULL;
}

/* NTP leaves that clock alone, so the ticks keep step with it from one weighing to the next. */
static __always_inline u64 routine_sched_clock(const struct apmu_probe *probe, u64 now_ns)
{
	if (unlikely(!apmu_spare_has_ticks(&probe->spare) || now_ns >= probe->weigh_ns))
		return local_clock();
	return probe->sched_ns + apmu_spare_since_ns(&probe->spare, probe->sched_ticks);
}

/*
 * Returns the job's victim if it was routine. Then all on this CPU have been found at rest.
 *
 * That it was on time rests on the clock alone. Without a hook on switches, the scheduler's account
 * says when it ran. That clock may leave out interrupts, and so fall behind for good: the task is
 * then taken to have run at once.
 */
static __always_inline struct apmu_victim *job_end(struct apmu_lane *lane, const struct apmu_probe *probe,
						   u64 now_ns)
{
	const struct apmu_draft *draft = &lane->draft;
	u64 ago_ns = now_ns - draft->due_ns, ran_ns = now_ns - draft->ran_ns, left_ns = 0;
	struct task_struct *task = draft->task;
	struct apmu_victim *victim = NULL;

	if (unlikely(!IS_ENABLED(CONFIG_ARM64) || !draft_is_whole(lane) || draft->in_handler ||
		     ago_ns >= apmu_config.long_wait_ns || (ago_ns | (now_ns - draft->before_ns)) >> 32 ||
		     apmu_reader_pids[APMU_TAP] || !apmu_routine_at_rest(lane, now_ns, task, &victim) || !victim ||
		     !job_naps_again(victim) || job_may_have_woken(draft->due_ns))) {
		apmu_routine_publish(lane);
		return NULL;
	}
	if (!draft->ran_ns) {
		u64 window_ns = now_ns - victim->looked_ns;

		ran_ns = min(task->se.sum_exec_runtime - victim->runtime_ns, window_ns);
		left_ns = min(routine_sched_clock(probe, now_ns) - task->se.exec_start, window_ns - ran_ns);
		/* The summary tells that the running task has made way. */
		lane->seen_switches += lane->seen_switches + 1 == apmu_task_switches(current);
	}
	job_sum_up(lane, (struct apmu_job){ ago_ns - left_ns, ran_ns }, left_ns, now_ns);
	victim->switches++;
	victim->sleeps++;
	victim->runtime_ns = task->se.sum_exec_runtime;
	victim->looked_ns = now_ns;
	victim->trials = (struct apmu_routine_trials){ victim->sleeps, victim->sleeps };
	return victim;
}

bool apmu_routine_end_job(struct apmu_lane *lane, u64 now_ns)
{
	return job_end(lane, raw_cpu_ptr(&apmu_probes), now_ns);
}

#ifdef CONFIG_TRACEPOINTS
bool apmu_routine_switch(struct apmu_lane *lane, u16 arg, struct task_struct *prev)
{
	u64 now_ns = apmu_routine_now();
	struct apmu_rec_switch *rec;

	if (!apmu_task_is_named(apmu_task_entry(lane, prev), prev) || !apmu_ring_ready(&lane->ring, now_ns, sizeof(*rec)))
		return false;
	rec = draft_add(lane, now_ns, APMU_REC_SWITCH, sizeof(*rec), arg);
	rec->prev = apmu_task_field(prev);
	rec->next = apmu_task_field(lane->draft.task);
	lane->draft.ran_ns = now_ns;
	lane->draft.under = prev;
	return true;
}
#endif

void apmu_routine_settle(struct apmu_lane *lane, u64 now_ns)
{
	if (lane->draft.task)
		apmu_routine_end_job(lane, now_ns);
	apmu_routine_publish(lane);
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

		if (READ_ONCE(lane->draft.end))
			smp_call_function_single(cpu, routine_flush_here, lane, true);
	}
}

/* Interrupts */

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
	    local_softirq_pending() || cpu->handed_on || apmu_reader_pids[APMU_TAP])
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
		probe->ticking_ns = min(probe->quiet_ns, now_ns + (u64)QUIET_PERIODS * period_ns + probe->grace_ns);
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
	    !(lane->draft.task ? !!job_end(lane, probe, now_ns) : apmu_routine_at_rest(lane, now_ns, NULL, NULL)))
		return false;
	routine_end_look(lane, now_ns, true);
	routine_plan(probe, now_ns);
	return true;
}
#endif

static __always_inline void routine_draft_entry(struct apmu_lane *lane, unsigned int irq, u64 now_ns,
						const struct apmu_timers_due *due)
{
	struct apmu_draft *draft = &lane->draft;
	struct apmu_ring *ring = &lane->ring;
	struct apmu_rec_timer_due *rec;

	draft->follows = draft->end == ring->next;
	if (!draft->follows)
		draft->summary = NULL;
	draft->start = ring->next;
	draft->before_ns = ring->time_ns;
	draft->in_handler = true;
	draft->crowded = due->nr_timers > due->nr_sleepers;
	rec = apmu_ring_next(ring, now_ns, apmu_rec_tag(APMU_REC_IRQ_ENTRY, sizeof(rec->head), irq)) +
	      sizeof(rec->head);
	if (due->nr_sleepers) {
		draft->task = due->last.task;
		draft->due_ns = now_ns - due->last.late_ns;
		draft->ran_ns = 0;
		draft->under = NULL;
		apmu_rec_set(rec, APMU_REC_TIMER_DUE, sizeof(*rec), 0, 0);
		rec->task = apmu_task_field(due->last.task);
		rec->late_ns = due->last.late_ns;
		rec++;
	}
	ring->next = rec;
	draft->end = rec;
}

/*
 * Such an interrupt shows all that an expiry would, so it puts off the probe. One that
 * runs no timer may be that of a device on the same line.
 */
bool apmu_routine_irq_enter(u64 now_ns, struct apmu_lane *lane, unsigned int irq)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	struct apmu_victim *ended = NULL, *victim = NULL;
	struct apmu_timers_due due = {};
	enum routine_state state;
	bool expires;

	if (irq != probe->timer_irq)
		return false;
	if (apmu_spare_has_ticks(&probe->spare))
		probe->entered_ticks = apmu_spare_ticks();
	state = routine_state(probe, now_ns);
	expires = !probe->on_spare && probe->due_ns <= now_ns;
	if (unlikely(state != ROUTINE_QUIET) && (state == ROUTINE_IMPOSSIBLE || expires))
		return false;
	if (lane->draft.task) {
		ended = job_end(lane, probe, now_ns);
		if (!ended)
			return false;
	}
	if (!apmu_timers_find_due(&due, &probe->timer, now_ns, APMU_ROUTINE_NS) || due.nr_sleepers > 1 ||
	    (due.nr_timers ? !(apmu_config.record & APMU_RECORD_SUMMARIES) : !expires))
		return false;
	if (ended && (ended->task == due.last.task || !due.nr_sleepers))
		victim = ended;
	else if (!apmu_routine_at_rest(lane, now_ns, due.last.task, &victim))
		return false;
	if (due.nr_sleepers) {
		if (!victim || due.last.late_ns > probe->grace_ns || !job_may_begin(lane, victim))
			return false;
		victim->looked_ns = now_ns;
	}
	routine_end_look(lane, now_ns, expires);
	if (!apmu_ring_ready(&lane->ring, now_ns, 2 * sizeof(struct apmu_rec) + sizeof(struct apmu_rec_timer_due)))
		return false;
	routine_draft_entry(lane, irq, now_ns, &due);
	probe->entered_ns = now_ns;
	probe->planned = expires;
	if (unlikely(state != ROUTINE_QUIET))
		return true;
	probe->quiet_switches += due.nr_sleepers;
	routine_plan(probe, now_ns);
	if (!probe->on_spare && !expires)
		hrtimer_start(&probe->timer, ns_to_ktime(probe->due_ns), HRTIMER_MODE_ABS_PINNED_HARD);
	return true;
}

/* The entry has left room for the exit. */
bool apmu_routine_irq_leave(struct apmu_lane *lane, unsigned int irq)
{
	struct apmu_probe *probe = raw_cpu_ptr(&apmu_probes);
	struct apmu_draft *draft = &lane->draft;
	u64 took_ns = apmu_routine_since_entry(probe), now_ns = probe->entered_ns + took_ns;
	struct apmu_victim *victim;

	lane->irqs_taken = raw_cpu_ptr(&kstat)->irqs_sum;
	lane->seen_ns = now_ns;
	probe->planned = false;
	draft->in_handler = false;
	if (unlikely(took_ns >= APMU_ROUTINE_NS || !draft_is_whole(lane) ||
		     (draft->crowded && !apmu_routine_at_rest(lane, now_ns, draft->task, &victim)))) {
		apmu_routine_publish(lane);
		return false;
	}
	if (draft->task)
		draft_add(lane, now_ns, APMU_REC_IRQ_EXIT, sizeof(struct apmu_rec), irq);
	else
		draft_withdraw(lane);
	return true;
}
