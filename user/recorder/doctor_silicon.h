/* SPDX-License-Identifier: GPL-2.0 */
/* Trying on one CPU each thing that the module and the analysis assume of silicon. */
#ifndef RECORDER_DOCTOR_SILICON_H
#define RECORDER_DOCTOR_SILICON_H

#include <stdbool.h>
#include <stdint.h>

#include "armpmu_prof.h"
#include "base/error.h"

struct silicon {
	struct apmu_habits habits;
	uint8_t source;		/* of the overflows: enum apmu_source */
	uint32_t overflows, expected_overflows;
	uint64_t overflow_late_ns;	/* the median */
	bool fine_timers;
	uint64_t nap_late_ns, sleep_late_ns;	/* medians, after a short sleep and a long one */
};

#define SILICON_SLEEP_MS 20

/* The caller keeps to @cpu. It takes about half a second. */
struct error *silicon_try(struct silicon *silicon, uint32_t cpu);

#endif
