// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu_pm.h>

#include <asm/irq_regs.h>

#include "base/config.h"
#include "counter/pmu.h"
#include "counter/source.h"

/*
 * A line is stuck once its interrupts with no overflow behind them outnumber the
 * others by this many. The counters go on overflowing in the midst of the storm.
 */
#define MAX_SPURIOUS 1000

struct pmu_cpu {
	unsigned long used;	/* counters */
	unsigned long sampling;	/* those that interrupt */
	unsigned int spurious;
	struct apmu_sampler *samplers[APMU_CYCLE_COUNTER + 1];
};

static DEFINE_PER_CPU(struct pmu_cpu, pmu_cpus);
static enum apmu_reason irq_problem;
static bool claimed;
static atomic_t nr_stuck;

/* A counter runs on after it overflows, so its value, @late, is how long the interrupt waited. */
static __always_inline void pmu_overflowed(struct apmu_sampler *sampler, u32 period, u32 late)
{
	apmu_sampler_overflow(sampler, get_irq_regs(), min_t(u64, (u64)period + late, U32_MAX), late);
}

/* Context: hard IRQ. */
static noinline irqreturn_t pmu_interrupt_slowly(int irq, void *data)
{
	struct pmu_cpu *pmu = this_cpu_ptr(&pmu_cpus);
	unsigned long overflows;

	if (unlikely(!pmu->sampling))
		goto spurious;
	overflows = apmu_pmu_take_overflows() & pmu->sampling;
	if (unlikely(!overflows))
		goto spurious;
	if (unlikely(pmu->spurious))
		pmu->spurious--;
	do {
		unsigned int counter = __ffs(overflows);
		struct apmu_sampler *sampler = pmu->samplers[counter];
		u32 late = apmu_pmu_read(counter), period = sampler->pmu.armed;

		sampler->pmu.armed = apmu_period_left(sampler->period, late);
		apmu_pmu_write(counter, -sampler->pmu.armed);
		pmu_overflowed(sampler, period, late);
		overflows &= overflows - 1;
	} while (overflows);
	return IRQ_HANDLED;

spurious:
	if (++pmu->spurious == MAX_SPURIOUS) {
		apmu_pmu_irq_quench(irq, data);
		atomic_inc(&nr_stuck);
	}
	return IRQ_NONE;
}

/* Context: hard IRQ. */
static irqreturn_t pmu_interrupt(int irq, void *data)
{
	struct pmu_cpu *pmu = this_cpu_ptr(&pmu_cpus);
	struct apmu_sampler *sampler = pmu->samplers[APMU_CYCLE_COUNTER];

	if (likely(pmu->sampling == BIT(APMU_CYCLE_COUNTER) && !pmu->spurious)) {
		u32 period = sampler->pmu.armed;
		s64 late = apmu_pmu_take_cycles(sampler->period, &sampler->pmu.armed);

		if (likely(late >= 0)) {
			pmu_overflowed(sampler, period, late);
			return IRQ_HANDLED;
		}
	}
	return pmu_interrupt_slowly(irq, data);
}

/* Context: IRQs off. */
static void __cold pmu_load(const struct apmu_sampler *sampler, u32 value)
{
	apmu_pmu_program(sampler->pmu.counter, sampler->event, sampler->flags);
	apmu_pmu_write(sampler->pmu.counter, value);
	apmu_pmu_enable(sampler->pmu.counter, sampler->period);
}

static int pmu_free_counter(const struct pmu_cpu *pmu, u32 event)
{
	struct apmu_cpu_info info;
	unsigned int counter = ffz(pmu->used);

	if (event == APMU_EVENT_CYCLES && !(pmu->used & BIT(APMU_CYCLE_COUNTER)))
		return APMU_CYCLE_COUNTER;
	apmu_pmu_identify(&info);
	return counter < info.nr_counters ? counter : -ENOSPC;
}

