/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one recording session. The device serializes calls; hooks read the
 * configuration, which does not change between set-up and release.
 */
#ifndef APMU_SESSION_H
#define APMU_SESSION_H

#include <linux/cpumask.h>

#include "uapi/armpmu_prof.h"

#define APMU_RECORD_IRQS (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT)

extern struct apmu_config apmu_config;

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

void apmu_session_info(struct apmu_info *info);
int apmu_session_setup(struct apmu_config *config);
int apmu_session_start(void);
int apmu_session_sync(struct apmu_sync *sync);
int apmu_session_stop(void);

/* Stops if need be, and frees everything. */
void apmu_session_release(void);

/* From a successful set-up until release, the lanes exist. */
bool apmu_session_ready(void);
bool apmu_session_running(void);

/* Set up, and not yet started. */
bool apmu_session_waiting(void);

#endif
