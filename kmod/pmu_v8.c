// SPDX-License-Identifier: GPL-2.0
/* PMUv3 in AArch64. */
#include <linux/bitfield.h>

#include <asm/barrier.h>
#include <asm/cputype.h>
#include <asm/sysreg.h>

#include "pmu.h"
#include "sample.h"

#define DFR0_PMU_VERSION	GENMASK_ULL(11, 8)
#define PMU_VERSION_PRIVATE	0xf

#define PMCR_ENABLE		BIT(0)
#define PMCR_LONG_CYCLES	BIT(6)
#define PMCR_COUNTERS		GENMASK_ULL(15, 11)

#define FILTER_NO_EL1		BIT(31)
#define FILTER_NO_EL0		BIT(30)
#define FILTER_EL2		BIT(27)

void apmu_pmu_identify(void *data)
{
	u32 version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));
	struct apmu_cpu_info *info = data;

	info->midr = read_cpuid_id();
	info->pmu_version = version == PMU_VERSION_PRIVATE ? 0 : version;
	info->nr_counters = 0;
	info->common_events = 0;
	if (!info->pmu_version)
		return;
	info->nr_counters = FIELD_GET(PMCR_COUNTERS, read_sysreg(pmcr_el0));
	info->common_events = (u32)read_sysreg(pmceid0_el0) | read_sysreg(pmceid1_el0) << 32;
}

void apmu_pmu_reset(bool enable)
{
	write_sysreg(U32_MAX, pmcntenclr_el0);
	write_sysreg(U32_MAX, pmintenclr_el1);
	isb();
	write_sysreg(U32_MAX, pmovsclr_el0);
	write_sysreg(enable ? PMCR_ENABLE | PMCR_LONG_CYCLES : 0, pmcr_el0);
	isb();
}

static void pmu_select(unsigned int counter)
{
	write_sysreg(counter, pmselr_el0);
	isb();
}

void apmu_pmu_program(unsigned int counter, u32 event, u32 flags)
{
	u64 filter = flags & APMU_COUNT_NO_USER ? FILTER_NO_EL0 : 0;

	/* EL2 is counted only on request, and that is where a VHE kernel runs. */
	if (flags & APMU_COUNT_NO_KERNEL)
		filter |= FILTER_NO_EL1;
	else if (read_sysreg(CurrentEL) == CurrentEL_EL2)
		filter |= FILTER_EL2;

	if (counter == APMU_CYCLE_COUNTER) {
		write_sysreg(filter, pmccfiltr_el0);
	} else {
		pmu_select(counter);
		write_sysreg(filter | event, pmxevtyper_el0);
	}
}

void apmu_pmu_enable(unsigned int counter, bool interrupt)
{
	if (interrupt)
		write_sysreg(BIT(counter), pmintenset_el1);
	isb();
	write_sysreg(BIT(counter), pmcntenset_el0);
	isb();
}

void apmu_pmu_disable(unsigned int counter)
{
	write_sysreg(BIT(counter), pmcntenclr_el0);
	write_sysreg(BIT(counter), pmintenclr_el1);
	isb();
	write_sysreg(BIT(counter), pmovsclr_el0);
	isb();
}

u32 apmu_pmu_read(unsigned int counter)
{
	if (counter == APMU_CYCLE_COUNTER)
		return read_sysreg(pmccntr_el0);
	pmu_select(counter);
	return read_sysreg(pmxevcntr_el0);
}

void apmu_pmu_write(unsigned int counter, u32 value)
{
	if (counter == APMU_CYCLE_COUNTER) {
		write_sysreg(GENMASK_ULL(63, 32) | value, pmccntr_el0);
	} else {
		pmu_select(counter);
		write_sysreg(value, pmxevcntr_el0);
	}
}

u32 apmu_pmu_take_overflows(void)
{
	u32 flags = read_sysreg(pmovsclr_el0);

	write_sysreg(flags, pmovsclr_el0);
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
