// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>
#include <linux/math64.h>
#include <linux/sched/task_stack.h>

#include <asm/irq_regs.h>

#include "count.h"
#include "maps.h"
#include "sample.h"
#include "session.h"
#include "source.h"
#include "stack.h"
#include "switch.h"
#include "watch.h"

/* No setting may lock a CPU: periods have a floor, and a rate has a ceiling. */
#define MIN_PERIOD_CYCLES	10000
#define MIN_PERIOD_NS		20000
#define MAX_PERIOD		S32_MAX
#define MAX_PER_WINDOW		50
#define WINDOW_NS		NSEC_PER_MSEC
#define MIN_PER_WINDOW		4	/* for a CPU's samplers together, but one each */
#define MAX_OVERRUNS		8
#define MAX_THROTTLE		30

/* The ceiling comes down until a CPU's samplers take a quarter of its time. */
#define BUDGET_NS		(WINDOW_NS / 4)
#define EXCEPTION_NS		2000	/* the least that is taken for what no hook can time */
#define UNWEIGHED_PER_WINDOW	8	/* on a CPU; more than the default rate brings */

#define FIRST_PERIOD		10000	/* of an event whose rate is not known yet */
#define LATE_LIMIT_US		50

static bool sampler_counts_time(const struct apmu_sampler *sampler)
{
	return sampler->event == APMU_EVENT_CYCLES || sampler->event == APMU_EVENT_CPU_CLOCK;
}

void apmu_sampler_init(struct apmu_sampler *sampler, const struct apmu_counter *counter,
		       u16 index, u32 cycles_khz)
{
	bool timer = sampler->ops == &apmu_timer_ops;
	u32 khz = timer ? NSEC_PER_MSEC : cycles_khz;
	u64 period = counter->period;

	sampler->event = timer ? APMU_EVENT_CPU_CLOCK : counter->event;
	sampler->flags = counter->flags;
	sampler->index = index;
	sampler->late_limit = U32_MAX;
	sampler->min_period = 1;
	sampler->allowance = MAX_PER_WINDOW;
	sampler->weigh_at = UNWEIGHED_PER_WINDOW / (apmu_config.nr_counters ?: 1);
	if (sampler_counts_time(sampler)) {
		sampler->late_limit = khz / USEC_PER_MSEC * LATE_LIMIT_US;
		sampler->min_period = timer ? MIN_PERIOD_NS : MIN_PERIOD_CYCLES;
	}
	if (counter->frequency) {
		sampler->interval_ns = max_t(u32, NSEC_PER_SEC / counter->frequency, MIN_PERIOD_NS);
		sampler->dither = 0x9e3779b9 + index;
		period = FIRST_PERIOD;
		if (sampler_counts_time(sampler))
			period = div_u64((u64)khz * sampler->interval_ns, NSEC_PER_MSEC);
	}
	if (period) {
		sampler->wanted_period = min_t(u64, period, MAX_PERIOD);
		sampler->period = max(sampler->wanted_period, sampler->min_period);
	}
}

static __always_inline bool sampler_on_pace(const struct apmu_sampler *sampler, u64 elapsed_ns)
{
	return elapsed_ns > sampler->interval_ns - sampler->interval_ns / 4;
}

/*
 * Steers toward the frequency asked for. Cycles stop in idle, which must not
 * shorten their period; it only grows, when the clock has sped up.
 */
static void sampler_adapt(struct apmu_sampler *sampler, u64 elapsed_ns, u32 weight)
{
	u32 interval_ns = sampler->interval_ns;
	u64 ideal;

	if (sampler_counts_time(sampler) && sampler_on_pace(sampler, elapsed_ns))
		return;
	ideal = div64_u64((u64)weight * interval_ns, elapsed_ns ?: 1);
	ideal = min(ideal, 8ULL * sampler->wanted_period);
	sampler->wanted_period = clamp_t(u64, (3ULL * sampler->wanted_period + ideal + 3) / 4,
					 sampler->min_period, MAX_PERIOD);
}

/* Up to a sixteenth either way, so as not to run in step with a loop. */
static __always_inline u32 sampler_dither(struct apmu_sampler *sampler, u32 period)
{
	sampler->dither = sampler->dither * 1664525 + 1013904223;
	return period - period / 16 + (((u64)sampler->dither * (period / 8)) >> 32);
}

