// SPDX-License-Identifier: GPL-2.0
#include "model/pmu_events.h"

#include <strings.h>

#define MIDR_ARM	'A'
#define PART_A53	0xd03
#define PART_A55	0xd05
#define NR_REPORTED	64	/* the events that PMCEID covers */

static uint32_t midr_part(uint32_t midr)
{
	return midr >> 24 == MIDR_ARM ? midr >> 4 & 0xfff : 0;
}

enum core_set events_core(uint32_t midr)
{
	return midr_part(midr) == PART_A53 ? CORE_A53 :
	       midr_part(midr) == PART_A55 ? CORE_A55 : CORE_OTHER;
}

const char *events_core_name(uint32_t midr)
{
	static const struct { uint16_t part; char name[12]; } cores[] = {
		{ 0xb36, "ARM1136" }, { 0xb76, "ARM1176" }, { 0xc05, "Cortex-A5" },
		{ 0xc07, "Cortex-A7" }, { 0xc08, "Cortex-A8" }, { 0xc09, "Cortex-A9" },
		{ 0xc0f, "Cortex-A15" }, { PART_A53, "Cortex-A53" }, { 0xd04, "Cortex-A35" },
		{ PART_A55, "Cortex-A55" }, { 0xd07, "Cortex-A57" }, { 0xd08, "Cortex-A72" },
		{ 0xd09, "Cortex-A73" }, { 0xd0b, "Cortex-A76" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].part == midr_part(midr))
			return cores[i].name;
	return "unknown core";
}

enum event_support events_support(const struct apmu_cpu_info *cpu, uint32_t code)
{
	if (events_is_software(code))
		return SUPPORT_YES;
	if (!cpu->pmu_version)
		return SUPPORT_NO;
	if (code == APMU_EVENT_CYCLES)
		return SUPPORT_YES;
	if (cpu->flags & APMU_CPU_EVENTS_DEAD)
		return SUPPORT_NO;
	if (code >= NR_REPORTED || !cpu->common_events)
		return SUPPORT_ASSUMED;
	return cpu->common_events >> code & 1 ? SUPPORT_YES : SUPPORT_NO;
}

static const struct event_name *events_find(const char *text, enum core_set cores)
{
	size_t length = strcspn(text, ":");

	for (const struct event_name *entry = event_names; entry->name; entry++)
		if (entry->cores & cores && !strncasecmp(entry->name, text, length) &&
		    !entry->name[length])
			return entry;
	return NULL;
}

static bool events_parse_raw(const char *text, uint32_t *code)
{
	size_t length = strcspn(text, ":");

	if ((*text != 'r' && *text != 'R') || length < 2 || length > 5 ||
	    strspn(text + 1, "0123456789abcdefABCDEF") != length - 1)
		return false;
	*code = strtoul(text + 1, NULL, 16);
	return true;
}

static bool events_parse_flags(const char *modifiers, uint32_t *flags)
{
	if (!*modifiers++)
		return true;
	/* These cores have no precise sampling, and as in perf a request for it changes nothing. */
	if (!*modifiers || modifiers[strspn(modifiers, "ukpUKP")])
		return false;
	if (!strpbrk(modifiers, "ukUK"))
		return true;
	*flags = (strpbrk(modifiers, "uU") ? 0 : APMU_COUNT_NO_USER) |
		 (strpbrk(modifiers, "kK") ? 0 : APMU_COUNT_NO_KERNEL);
	return true;
}

/* Of two codes for one name, the first that the core has, as in Linux. */
static const struct event_name *events_find_on(const char *text, const struct apmu_cpu_info *cpu)
{
	enum core_set core = events_core(cpu->midr);
	const struct event_name *entry = events_find(text, core);

	if (entry && entry[1].cores & core && !strcmp(entry->name, entry[1].name) &&
	    events_support(cpu, entry->code) != SUPPORT_YES)
		return entry + 1;
	return entry;
}

bool events_parse(const char *text, struct apmu_counter *counter)
{
	const struct event_name *entry = events_find(text, CORE_ANY);

	*counter = (struct apmu_counter){ .event = entry ? entry->code : 0 };
	return (entry || events_parse_raw(text, &counter->event)) &&
	       events_parse_flags(text + strcspn(text, ":"), &counter->flags);
}

bool events_is_raw(const char *text)
{
	return !events_find(text, CORE_ANY);
}

void events_offer(struct nearest *nearest)
{
	for (const struct event_name *entry = event_names; entry->name; entry++)
		nearest_offer(nearest, entry->name);
}

struct error *events_bind(const char *text, const struct setup *setup, uint64_t cpus,
			  struct apmu_counter *counter)
{
	uint64_t known = 0;

	if (!cpus || events_is_raw(text) || events_is_software(counter->event))
		return NULL;
	for (uint64_t left = cpus; left; left &= left - 1) {
		unsigned int cpu = __builtin_ctzll(left);
		const struct event_name *entry = events_find_on(text, &setup->cpus[cpu]);

		if (!entry || (known && entry->code != counter->event))
			continue;
		counter->event = entry->code;
		known |= UINT64_C(1) << cpu;
	}
	counter->cpus = known == cpus ? 0 : known;
	if (known)
		return NULL;
	return error_fix(error_new("a %s has no event '%s'",
				   events_core_name(setup->cpus[__builtin_ctzll(cpus)].midr), text),
			 "'pmuread list' shows this board's events");
}

bool events_counted(const struct apmu_counter *counter, const struct setup *setup, uint64_t cpus)
{
	for (uint64_t left = counter->cpus ?: cpus; left; left &= left - 1)
		if (events_support(&setup->cpus[__builtin_ctzll(left)], counter->event))
			return true;
	return false;
}

struct error *events_check_alive(const struct setup *setup, uint64_t cpus, uint32_t code)
{
	if (code == APMU_EVENT_CYCLES || events_is_software(code))
		return NULL;
	for (; cpus; cpus &= cpus - 1)
		if (setup->cpus[__builtin_ctzll(cpus)].flags & APMU_CPU_EVENTS_DEAD)
			return error_fix(error_new("CPU %d counts cycles, and no other event",
						   __builtin_ctzll(cpus)),
					 "use -e cycles, or see 'pmuread doctor'");
	return NULL;
}
