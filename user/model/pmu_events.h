/* SPDX-License-Identifier: GPL-2.0 */
/* The names of what can be counted, and what each means on a given core. */
#ifndef MODEL_PMU_EVENTS_H
#define MODEL_PMU_EVENTS_H

#include "base/error.h"
#include "base/nearest.h"
#include "model/facts.h"

enum core_set {
	CORE_A53 = 1 << 0,
	CORE_A55 = 1 << 1,
	CORE_OTHER = 1 << 2,
	CORE_ANY = CORE_A53 | CORE_A55 | CORE_OTHER,
};

enum event_group {
	GROUP_SOFTWARE,
	GROUP_GENERIC,		/* perf's names */
	GROUP_CORE,		/* Arm's */
};

/* A name has one entry for each code that it has on some core. */
struct event_name {
	const char *name;
	uint32_t code;		/* a PMU event number, or a software APMU_EVENT_* */
	uint8_t cores;		/* enum core_set */
	uint8_t group;
	const char *meaning;
};

/* Ends with an empty entry. */
extern const struct event_name event_names[];

enum core_set events_core(uint32_t midr);

/* "Cortex-A53", or "unknown core". */
const char *events_core_name(uint32_t midr);

enum event_support {
	SUPPORT_NO,
	SUPPORT_YES,
	SUPPORT_ASSUMED,	/* no register tells; the core's manual has it */
};

enum event_support events_support(const struct apmu_cpu_info *cpu, uint32_t code);

static inline bool events_is_software(uint32_t code)
{
	return code >= APMU_EVENT_CPU_CLOCK;
}

/*
 * Reads NAME or rNNN, then perhaps :u or :k, in any letter case. The code is
 * provisional until events_bind().
 */
bool events_parse(const char *text, struct apmu_counter *counter);

bool events_is_raw(const char *text);
void events_offer(struct nearest *nearest);

/*
 * Gives @counter the code that @text has on the first of @cpus to know it, and
 * limits it to the CPUs where it has that code. Fails if there are none.
 */
struct error *events_bind(const char *text, const struct setup *setup, uint64_t cpus,
			  struct apmu_counter *counter);

/* Whether any of its CPUs may count it. */
bool events_counted(const struct apmu_counter *counter, const struct setup *setup, uint64_t cpus);

/* Fails if the session's set-up found that the event would read 0 on one of @cpus. */
struct error *events_check_alive(const struct setup *setup, uint64_t cpus, uint32_t code);

#endif