static void sampler_throttle(struct apmu_sampler *sampler, u64 now_ns, u32 late)
{
	sampler->overruns = late >= sampler->period ? sampler->overruns + 1 : 0;
	if (now_ns - sampler->window_ns >= WINDOW_NS) {
		if (sampler->throttle && !sampler->overruns &&
		    sampler->in_window <= DIV_ROUND_UP(sampler->allowance, 4))
			sampler->throttle--;
		sampler->window_ns = now_ns;
		sampler->in_window = 0;
	}
	if (likely(++sampler->in_window <= sampler->allowance && sampler->overruns < MAX_OVERRUNS))
		return;
	sampler->throttle += sampler->throttle < MAX_THROTTLE;
	sampler->overruns = 0;
	sampler->in_window = max_t(int, sampler->allowance - 2, 0);
}

/* Lateness shows how long the way into the interrupt is, and the way out is as long. */
static u32 sampler_exception_ns(const struct apmu_sampler *sampler, u32 late)
{
	u64 scaled = (u64)min(late, sampler->late_limit) * LATE_LIMIT_US * NSEC_PER_USEC;

	return max_t(u32, 2 * div_u64(scaled, sampler->late_limit ?: 1), EXCEPTION_NS);
}

/* Goes halfway, so that one slow sample does not throttle the rest. */
static noinline void sampler_weigh(struct apmu_sampler *sampler, u64 start_ns, u32 late)
{
	u32 cost_ns = min_t(u64, apmu_now() - start_ns, WINDOW_NS) +
		      sampler_exception_ns(sampler, late);
	u32 samplers = apmu_config.nr_counters ?: 1;
	u32 fair = (u32)BUDGET_NS / samplers / cost_ns;
	u32 least = max(MIN_PER_WINDOW / samplers, 1U);

	sampler->allowance = clamp_t(u32, (sampler->allowance + fair) / 2, least, MAX_PER_WINDOW);
	sampler->weigh_at = min_t(u16, sampler->weigh_at, sampler->allowance / 2 ?: 1);
}

static void sampler_pace(struct apmu_sampler *sampler, u64 now_ns, u32 weight, u32 late)
{
	u32 period;

	if (sampler->interval_ns && sampler->last_ns && sampler->ops != &apmu_timer_ops)
		sampler_adapt(sampler, now_ns - sampler->last_ns, weight);
	sampler->last_ns = now_ns;
	sampler_throttle(sampler, now_ns, late);

	period = max(sampler->wanted_period, sampler->min_period);
	if (sampler->interval_ns)
		period = sampler_dither(sampler, period);
	sampler->period = min_t(u64, (u64)period << sampler->throttle, MAX_PERIOD);
}

/* Whether an overflow that is on time can only ever lead to one plain record. */
static bool sampler_is_steady(const struct apmu_sampler *sampler)
{
	return !sampler->flags && !sampler->throttle && !sampler->overruns &&
	       sampler->index < APMU_MAX_COUNTERS && !apmu_config.stack_copy_bytes &&
	       sampler->wanted_period >= sampler->min_period &&
	       sampler->wanted_period <= MAX_PERIOD / 2 &&
	       (!sampler->interval_ns || sampler_counts_time(sampler));
}

/* What sampler_pace() comes to for a steady sampler. If it returns false, call that. */
static __always_inline bool sampler_pace_steadily(struct apmu_sampler *sampler, u64 now_ns)
{
	if (now_ns - sampler->window_ns >= WINDOW_NS) {
		sampler->window_ns = now_ns;
		sampler->in_window = 0;
	}
	if (unlikely(sampler->in_window >= sampler->allowance))
		return false;
	if (sampler->interval_ns) {
		if (unlikely(!sampler_on_pace(sampler, now_ns - sampler->last_ns)))
			return false;
		sampler->last_ns = now_ns;
		sampler->period = sampler_dither(sampler, sampler->wanted_period);
	}
	sampler->in_window++;
	return true;
}

