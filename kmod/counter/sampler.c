// SPDX-License-Identifier: GPL-2.0
#include <linux/hardirq.h>
#include <linux/math64.h>

#include "base/config.h"
#include "context/running.h"
#include "context/sample.h"
#include "context/stack.h"
#include "counter/sampler.h"
#include "counter/source.h"
#include "victims/task_poll.h"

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

void __cold apmu_sampler_init(struct apmu_sampler *sampler, const struct apmu_counter *counter,
		       u16 index, u32 cycles_khz)
{
	bool timer = sampler->ops == &apmu_timer_ops;
	u32 khz = timer ? NSEC_PER_MSEC : cycles_khz;
	u64 period = counter->period;

	sampler->event = timer ? APMU_EVENT_CPU_CLOCK : counter->event;
	sampler->flags = counter->flags;
	sampler->index = index;
	sampler->late_limit = U32_MAX;
	sampler->weighed_late = U32_MAX;
	sampler->min_period = 1;
	sampler->allowance = MAX_PER_WINDOW;
	sampler->weigh_at = UNWEIGHED_PER_WINDOW / (sampler->nr_counters ?: 1);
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

/* Within three eighths of the interval, either way, which leaves room for the dither. */
static __always_inline bool sampler_on_pace(const struct apmu_sampler *sampler, u64 elapsed_ns)
{
	u32 interval_ns = sampler->interval_ns;

	return elapsed_ns - (interval_ns / 2 + interval_ns / 8) < interval_ns - interval_ns / 4;
}

/* Whether one task has had the CPU ever since the overflow before, which was off the pace too. */
static bool sampler_was_busy(struct apmu_sampler *sampler, u64 now_ns)
{
	u64 stay = apmu_task_key(current) + apmu_task_switches(current);
	bool busy = sampler->stay == stay && sampler->stay_ns == sampler->last_ns;

	sampler->stay = stay;
	sampler->stay_ns = now_ns;
	return busy && !is_idle_task(current);
}

/*
 * Steers toward the frequency asked for. Cycles stop in idle, which must not shorten
 * their period: that takes a CPU that was busy, and so has a slower clock than before.
 */
static void sampler_adapt(struct apmu_sampler *sampler, u64 now_ns, u32 weight)
{
	u64 elapsed_ns = now_ns - sampler->last_ns, ideal;
	u32 interval_ns = sampler->interval_ns;

	if (sampler_counts_time(sampler) &&
	    (sampler_on_pace(sampler, elapsed_ns) ||
	     (elapsed_ns > interval_ns && (sampler->flags || !sampler_was_busy(sampler, now_ns)))))
		return;
	ideal = div64_u64((u64)weight * interval_ns, elapsed_ns ?: 1);
	ideal = min(ideal, 8ULL * sampler->wanted_period);
	sampler->wanted_period = clamp_t(u64, (3ULL * sampler->wanted_period + ideal + 3) / 4,
					 sampler->min_period, MAX_PERIOD);
}

/*
 * Up to a quarter either way, so as not to run in step with a loop: in one of up to
 * half a period, a sample's place says next to nothing of the next one's.
 */
static __always_inline u32 sampler_dither(struct apmu_sampler *sampler, u32 period)
{
	sampler->dither = sampler->dither * 1664525 + 1013904223;
	return period + (((s64)(s32)sampler->dither * (s32)period) >> 33);
}

/* A pacer's period is far longer than its handler, so its being late is no reason to slow it. */
static void sampler_throttle(struct apmu_sampler *sampler, u64 now_ns, u32 late)
{
	sampler->overruns = late >= sampler->period && !sampler->pace ? sampler->overruns + 1 : 0;
	if (now_ns >= sampler->window_end_ns) {
		/* As soon as twice the rate would fit. */
		if (sampler->throttle && !sampler->overruns &&
		    sampler->in_window <= max((sampler->allowance - 1) / 2, 1))
			sampler->throttle--;
		sampler->window_end_ns = now_ns + WINDOW_NS;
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

/* Goes halfway, so that one slow sample does not throttle the rest; nor does one that came late. */
static noinline void sampler_weigh(struct apmu_sampler *sampler, s64 took_ns, u32 late)
{
	u32 cost_ns = clamp_t(s64, took_ns, 0, WINDOW_NS) +
		      sampler_exception_ns(sampler, min(late, sampler->weighed_late));
	u32 samplers = sampler->nr_counters ?: 1;
	u32 fair = (u32)BUDGET_NS / samplers / cost_ns;
	u32 least = max(MIN_PER_WINDOW / samplers, 1U);

	sampler->weighed_late = late;
	sampler->allowance = clamp_t(u32, (sampler->allowance + fair) / 2, least, MAX_PER_WINDOW);
	sampler->weigh_at = min_t(u16, sampler->weigh_at, sampler->allowance / 2 ?: 1);
}

static void sampler_pace(struct apmu_sampler *sampler, u64 now_ns, u32 weight, u32 late)
{
	u32 period;

	if (sampler->interval_ns && sampler->last_ns && sampler->ops != &apmu_timer_ops)
		sampler_adapt(sampler, now_ns, weight);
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
	return !sampler->flags && !sampler->throttle && !sampler->overruns && !sampler->of_tap &&
	       sampler->index < APMU_MAX_COUNTERS && !apmu_config.stack_copy_bytes &&
	       sampler->wanted_period >= sampler->min_period &&
	       sampler->wanted_period <= MAX_PERIOD / 2 &&
	       (!sampler->interval_ns || sampler_counts_time(sampler));
}

/* What sampler_pace() comes to for a steady sampler. If it returns false, call that. */
static __always_inline bool sampler_pace_steadily(struct apmu_sampler *sampler, u64 now_ns)
{
	if (now_ns >= sampler->window_end_ns) {
		sampler->window_end_ns = now_ns + WINDOW_NS;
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
	apmu_sample_write(lane, sample);
}

static noinline void sampler_look(const struct apmu_sampler *sampler, struct apmu_lane *lane, struct apmu_sample *sample)
{
	bool probes = sampler->index == APMU_SAMPLE_PROBE;

	if (apmu_task_poll(lane, sample->time_ns, APMU_LOOK_CLOSELY) & APMU_SAW_NEWS ||
	    (probes && apmu_task_runs_long(sample->time_ns)))
		sample->explain = true;
	if (probes && sample->explain)
		apmu_runner_note_level(sample->time_ns);
}

static __always_inline void sampler_record(struct apmu_sampler *sampler, struct apmu_lane *lane,
					   struct pt_regs *regs, struct apmu_sample *sample)
{
	if (unlikely(sampler->index == APMU_SAMPLER_PACER)) {
		sampler->pace();
		return;
	}
	apmu_running_notice(lane, sample->time_ns);
	if (unlikely(sampler->index == APMU_SAMPLER_SIGHTINGS))
		return;
	sample->explain = sample->late > sampler->late_limit;
	if (unlikely(apmu_task_poll_any()) && !in_nmi() && !sampler->of_tap)
		sampler_look(sampler, lane, sample);
	sampler_write(sampler, lane, regs, sample);
	apmu_task_poll_end(lane);
}

/* The overflow has been paced. */
static noinline void sampler_take(struct apmu_sampler *sampler, struct pt_regs *regs, u32 weight,
				  u32 late, u64 now_ns, u16 flags)
{
	struct apmu_lane *lane = this_cpu_ptr(sampler->of_tap ? &apmu_tap_lane :
					      in_nmi() ? &apmu_nmi_lane : &apmu_irq_lane);
	struct apmu_sample sample = {
		.time_ns = now_ns, .weight = weight, .late = late, .arg = sampler->index | flags,
	};

	if (lane->live && regs)
		sampler_record(sampler, lane, regs, &sample);
}

static noinline void sampler_overflow_slowly(struct apmu_sampler *sampler, struct pt_regs *regs,
					     u32 weight, u32 late)
{
	bool throttled = sampler->throttle || sampler->wanted_period < sampler->min_period;
	u64 now_ns = apmu_now();

	sampler->fired = true;
	sampler_pace(sampler, now_ns, weight, late);
	sampler->steady_late = sampler_is_steady(sampler) ?
			       min(sampler->late_limit, sampler->wanted_period / 2 + 1) : 0;
	sampler_take(sampler, regs, weight, late, now_ns, throttled ? APMU_SAMPLE_THROTTLED : 0);
	if (unlikely(sampler->in_window == sampler->weigh_at))
		sampler_weigh(sampler, apmu_now() - now_ns, late);
}

/* Most samples are of a task that the lane knows. If it returns false, call sampler_take(). */
static __always_inline bool sampler_take_steadily(struct apmu_sampler *sampler,
						  struct apmu_lane *lane, struct pt_regs *regs,
						  u32 weight, u32 late, u64 now_ns)
{
	struct task_struct *task = current;
	const struct apmu_task_entry *entry = apmu_task_entry(lane, task);

	if (lane->guessing) {
		if (unlikely(apmu_running_is_news(lane)))
			return false;
		lane->seen_ns = now_ns;
	}
	if (unlikely(!apmu_task_is_named(entry, task)))
		return false;
	return !(entry->flags & APMU_TASK_TARGET) ||
	       apmu_sample_write_steadily(lane, task, regs, now_ns, sampler->index, weight, late);
}

void apmu_sampler_overflow(struct apmu_sampler *sampler, struct pt_regs *regs, u32 weight,
			   u32 late)
{
	struct apmu_lane *lane = apmu_lane_here();
	u64 now_ns;

	if (unlikely(late >= sampler->steady_late || !regs || in_nmi() || !lane->live ||
		     apmu_task_poll_any()))
		goto slowly;
	now_ns = apmu_clock_now_inline(&lane->clock);
	if (unlikely(!sampler_pace_steadily(sampler, now_ns)))
		goto slowly;
	if (unlikely(!sampler_take_steadily(sampler, lane, regs, weight, late, now_ns)))
		sampler_take(sampler, regs, weight, late, now_ns, 0);
	if (unlikely(sampler->in_window == sampler->weigh_at))
		sampler_weigh(sampler, apmu_clock_now(&lane->clock) - now_ns, late);
	return;

slowly:
	sampler_overflow_slowly(sampler, regs, weight, late);
}
