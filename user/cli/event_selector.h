/* SPDX-License-Identifier: GPL-2.0 */
/* The names that -e takes, and what each asks of the module. */
#ifndef CLI_EVENT_SELECTOR_H
#define CLI_EVENT_SELECTOR_H

#include "base/error.h"
#include "recorder/live.h"
#include "stream/syscall.h"

#define SELECTOR_NEED_TRACEPOINTS (APMU_RECORD_SOFTIRQ | APMU_RECORD_WAKE)

/* The tracepoints that have records of their own. The table ends with an empty entry. */
extern const struct selector_trace {
	const char *name;
	uint64_t record;
	enum event_type type;
	const char *meaning;
} selector_traces[];

/* Calls @take for each name of a comma-separated list, until one fails. */
struct error *selector_split(const char *list, struct error *(*take)(void *, const char *),
			     void *context);

/*
 * Adds such a list to @request: counters, with no period yet, points, and
 * APMU_RECORD_* bits. The names are allocated; see selector_free().
 */
struct error *selector_parse(struct live_request *request, const char *list);

/* The system call of that name, or an error that offers the nearest. */
struct error *selector_find_syscall(const char *name, const struct syscall_name **call);

void selector_free(struct live_request *request);

/* The setter of -C, for a view that pairs events across CPUs. */
struct error *selector_refuse_cpus(void *field, const char *text);

/* For a name that is not a counter's: whether the session has it, and whether @event is one. */
bool selector_is_recorded(const char *name, const struct apmu_config *config);
bool selector_matches(const char *name, const struct model *model, const struct event *event);

#endif