/* Describes the code that this interrupt landed in. */
static __always_inline u16 sample_context(struct pt_regs *regs, bool nmi)
{
	u16 flags = need_resched() ? APMU_SAMPLE_RESCHED : 0;

	if (nmi)
		flags |= APMU_SAMPLE_NMI | (interrupts_enabled(regs) ? 0 : APMU_SAMPLE_MASKED);
	if (user_mode(regs))
		return flags | APMU_SAMPLE_USER;
	/* An NMI that finds IRQs on may be counted twice, once as an IRQ. */
	if (hardirq_count() > HARDIRQ_OFFSET && !interrupts_enabled(regs))
		flags |= APMU_SAMPLE_HARDIRQ;
	if (in_serving_softirq())
		flags |= APMU_SAMPLE_SOFTIRQ;
	else if (softirq_count())
		flags |= APMU_SAMPLE_BH_OFF;
	if (!IS_ENABLED(CONFIG_PREEMPTION) || preempt_count() & PREEMPT_MASK)
		flags |= APMU_SAMPLE_NO_PREEMPT;
	return flags;
}

/* If this interrupt's entry has walked the stacks, and nothing has happened since, they stand. */
static __always_inline u32 sample_stacks(struct apmu_lane *lane, struct pt_regs *regs, u64 now_ns)
{
	if (unlikely(lane->irq_stack_bytes) && lane->irq_stack_end == lane->ring.next &&
	    !lane->ring.dropping && regs == get_irq_regs())
		return lane->irq_stack_bytes;
	return apmu_stack_capture(lane, regs, now_ns);
}

static __always_inline void sample_fill(struct apmu_rec_sample *rec, struct pt_regs *regs,
					u32 space, u32 weight, u32 late)
{
	rec->task = apmu_task_field(current);
	rec->space = space;
	rec->pc = instruction_pointer(regs);
	rec->weight = weight;
	rec->late = late;
}

static void sample_write(struct apmu_lane *lane, const struct apmu_sample *sample)
{
	struct pt_regs *regs = sample->regs;
	u16 arg = sample->arg | sample_context(regs, in_nmi());
	struct apmu_rec_sample *rec;
	u32 space = 0, attached = 0, copied = 0;

	if (lane->irq_unseen)
		arg |= APMU_SAMPLE_UNSEEN_IRQ;
	if (arg & APMU_SAMPLE_USER)
		space = apmu_maps_space(lane, regs, sample->time_ns);
	if (apmu_config.record & APMU_RECORD_SAMPLE_STACK) {
		attached = sample_stacks(lane, regs, sample->time_ns);
		copied = apmu_stack_copy_room();
	} else if (sample->explain && !(arg & APMU_SAMPLE_USER)) {
		attached = apmu_stack_capture_kernel(lane, regs);
	}

	rec = apmu_ring_begin(&lane->ring, sample->time_ns, APMU_REC_SAMPLE, arg, sizeof(*rec),
			      attached + copied, APMU_LOSS_SAMPLES);
	if (unlikely(!rec))
		return;
	sample_fill(rec, regs, space, sample->weight, sample->late);
	if (attached)
		memcpy(rec + 1, lane->scratch, attached);
	if (copied)
		copied = apmu_stack_copy((void *)(rec + 1) + attached);
	apmu_ring_commit(&lane->ring, sizeof(*rec) + attached + copied);
}

/* What sample_write() comes to for a steady sampler. */
static __always_inline void sample_write_steadily(struct apmu_lane *lane, struct pt_regs *regs,
						  u64 now_ns, u16 index, u32 weight, u32 late)
{
	struct apmu_rec_sample *rec;
	u32 space = 0, attached = 0;
	u16 arg = index | sample_context(regs, false);

	if (arg & APMU_SAMPLE_USER)
		space = apmu_maps_space(lane, regs, now_ns);
	if (apmu_config.record & APMU_RECORD_SAMPLE_STACK)
		attached = sample_stacks(lane, regs, now_ns);
	rec = apmu_ring_begin(&lane->ring, now_ns, APMU_REC_SAMPLE, arg, sizeof(*rec), attached,
			      APMU_LOSS_SAMPLES);
	if (unlikely(!rec))
		return;
	sample_fill(rec, regs, space, weight, late);
	apmu_lane_commit(lane, rec, sizeof(*rec), attached);
}

