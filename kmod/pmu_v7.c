// SPDX-License-Identifier: GPL-2.0
/* The ARMv7 PMU, and PMUv3 in AArch32, through CP15. */
#include <linux/bitfield.h>

#include <asm/barrier.h>
#include <asm/cputype.h>

#include "pmu.h"
#include "sample.h"

#define PMCR		"c12, 0"
#define PMCNTENSET	"c12, 1"
#define PMCNTENCLR	"c12, 2"
#define PMOVSR		"c12, 3"
#define PMSELR		"c12, 5"
#define PMCEID0		"c12, 6"
#define PMCEID1		"c12, 7"
#define PMCCNTR		"c13, 0"
#define PMXEVTYPER	"c13, 1"
#define PMXEVCNTR	"c13, 2"
#define PMINTENSET	"c14, 1"
#define PMINTENCLR	"c14, 2"

#define pmu_get(reg) ({							\
	u32 __value;							\
									\
	asm volatile("mrc p15, 0, %0, c9, " reg : "=r" (__value));	\
	__value;							\
})

#define pmu_set(reg, value) ({						\
	asm volatile("mcr p15, 0, %0, c9, " reg : : "r" ((u32)(value)));	\
})

#define MIDR_ARCHITECTURE	GENMASK(19, 16)	/* all ones: there are ID registers */
#define DFR0_PMU_VERSION	GENMASK(27, 24)
#define PMU_VERSION_2		2
#define PMU_VERSION_3		3
#define PMU_VERSION_PRIVATE	0xf

/* The events that PMUv2 defines. Before PMUv3, not every core can be asked for its own. */
#define PMU_V2_EVENTS		GENMASK_ULL(0x1d, 0)

#define PMCR_ENABLE		BIT(0)
#define PMCR_COUNTERS		GENMASK(15, 11)

#define FILTER_NO_PL1		BIT(31)
#define FILTER_NO_PL0		BIT(30)

/* PMUv1 and ARM11's counters cannot tell user from kernel, and are left alone. */
static u32 pmu_version(u32 midr)
{
	u32 version;

	if ((midr & MIDR_ARCHITECTURE) != MIDR_ARCHITECTURE)
		return 0;
	version = FIELD_GET(DFR0_PMU_VERSION, read_cpuid_ext(CPUID_EXT_DFR0));
	if (version < PMU_VERSION_2 || version == PMU_VERSION_PRIVATE)
		return 0;
	if (version == PMU_VERSION_2)
		return APMU_PMU_V2;
	return version == PMU_VERSION_3 ? APMU_PMU_V3 : version;
}

void apmu_pmu_identify(void *data)
{
	struct apmu_cpu_info *info = data;

	info->midr = read_cpuid_id();
	info->pmu_version = pmu_version(info->midr);
	info->nr_counters = 0;
	info->common_events = 0;
	if (!info->pmu_version)
		return;
	info->nr_counters = FIELD_GET(PMCR_COUNTERS, pmu_get(PMCR));
	if (info->pmu_version == APMU_PMU_V2)
		info->common_events = PMU_V2_EVENTS;
	else
		info->common_events = pmu_get(PMCEID0) | (u64)pmu_get(PMCEID1) << 32;
}

void apmu_pmu_reset(bool enable)
{
	pmu_set(PMCNTENCLR, U32_MAX);
	pmu_set(PMINTENCLR, U32_MAX);
	isb();
	pmu_set(PMOVSR, U32_MAX);
	pmu_set(PMCR, enable ? PMCR_ENABLE : 0);
	isb();
}

static void pmu_select(unsigned int counter)
{
	pmu_set(PMSELR, counter);
	isb();
}

/* Selecting the cycle counter reaches its filter. */
void apmu_pmu_program(unsigned int counter, u32 event, u32 flags)
{
	u32 filter = (flags & APMU_COUNT_NO_USER ? FILTER_NO_PL0 : 0) |
		     (flags & APMU_COUNT_NO_KERNEL ? FILTER_NO_PL1 : 0);

	pmu_select(counter);
	pmu_set(PMXEVTYPER, counter == APMU_CYCLE_COUNTER ? filter : filter | event);
}

void apmu_pmu_enable(unsigned int counter, bool interrupt)
{
	if (interrupt)
		pmu_set(PMINTENSET, BIT(counter));
	isb();
	pmu_set(PMCNTENSET, BIT(counter));
	isb();
}

void apmu_pmu_disable(unsigned int counter)
{
	pmu_set(PMCNTENCLR, BIT(counter));
	pmu_set(PMINTENCLR, BIT(counter));
	isb();
	pmu_set(PMOVSR, BIT(counter));
	isb();
}

u32 apmu_pmu_read(unsigned int counter)
{
	if (counter == APMU_CYCLE_COUNTER)
		return pmu_get(PMCCNTR);
	pmu_select(counter);
	return pmu_get(PMXEVCNTR);
}

void apmu_pmu_write(unsigned int counter, u32 value)
{
	if (counter == APMU_CYCLE_COUNTER) {
		pmu_set(PMCCNTR, value);
	} else {
		pmu_select(counter);
		pmu_set(PMXEVCNTR, value);
	}
}

u32 apmu_pmu_take_overflows(void)
{
	u32 flags = pmu_get(PMOVSR);

	pmu_set(PMOVSR, flags);
	/* The line must have dropped before the interrupt is ended. */
	isb();
	return flags;
}

s64 apmu_pmu_take_cycles(u32 period)
{
	u32 before;

	if (unlikely(!(apmu_pmu_take_overflows() & BIT(APMU_CYCLE_COUNTER))))
		return -1;
	before = apmu_pmu_read(APMU_CYCLE_COUNTER);
	apmu_pmu_write(APMU_CYCLE_COUNTER, -apmu_period_left(period, before));
	return before;
}
