/* SPDX-License-Identifier: GPL-2.0 */
/* PMUv3 in AArch64: what pmu_regs.c needs of it. */
#ifndef APMU_PMU_V8_H
#define APMU_PMU_V8_H

#include <asm/cputype.h>
#include <asm/sysreg.h>

#include "counter/pmu.h"

#define PMCR		pmcr_el0
#define PMCNTENSET	pmcntenset_el0
#define PMCNTENCLR	pmcntenclr_el0
#define PMOVSR		pmovsclr_el0
#define PMSELR		pmselr_el0
#define PMCCNTR		pmccntr_el0
#define PMXEVTYPER	pmxevtyper_el0
#define PMXEVCNTR	pmxevcntr_el0
#define PMINTENSET	pmintenset_el1
#define PMINTENCLR	pmintenclr_el1

#define pmu_get(reg)		read_sysreg(reg)
#define pmu_set(reg, value)	write_sysreg(value, reg)

/* No ARM11 runs AArch64. */
static inline u32 arm11_get(int reg) { return 0; }
static inline void arm11_set(int reg, u32 value) {}

#define DFR0_PMU_VERSION	GENMASK_ULL(11, 8)
#define PMU_VERSION_PRIVATE	0xf

/* The cycle counter is 64 bits long, and overflows with its low half when the rest is ones. */
#define PMCR_MODE		BIT(6)
#define CYCLES_HIGH		GENMASK_ULL(63, 32)

/* EL2 is counted only on request, and that is where a VHE kernel runs. */
#define FILTER_KERNEL		(read_sysreg(CurrentEL) == CurrentEL_EL2 ? BIT(27) : 0)

static inline u32 pmu_version(u32 midr)
{
	u32 version = FIELD_GET(DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));

	return version == PMU_VERSION_PRIVATE ? 0 : version;
}

static inline u64 pmu_common_events(u32 version)
{
	return (u32)read_sysreg(pmceid0_el0) | read_sysreg(pmceid1_el0) << 32;
}

static inline void pmu_filter_cycles(u32 filter)
{
	write_sysreg(filter, pmccfiltr_el0);
}

#endif