static int __cold pmu_start(struct apmu_sampler *sampler)
{
	struct pmu_cpu *pmu = this_cpu_ptr(&pmu_cpus);
	int counter = pmu_free_counter(pmu, sampler->event);
	int err;
	unsigned long flags;

	if (counter < 0)
		return counter;
	sampler->pmu.counter = counter;
	sampler->raw = IS_ENABLED(CONFIG_ARM64) && counter == APMU_CYCLE_COUNTER && !sampler->period;
	sampler->pmu.armed = sampler->period;
	if (!pmu->used) {
		flags = apmu_irqs_save();
		apmu_pmu_reset(false);
		apmu_irqs_restore(flags);
	}
	if (sampler->period && !pmu->sampling) {
		pmu->spurious = 0;
		err = apmu_pmu_irq_enable();
		if (err)
			return err;
	}

	flags = apmu_irqs_save();
	if (!pmu->used)
		apmu_pmu_reset(true);
	pmu->samplers[counter] = sampler;
	pmu->used |= BIT(counter);
	if (sampler->period)
		pmu->sampling |= BIT(counter);
	pmu_load(sampler, -sampler->period);
	apmu_irqs_restore(flags);
	return 0;
}

static void __cold pmu_stop(struct apmu_sampler *sampler)
{
	struct pmu_cpu *pmu = this_cpu_ptr(&pmu_cpus);
	unsigned long flags;

	flags = apmu_irqs_save();
	apmu_pmu_disable(sampler->pmu.counter);
	pmu->used &= ~BIT(sampler->pmu.counter);
	pmu->sampling &= ~BIT(sampler->pmu.counter);
	if (!pmu->used)
		apmu_pmu_reset(false);
	apmu_irqs_restore(flags);
	if (sampler->period && !pmu->sampling)
		apmu_pmu_irq_disable();
}

static u32 pmu_read(struct apmu_sampler *sampler)
{
	return apmu_pmu_read(sampler->pmu.counter);
}

const struct apmu_sampler_ops apmu_pmu_ops = {
	.start = pmu_start,
	.stop = pmu_stop,
	.read = pmu_read,
};

static void pmu_save(struct pmu_cpu *pmu)
{
	unsigned int counter;

	for_each_set_bit(counter, &pmu->used, APMU_CYCLE_COUNTER + 1) {
		struct apmu_sampler *sampler = pmu->samplers[counter];

		sampler->pmu.saved = apmu_pmu_read(counter);
		/* An overflow not yet taken would be lost with its flag: have it again. */
		if (sampler->period && (s32)sampler->pmu.saved >= 0)
			sampler->pmu.saved = -1;
	}
	apmu_pmu_reset(false);
}

static void pmu_restore(struct pmu_cpu *pmu)
{
	unsigned int counter;

	apmu_pmu_reset(true);
	for_each_set_bit(counter, &pmu->used, APMU_CYCLE_COUNTER + 1)
		pmu_load(pmu->samplers[counter], pmu->samplers[counter]->pmu.saved);
}

/* A core that powers down in idle loses its PMU. Context: that core, IRQs off. */
static int __cold pmu_power_changed(struct notifier_block *block, unsigned long action, void *unused)
{
	struct pmu_cpu *pmu = this_cpu_ptr(&pmu_cpus);

	if (!pmu->used)
		return NOTIFY_DONE;
	if (action == CPU_PM_ENTER)
		pmu_save(pmu);
	else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		pmu_restore(pmu);
	return NOTIFY_OK;
}

static struct notifier_block pmu_power_notifier = {
	.notifier_call = pmu_power_changed,
};

enum apmu_reason __cold apmu_pmu_claim(void)
{
	struct apmu_cpu_info info;

	apmu_for_each_cpu(info.cpu)
		if (apmu_source_cpu_info(&info) || !info.pmu_version)
			return APMU_REASON_NO_PMU;
	irq_problem = apmu_pmu_irq_request(pmu_interrupt);
	if (irq_problem == APMU_REASON_KERNEL_DRIVER)
		return irq_problem;
	cpu_pm_register_notifier(&pmu_power_notifier);
	claimed = true;
	return APMU_REASON_NONE;
}

enum apmu_reason apmu_pmu_irq_problem(void)
{
	return irq_problem;
}

u32 apmu_pmu_stuck_lines(void)
{
	return atomic_read(&nr_stuck);
}

void __cold apmu_pmu_release(void)
{
	if (!claimed)
		return;
	cpu_pm_unregister_notifier(&pmu_power_notifier);
	apmu_pmu_irq_free();
	atomic_set(&nr_stuck, 0);
	claimed = false;
}
