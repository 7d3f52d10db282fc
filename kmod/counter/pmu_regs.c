// SPDX-License-Identifier: GPL-2.0
/* The PMU's registers. Both architectures have the same ones, and reach them in their own way. */
#include <asm/barrier.h>

#include "counter/sampler.h"

#ifdef CONFIG_ARM64
#include "counter/pmu_v8.h"
#else
#include "counter/pmu_v7.h"
#endif

#include "counter/pmu_arm11.h"

#define PMCR_ENABLE		BIT(0)
#define PMCR_DP			BIT(5)
#define PMCR_COUNTERS		GENMASK(15, 11)

#define FILTER_NO_KERNEL	BIT(31)
#define FILTER_NO_USER		BIT(30)

static u32 pmcr_extra;

/* One kernel may serve ARMv6 and ARMv7. */
static __always_inline bool pmu_is_arm11(void)
{
	return (IS_ENABLED(CONFIG_CPU_V6) || IS_ENABLED(CONFIG_CPU_V6K)) &&
	       arm11_is_core(read_cpuid_id());
}

bool apmu_pmu_can_filter(void)
{
	return !pmu_is_arm11();
}

void apmu_pmu_pause_in_firmware(bool pause)
{
	pmcr_extra = pause ? PMCR_DP : 0;
}

void __cold apmu_pmu_identify(void *data)
{
	struct apmu_cpu_info *info = data;

	info->midr = read_cpuid_id();
	if (pmu_is_arm11()) {
		info->pmu_version = APMU_PMU_ARM11;
		info->nr_counters = ARM11_NR_COUNTERS;
		/* The kernel's own driver does not know the architecture's numbers. */
		info->common_events = IS_ENABLED(CONFIG_HW_PERF_EVENTS) ? BIT(APMU_EVENT_CYCLES) :
									  arm11_common_events();
		return;
	}
	info->pmu_version = pmu_version(info->midr);
	info->nr_counters = 0;
	info->common_events = 0;
	if (!info->pmu_version)
		return;
	info->nr_counters = FIELD_GET(PMCR_COUNTERS, pmu_get(PMCR));
	info->common_events = pmu_common_events(info->pmu_version);
}

void __cold apmu_pmu_reset(bool enable)
{
	if (pmu_is_arm11()) {
		arm11_reset(enable);
		return;
	}
	pmu_set(PMCNTENCLR, U32_MAX);
	pmu_set(PMINTENCLR, U32_MAX);
	isb();
	pmu_set(PMOVSR, U32_MAX);
	pmu_set(PMCR, enable ? PMCR_ENABLE | PMCR_MODE | pmcr_extra : 0);
	isb();
}

static void pmu_select(unsigned int counter)
{
	pmu_set(PMSELR, counter);
	isb();
}

void __cold apmu_pmu_program(unsigned int counter, u32 event, u32 flags)
{
	u32 filter = (flags & APMU_COUNT_NO_USER ? FILTER_NO_USER : 0) |
		     (flags & APMU_COUNT_NO_KERNEL ? FILTER_NO_KERNEL : FILTER_KERNEL);

	if (pmu_is_arm11()) {
		arm11_program(counter, event);
	} else if (counter == APMU_CYCLE_COUNTER) {
		pmu_filter_cycles(filter);
	} else {
		pmu_select(counter);
		pmu_set(PMXEVTYPER, filter | event);
	}
}

void apmu_pmu_enable(unsigned int counter, bool interrupt)
{
	if (pmu_is_arm11()) {
		arm11_enable(counter, interrupt);
		return;
	}
	if (interrupt)
		pmu_set(PMINTENSET, BIT(counter));
	isb();
	pmu_set(PMCNTENSET, BIT(counter));
	isb();
}

void apmu_pmu_disable(unsigned int counter)
{
	if (pmu_is_arm11()) {
		arm11_disable(counter);
		return;
	}
	pmu_set(PMCNTENCLR, BIT(counter));
	pmu_set(PMINTENCLR, BIT(counter));
	isb();
	pmu_set(PMOVSR, BIT(counter));
	isb();
}

u32 apmu_pmu_read(unsigned int counter)
{
	if (pmu_is_arm11())
		return arm11_read(counter);
	if (counter == APMU_CYCLE_COUNTER)
		return pmu_get(PMCCNTR);
	pmu_select(counter);
	return pmu_get(PMXEVCNTR);
}

void apmu_pmu_write(unsigned int counter, u32 value)
{
	if (pmu_is_arm11()) {
		arm11_write(counter, value);
	} else if (counter == APMU_CYCLE_COUNTER) {
		pmu_set(PMCCNTR, CYCLES_HIGH | value);
	} else {
		pmu_select(counter);
		pmu_set(PMXEVCNTR, value);
	}
}

u32 apmu_pmu_take_overflows(void)
{
	u32 flags;

	if (pmu_is_arm11())
		return arm11_take_overflows();
	flags = pmu_get(PMOVSR);
	pmu_set(PMOVSR, flags);
	/* The line must have dropped before the interrupt is ended. */
	isb();
	return flags;
}

s64 apmu_pmu_take_cycles(u32 period, u32 *armed)
{
	u32 before;

	if (unlikely(!(apmu_pmu_take_overflows() & BIT(APMU_CYCLE_COUNTER))))
		return -1;
	before = apmu_pmu_read(APMU_CYCLE_COUNTER);
	*armed = apmu_period_left(period, before);
	apmu_pmu_write(APMU_CYCLE_COUNTER, -*armed);
	return before;
}