void apmu_sample_write(struct apmu_lane *lane, const struct apmu_sample *sample)
{
	apmu_task_name(lane, current, sample->time_ns);
	sample_write(lane, sample);
}

/*
 * Returns the registers to blame, or NULL if the sample is filtered out. A
 * counter's interrupt may skid into the kernel; the timer has no filter at all.
 */
static struct pt_regs *sampler_filter(const struct apmu_sampler *sampler, struct pt_regs *regs)
{
	if (user_mode(regs))
		return sampler->flags & APMU_COUNT_NO_USER ? NULL : regs;
	if (!(sampler->flags & APMU_COUNT_NO_KERNEL))
		return regs;
	return sampler->ops == &apmu_timer_ops ? NULL : apmu_stack_user_regs();
}

static __always_inline void sampler_write(struct apmu_sampler *sampler, struct apmu_lane *lane,
					  struct pt_regs *regs, struct apmu_sample *sample)
{
	sample->regs = sampler->flags ? sampler_filter(sampler, regs) : regs;
	if (!sample->regs)
		return;
	if (!(apmu_task_name(lane, current, sample->time_ns) & APMU_TASK_TARGET))
		sample->arg |= APMU_SAMPLE_BYSTANDER;
	if (!sample->explain &&
	    (sample->arg & APMU_SAMPLE_BYSTANDER || sampler->index == APMU_SAMPLE_PROBE))
		return;
	sample_write(lane, sample);
}

static __always_inline void sampler_record(struct apmu_sampler *sampler, struct apmu_lane *lane,
					   struct pt_regs *regs, struct apmu_sample *sample)
{
	if (unlikely(sampler->index == APMU_SAMPLER_PACER)) {
		apmu_count_paced();
		return;
	}
	apmu_switch_notice(lane, sample->time_ns);
	if (unlikely(sampler->index == APMU_SAMPLER_SIGHTINGS))
		return;
	sample->explain = sample->late > sampler->late_limit;
	if (unlikely(apmu_watch_any()) && !in_nmi() &&
	    apmu_watch_look(lane, sample->time_ns, APMU_LOOK_CLOSELY) & APMU_SAW_NEWS)
		sample->explain = true;
	sampler_write(sampler, lane, regs, sample);
	apmu_watch_looked(lane);
}

static noinline void sampler_overflow_slowly(struct apmu_sampler *sampler, struct pt_regs *regs,
					     u32 weight, u32 late, u64 now_ns)
{
	struct apmu_lane *lane = this_cpu_ptr(in_nmi() ? &apmu_nmi_lane : &apmu_irq_lane);
	struct apmu_sample sample = {
		.time_ns = now_ns, .weight = weight, .late = late, .arg = sampler->index,
	};

	sampler->fired = true;
	if (unlikely(sampler->throttle || sampler->wanted_period < sampler->min_period))
		sample.arg |= APMU_SAMPLE_THROTTLED;
	sampler_pace(sampler, sample.time_ns, weight, late);
	sampler->steady_late = sampler_is_steady(sampler) ?
			       min(sampler->late_limit, sampler->wanted_period / 2 + 1) : 0;
	if (lane->live && regs)
		sampler_record(sampler, lane, regs, &sample);
}

void apmu_sampler_overflow(struct apmu_sampler *sampler, struct pt_regs *regs, u32 weight,
			   u32 late)
{
	struct apmu_lane *lane = apmu_lane_here();
	u64 now_ns = apmu_now();

	if (unlikely(late >= sampler->steady_late || in_nmi() || !lane->live || !regs ||
		     apmu_watch_any() || !sampler_pace_steadily(sampler, now_ns))) {
		sampler_overflow_slowly(sampler, regs, weight, late, now_ns);
	} else {
		apmu_switch_notice(lane, now_ns);
		if (likely(apmu_task_name(lane, current, now_ns) & APMU_TASK_TARGET))
			sample_write_steadily(lane, regs, now_ns, sampler->index, weight, late);
	}
	if (unlikely(sampler->in_window == sampler->weigh_at))
		sampler_weigh(sampler, now_ns, late);
}
