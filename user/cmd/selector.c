// SPDX-License-Identifier: GPL-2.0
#include "cmd/selector.h"

#include "base/mem.h"

static const struct {
	const char *name;
	uint64_t record;
} selector_traces[] = {
	{ "irq:irq_handler_entry", APMU_RECORD_IRQ_ENTRY },
	{ "irq:irq_handler_exit", APMU_RECORD_IRQ_EXIT },
	{ "irq:softirq_entry", APMU_RECORD_SOFTIRQ },
	{ "irq:softirq_exit", APMU_RECORD_SOFTIRQ },
	{ "sched:sched_switch", APMU_RECORD_SWITCH },
	{ "sched:sched_waking", APMU_RECORD_WAKE },
};

static const struct {
	const char *name;
	uint32_t event;
} selector_counters[] = {
	{ "cycles", APMU_EVENT_CYCLES },
	{ "cpu-cycles", APMU_EVENT_CYCLES },
	{ "instructions", APMU_EVENT_INSTRUCTIONS },
	{ "cpu-clock", APMU_EVENT_CPU_CLOCK },
};

static bool selector_find_event(const char *name, size_t length, uint32_t *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(selector_counters); i++) {
		*event = selector_counters[i].event;
		if (strlen(selector_counters[i].name) == length &&
		    !memcmp(selector_counters[i].name, name, length))
			return true;
	}
	if (name[0] != 'r' || length < 2 || length > 5 ||
	    strspn(name + 1, "0123456789abcdefABCDEF") != length - 1)
		return false;
	*event = strtoul(name + 1, NULL, 16);
	return true;
}

static bool selector_find_flags(const char *modifiers, uint32_t *flags)
{
	if (!*modifiers++)
		return true;
	if (!*modifiers || modifiers[strspn(modifiers, "uk")])
		return false;
	*flags = (strchr(modifiers, 'u') ? 0 : APMU_COUNT_NO_USER) |
		 (strchr(modifiers, 'k') ? 0 : APMU_COUNT_NO_KERNEL);
	return true;
}

static struct error *selector_add(struct live_request *request, const char *name)
{
	struct apmu_config *config = &request->config;
	size_t length = strcspn(name, ":");
	struct apmu_counter counter = {};

	for (size_t i = 0; i < ARRAY_SIZE(selector_traces); i++) {
		if (!strcmp(selector_traces[i].name, name)) {
			config->record |= selector_traces[i].record;
			return NULL;
		}
	}
	if (!selector_find_event(name, length, &counter.event) ||
	    !selector_find_flags(name + length, &counter.flags))
		return error_fix(error_usage("unknown event '%s'", name),
				 "'pmuread record --help' lists the events");
	if (config->nr_counters == APMU_MAX_COUNTERS)
		return error_fix(error_usage("more than %d events to sample", APMU_MAX_COUNTERS),
				 "record them in several runs");
	request->counter_names[config->nr_counters] = mem_strdup(name);
	config->counters[config->nr_counters++] = counter;
	return NULL;
}

struct error *selector_parse(struct live_request *request, const char *list)
{
	char *copy = mem_strdup(list), *rest = copy;
	struct error *err = NULL;

	while (!err && rest)
		err = selector_add(request, strsep(&rest, ","));
	free(copy);
	return err;
}

void selector_free(struct live_request *request)
{
	for (size_t i = 0; i < APMU_MAX_COUNTERS; i++) {
		free((void *)request->counter_names[i]);
		request->counter_names[i] = NULL;
	}
}
