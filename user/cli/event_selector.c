// SPDX-License-Identifier: GPL-2.0
#include "cli/event_selector.h"

#include <strings.h>

#include "base/mem.h"
#include "model/pmu_events.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

const struct selector_trace selector_traces[] = {
	{ "irq:irq_handler_entry", APMU_RECORD_IRQ_ENTRY, EVENT_IRQ_ENTRY,
	  "an interrupt is taken" },
	{ "irq:irq_handler_exit", APMU_RECORD_IRQ_EXIT, EVENT_IRQ_EXIT, "its handler returns" },
	{ "irq:softirq_entry", APMU_RECORD_SOFTIRQ, EVENT_SOFTIRQ_ENTRY, "a softirq begins" },
	{ "irq:softirq_exit", APMU_RECORD_SOFTIRQ, EVENT_SOFTIRQ_EXIT, "a softirq ends" },
	{ "sched:sched_switch", APMU_RECORD_SWITCH, EVENT_SWITCH, "a CPU changes task" },
	{ "sched:sched_waking", APMU_RECORD_WAKE, EVENT_WAKE, "a task is woken" },
	{}
};

static const struct selector_trace *selector_find_trace(const char *name)
{
	for (const struct selector_trace *trace = selector_traces; trace->name; trace++)
		if (!strcasecmp(trace->name, name))
			return trace;
	return NULL;
}

bool selector_is_recorded(const char *name, const struct apmu_config *config)
{
	const struct selector_trace *trace = selector_find_trace(name);

	/* A session does not start without all its points. */
	if (!trace)
		return config->record & APMU_RECORD_POINTS;
	/* Inferred switches are only those that were seen. */
	return config->record & trace->record &&
	       (trace->type != EVENT_SWITCH || config->switch_source != APMU_SOURCE_INFERRED);
}

bool selector_matches(const char *name, const struct model *model, const struct event *event)
{
	const struct selector_trace *trace = selector_find_trace(name);

	if (trace)
		return trace->type == event->type;
	return event->type == EVENT_HIT && !strcmp(model_point_name(model, event->hit.point), name);
}

static struct error *selector_unknown(const char *name)
{
	struct error *err = error_usage("unknown event '%s'", name);
	char *stem = mem_strndup(name, strcspn(name, ":"));
	struct nearest counter = { .typed = stem }, trace = { .typed = name };

	events_offer(&counter);
	for (const struct selector_trace *at = selector_traces; at->name; at++)
		nearest_offer(&trace, at->name);
	if (counter.best && !counter.distance && name[strlen(stem)])
		error_fix(err, "after the name, :u is for user code and :k for the kernel");
	else if (trace.best || counter.best)
		error_fix(err, "did you mean '%s'? 'pmuread list' shows them all",
			  trace.best ?: counter.best);
	else
		error_fix(err, "'pmuread list' shows the events");
	free(stem);
	return err;
}

struct error *selector_find_syscall(const char *name, const struct syscall_name **call)
{
	struct nearest nearest = { .typed = name };
	struct error *err;

	*call = syscall_find(name);
	if (*call)
		return NULL;
	for (const struct syscall_name *at = syscall_names; at->name; at++)
		nearest_offer(&nearest, at->name);
	err = error_usage("unknown system call '%s'", name);
	return nearest.best ? error_fix(err, "did you mean '%s'?", nearest.best) :
			      error_fix(err, "give its name as in 'man syscalls', such as futex");
}

