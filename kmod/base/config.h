/* SPDX-License-Identifier: GPL-2.0 */
/* What the session asked for, and who reads it. */
#ifndef APMU_CONFIG_H
#define APMU_CONFIG_H

#include <linux/cpumask.h>
#include <linux/sched.h>

#include "uapi/armpmu_prof.h"

#define APMU_RECORD_IRQS (APMU_RECORD_IRQ_ENTRY | APMU_RECORD_IRQ_EXIT)
#define APMU_RECORD_HOOKS (APMU_RECORD_POINTS | APMU_RECORD_SYSCALLS | APMU_RECORD_LOCKS)

enum apmu_reader {
	APMU_OWNER,
	APMU_TAP,		/* a second one, beside a shared session */
	APMU_NR_READERS
};

extern struct apmu_config apmu_config;
extern pid_t apmu_reader_pids[APMU_NR_READERS];

/* Context: the session's set-up, before any hook is in place. */
void apmu_config_set(const struct apmu_config *config);

/* Tightens the settings that a tap shares, under the hooks; NULL puts them back. */
void apmu_config_tap(const struct apmu_config *tap);

static inline bool apmu_current_is_reader(void)
{
	return current->tgid == apmu_reader_pids[APMU_OWNER] || current->tgid == apmu_reader_pids[APMU_TAP];
}

static inline bool apmu_cpu_in(unsigned int cpu, u64 mask)
{
	return cpu < APMU_MAX_CPUS && mask & BIT_ULL(cpu);
}

/* The first of the session's from @cpu on, or APMU_MAX_CPUS. */
unsigned int apmu_cpu_from(unsigned int cpu);

/* The session's CPUs, online or not. */
#define apmu_for_each_cpu(cpu) \
	for ((cpu) = apmu_cpu_from(0); (cpu) < APMU_MAX_CPUS; (cpu) = apmu_cpu_from((cpu) + 1))

/* Whether looks have to tell of sleeps and wake-ups. */
static __always_inline bool apmu_looks_follow(void)
{
	return apmu_config.record & APMU_RECORD_LOOKS;
}

#endif
