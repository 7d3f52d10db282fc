/* SPDX-License-Identifier: GPL-2.0 */
/* What the session asked for. It does not change between set-up and release. */
#ifndef APMU_CONFIG_H
#define APMU_CONFIG_H

#include <linux/cpumask.h>

#include "uapi/armpmu_prof.h"

#define APMU_RECORD_IRQS (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT)
#define APMU_RECORD_HOOKS (APMU_RECORD_POINTS | APMU_RECORD_SYSCALLS | APMU_RECORD_LOCKS)

extern struct apmu_config apmu_config;
extern pid_t apmu_reader;	/* the process that set the session up */

/* The only writer. Context: the session's set-up, before any hook is in place. */
void apmu_config_set(const struct apmu_config *config);

static inline bool apmu_cpu_in(unsigned int cpu, u64 mask)
{
	return cpu < APMU_MAX_CPUS && mask & BIT_ULL(cpu);
}

static inline unsigned int apmu_cpu_from(unsigned int cpu)
{
	while (cpu < APMU_MAX_CPUS && !apmu_cpu_in(cpu, apmu_config.cpus))
		cpu++;
	return cpu;
}

/* The session's CPUs, online or not. */
#define apmu_for_each_cpu(cpu) \
	for ((cpu) = apmu_cpu_from(0); (cpu) < APMU_MAX_CPUS; (cpu) = apmu_cpu_from((cpu) + 1))

/* Whether looks have to tell of sleeps and wake-ups. */
static __always_inline bool apmu_looks_follow(void)
{
	return apmu_config.record & APMU_RECORD_LOOKS;
}

#endif
