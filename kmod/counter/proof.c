// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>

#include <asm/irq_regs.h>

#include "context/unmask.h"
#include "counter/pmu.h"
#include "counter/proof.h"

#define SPIN_US		100
#define DELAY_US	2000
#define SLEEP_US	2000
#define ROUNDS		4

#define OVERFLOW_CYCLES	50000
#define OVERFLOW_US	20000

#define LOOP_ROUNDS	5000
#define LOOP_LENGTH	2

#define MASKED_US	20

struct proof_timer {
	struct hrtimer timer;
	bool prompt;
};

/* Context: IRQs on. Reads the counter and the clock as one. */
static u32 proof_read(struct apmu_sampler *sampler, u64 *time_ns)
{
	u32 count;
	unsigned long flags;

	flags = apmu_irqs_save();
	count = sampler->ops->read(sampler);
	*time_ns = apmu_now();
	apmu_irqs_restore(flags);
	return count;
}

static void proof_spin(void)
{
	apmu_spin_us(SPIN_US);
}

static void proof_delay(void)
{
	udelay(DELAY_US);
}

static void proof_sleep(void)
{
	usleep_range(SLEEP_US, 2 * SLEEP_US);
}

static u32 proof_khz(struct apmu_sampler *sampler, void (*wait)(void))
{
	u64 start_ns, end_ns;
	u32 count = proof_read(sampler, &start_ns);

	wait();
	count = proof_read(sampler, &end_ns) - count;
	return div64_u64((u64)count * NSEC_PER_MSEC, end_ns - start_ns ?: 1);
}

/* Whatever else runs meanwhile can only add cycles to a wait. */
static u32 proof_least_khz(struct apmu_sampler *sampler, void (*wait)(void))
{
	u32 khz = U32_MAX;
	unsigned int round;

	for (round = 0; round < ROUNDS; round++)
		khz = min(khz, proof_khz(sampler, wait));
	return khz;
}

/* And it can only take them from a busy loop. */
static u32 proof_spin_khz(struct apmu_sampler *sampler)
{
	u32 khz = proof_khz(sampler, proof_spin);

	return max(khz, proof_khz(sampler, proof_spin));
}

/* What is counted of a loop of known length; negative if there is no counter for it. */
static s64 proof_instructions(const struct apmu_sampler_ops *ops)
{
	struct apmu_sampler sampler = { .ops = ops, .event = APMU_EVENT_INSTRUCTIONS };
	unsigned long rounds = LOOP_ROUNDS;
	struct apmu_cpu_info info;
	u32 count;
	unsigned long flags;

	apmu_pmu_identify(&info);
	if (!(info.common_events & BIT(APMU_EVENT_INSTRUCTIONS)) || ops->start(&sampler))
		return -ENOENT;
	flags = apmu_irqs_save();
	count = ops->read(&sampler);
	asm volatile("1: subs %0, %0, #1; bne 1b" : "+r" (rounds) : : "cc", "memory");
	count = ops->read(&sampler) - count;
	apmu_irqs_restore(flags);
	ops->stop(&sampler);
	return count;
}

long apmu_proof_counting(const struct apmu_sampler_ops *ops, struct apmu_proof *proof)
{
	struct apmu_sampler sampler = { .ops = ops, .event = APMU_EVENT_CYCLES };
	s64 instructions;

	if (ops->start(&sampler))
		return APMU_REASON_PERF_REFUSED;
	proof->cycles_khz = proof_spin_khz(&sampler);
	ops->stop(&sampler);
	if (!proof->cycles_khz)
		return APMU_REASON_NOT_COUNTING;
	instructions = proof_instructions(ops);
	proof->events_tried = instructions >= 0;
	proof->events_count = instructions > 0;
	return APMU_REASON_NONE;
}

long apmu_proof_interrupt(const struct apmu_sampler_ops *ops)
{
	const struct apmu_counter counter = { .event = APMU_EVENT_CYCLES, .period = OVERFLOW_CYCLES };
	struct apmu_sampler sampler = { .ops = ops };
	unsigned int us;

	apmu_sampler_init(&sampler, &counter, 0, 0);
	if (ops->start(&sampler))
		return APMU_REASON_NO_IRQ;
	for (us = 0; us < OVERFLOW_US && !READ_ONCE(sampler.fired); us += 10)
		apmu_spin_us(10);
	ops->stop(&sampler);
	return sampler.fired ? APMU_REASON_NONE : APMU_REASON_IRQ_SILENT;
}

/* Context: the timer's hard IRQ. */
static enum hrtimer_restart proof_timer_fire(struct hrtimer *timer)
{
	struct pt_regs *regs = get_irq_regs();

	container_of(timer, struct proof_timer, timer)->prompt =
		regs && !user_mode(regs) && apmu_regs_follow_unmask(regs);
	return HRTIMER_NORESTART;
}

static bool proof_unmask(void)
{
	struct proof_timer trial = {};

	hrtimer_setup_on_stack(&trial.timer, proof_timer_fire, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL_PINNED_HARD);
	local_irq_disable();
	hrtimer_start(&trial.timer, ns_to_ktime(NSEC_PER_USEC), HRTIMER_MODE_REL_PINNED_HARD);
	apmu_spin_us(MASKED_US);
	local_irq_enable();
	apmu_spin_us(MASKED_US);
	hrtimer_cancel(&trial.timer);
	destroy_hrtimer_on_stack(&trial.timer);
	return trial.prompt;
}

void apmu_proof_habits(const struct apmu_sampler_ops *ops, struct apmu_habits *habits)
{
	struct apmu_sampler sampler = { .ops = ops, .event = APMU_EVENT_CYCLES };
	s64 instructions;

	*habits = (struct apmu_habits){ .cpu = habits->cpu };
	for (; apmu_timer_is_fine() && habits->unmasks < ROUNDS; habits->unmasks++)
		habits->prompt_unmasks += proof_unmask();
	if (!ops || ops->start(&sampler))
		return;
	habits->spin_khz = proof_spin_khz(&sampler);
	habits->delay_khz = proof_least_khz(&sampler, proof_delay);
	habits->sleep_khz = proof_least_khz(&sampler, proof_sleep);
	ops->stop(&sampler);
	instructions = proof_instructions(ops);
	if (instructions < 0)
		return;
	habits->instructions = instructions;
	habits->executed = LOOP_ROUNDS * LOOP_LENGTH;
}
