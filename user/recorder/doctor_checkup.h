/* SPDX-License-Identifier: GPL-2.0 */
/* What a board can do, as far as looking at it and trying the module can tell. */
#ifndef RECORDER_DOCTOR_CHECKUP_H
#define RECORDER_DOCTOR_CHECKUP_H

#include <sys/utsname.h>

#include "capture/devtree.h"
#include "capture/kconfig.h"
#include "model/counts.h"

#define CHECKUP_TRIAL_MS 60

enum checkup_stage {
	CHECKUP_CONFIG,		/* only a configuration file is known */
	CHECKUP_NO_MODULE,
	CHECKUP_REFUSED,	/* the module is there, but the trial failed */
	CHECKUP_TRIED,
};

/* A setting of -1 is one that the kernel does not have. */
struct checkup_settings {
	long kptr_restrict;
	long modules_disabled;
	long max_sample_rate;
	bool signed_modules_only;
	bool pmu_driver;	/* the kernel's own is bound */
	bool acpi;
	char clock[32];
	char irq_parameter[32];
};

struct checkup {
	enum checkup_stage stage;
	struct kconfig kernel;

	/* From CHECKUP_NO_MODULE on; of a core, only its MIDR. */
	struct utsname system;
	struct checkup_settings settings;
	struct devtree tree;
	uint64_t cpus;
	struct apmu_cpu_info cores[APMU_MAX_CPUS];
	struct error *refusal;

	/* At CHECKUP_TRIED. */
	struct apmu_info info;
	struct apmu_config config;
	struct counts counts;
	uint64_t nr_wakes;
	bool names_kernel;
	struct apmu_wiring wirings[APMU_MAX_CPUS];
};

/* The first CPU from @cpu on, or APMU_MAX_CPUS. */
static inline unsigned int checkup_next_cpu(const struct checkup *checkup, unsigned int cpu)
{
	while (cpu < APMU_MAX_CPUS && !(checkup->cpus >> cpu & 1))
		cpu++;
	return cpu;
}

#define checkup_for_each_cpu(cpu, checkup) \
	for (unsigned int cpu = 0; (cpu = checkup_next_cpu(checkup, cpu)) < APMU_MAX_CPUS; cpu++)

/* Looks at the running system, and records on it for a moment if it can. */
struct error *checkup_board(struct checkup *checkup);
void checkup_free(struct checkup *checkup);

/* NULL without a device tree. */
const char *checkup_board_name(const struct checkup *checkup);

#endif
