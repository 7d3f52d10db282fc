/* SPDX-License-Identifier: GPL-2.0 */
/* The ARMv7 PMU, and PMUv3 in AArch32, through CP15: what pmu_regs.c needs of it. */
#ifndef APMU_PMU_V7_H
#define APMU_PMU_V7_H

#include <asm/cputype.h>

#include "counter/pmu.h"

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

#define arm11_get(reg) ({								\
	u32 __value;									\
											\
	asm volatile("mrc p15, 0, %0, c15, c12, " __stringify(reg) : "=r" (__value));	\
	__value;									\
})

#define arm11_set(reg, value) ({							\
	asm volatile("mcr p15, 0, %0, c15, c12, " __stringify(reg) : : "r" ((u32)(value)));	\
})

#define MIDR_ARCHITECTURE	GENMASK(19, 16)	/* all ones: there are ID registers */
#define DFR0_PMU_VERSION	GENMASK(27, 24)
#define PMU_VERSION_2		2
#define PMU_VERSION_3		3
#define PMU_VERSION_PRIVATE	0xf

/* The events that PMUv2 defines. Before PMUv3, not every core can be asked for its own. */
#define PMU_V2_EVENTS		GENMASK_ULL(0x1d, 0)

#define PMCR_MODE		0
#define CYCLES_HIGH		0

#define FILTER_KERNEL		0

/* PMUv1 is left alone. */
static inline u32 pmu_version(u32 midr)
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

static inline u64 pmu_common_events(u32 version)
{
	return version == APMU_PMU_V2 ? PMU_V2_EVENTS :
					pmu_get(PMCEID0) | (u64)pmu_get(PMCEID1) << 32;
}

/* Selecting the cycle counter reaches its filter. */
static inline void pmu_filter_cycles(u32 filter)
{
	pmu_set(PMSELR, APMU_CYCLE_COUNTER);
	isb();
	pmu_set(PMXEVTYPER, filter);
}

#endif