/* What follows @prefix in @text, or NULL. */
static const char *selector_after(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* One or two letters after the colon are a counter's modifiers. */
static bool selector_is_point(const char *name)
{
	const char *colon = name + strspn(name, NAME_LETTERS);

	return colon > name && *colon == ':' && !colon[1 + strspn(colon + 1, NAME_LETTERS)] &&
	       (strlen(colon + 1) > 2 || selector_after(name, "probe:"));
}

static struct error *selector_fill_point(struct apmu_point *point, const char *name)
{
	const char *entered = selector_after(name, "syscalls:sys_enter_");
	const char *left = selector_after(name, "syscalls:sys_exit_");
	const char *own = strchr(name, ':') + 1;
	const struct syscall_name *call;
	struct error *err;

	if (strlen(own) >= sizeof(point->name))
		return error_usage("an event's name has %zu letters at most",
				   sizeof(point->name) - 1);
	if (!entered && !left) {
		point->kind = selector_after(name, "probe:") ? APMU_POINT_KPROBE :
							       APMU_POINT_TRACEPOINT;
		memcpy(point->name, own, strlen(own) + 1);
		return NULL;
	}
	point->kind = entered ? APMU_POINT_SYSCALL_ENTRY : APMU_POINT_SYSCALL_EXIT;
	err = selector_find_syscall(entered ?: left, &call);
	if (call)
		memcpy(point->syscalls, call->numbers, sizeof(point->syscalls));
	return err;
}

static struct error *selector_add_point(struct live_request *request, const char *name)
{
	struct points *points = &request->points;
	struct error *err;

	for (size_t i = 0; i < points->count; i++)
		if (!strcmp(points->names[i], name))
			return NULL;
	if (points->count == APMU_MAX_POINTS)
		return error_fix(error_usage("more than %d tracepoints and probes",
					     APMU_MAX_POINTS),
				 "record them in several runs");
	err = selector_fill_point(&points->items[points->count], name);
	if (!err)
		points->names[points->count++] = mem_strdup(name);
	request->config.record |= APMU_RECORD_POINTS;
	return err;
}

static struct error *selector_add(void *context, const char *name)
{
	const struct selector_trace *trace = selector_find_trace(name);
	struct live_request *request = context;
	struct apmu_config *config = &request->config;
	struct apmu_counter counter;

	if (trace) {
		config->record |= trace->record;
		return NULL;
	}
	if (!events_parse(name, &counter))
		return selector_is_point(name) ? selector_add_point(request, name) :
						 selector_unknown(name);
	if (counter.event == APMU_EVENT_TASK_CLOCK)
		counter.event = APMU_EVENT_CPU_CLOCK;
	if (counter.event > APMU_EVENT_CPU_CLOCK)
		return error_fix(error_usage("'%s' can be counted, but not sampled", name),
				 "use 'pmuread stat'; for switches, -e sched:sched_switch");
	if (config->nr_counters == APMU_MAX_COUNTERS)
		return error_fix(error_usage("more than %d events to sample", APMU_MAX_COUNTERS),
				 "record them in several runs");
	request->counter_names[config->nr_counters] = mem_strdup(name);
	config->counters[config->nr_counters++] = counter;
	return NULL;
}

struct error *selector_split(const char *list, struct error *(*take)(void *, const char *),
			     void *context)
{
	char *copy = mem_strdup(list), *rest = copy;
	struct error *err = NULL;

	while (!err && rest) {
		char *name = strsep(&rest, ","), *end;

		/* perf's groups, {a,b}, need nothing done. */
		name += strspn(name, "{ ");
		for (end = name + strlen(name); end > name && strchr("} \r\n", end[-1]);)
			*--end = '\0';
		err = take(context, name);
	}
	free(copy);
	return err;
}

struct error *selector_parse(struct live_request *request, const char *list)
{
	return selector_split(list, selector_add, request);
}

void selector_free(struct live_request *request)
{
	for (size_t i = 0; i < APMU_MAX_COUNTERS; i++) {
		free((void *)request->counter_names[i]);
		request->counter_names[i] = NULL;
	}
	while (request->points.count)
		free((void *)request->points.names[--request->points.count]);
}

struct error *selector_refuse_cpus(void *field, const char *text)
{
	(void)field;
	(void)text;
	return error_fix(error_usage("what begins on one CPU may end on any"),
			 "choose tasks with -p or -t instead");
}
