// SPDX-License-Identifier: GPL-2.0
#include "cli/sample_filter.h"

#include <strings.h>

#include "cli/event_selector.h"

static const struct { const char *name; enum sort_key key; } sort_names[] = {
	{ "comm", SORT_COMM }, { "pid", SORT_PID }, { "tgid", SORT_PID }, { "tid", SORT_TID },
	{ "cpu", SORT_CPU }, { "context", SORT_CONTEXT }, { "dso", SORT_DSO },
	{ "symbol", SORT_SYMBOL }, { "sym", SORT_SYMBOL }, { "srcline", SORT_LINE },
};

static struct error *order_add(void *context, const char *name)
{
	struct sort_order *order = context;

	for (size_t i = 0; i < ARRAY_SIZE(sort_names); i++) {
		if (strcasecmp(sort_names[i].name, name) != 0)
			continue;
		if (!sort_order_has(order, sort_names[i].key))
			order->keys[order->count++] = sort_names[i].key;
		return NULL;
	}
	return error_fix(error_usage("unknown key '%s'", name),
			 "choose from comm, pid, tid, cpu, context, dso, symbol and srcline");
}

static struct error *sample_filter_set_order(void *field, const char *text)
{
	((struct sort_order *)field)->count = 0;
	return selector_split(text, order_add, field);
}

static struct error *sample_filter_set_relative(void *field, const char *text)
{
	*(bool *)field = !strcasecmp(text, "relative");
	return *(bool *)field || !strcasecmp(text, "absolute") ? NULL :
	       error_usage("'%s' is not relative or absolute", text);
}

#define AT(member) offsetof(struct sample_filter, member)

const struct option_spec sample_filter_options[] = {
	{ 's', "sort", "KEYS", "of comm, pid, tid, cpu, context, dso, symbol, srcline",
	  sample_filter_set_order, AT(profile.order) },
	{ 0, "comms", "LIST", "only tasks of these names", option_set_list,
	  AT(profile.filter.comms) },
	{ 0, "dsos", "LIST", "only these objects", option_set_list, AT(profile.filter.dsos) },
	{ 'S', "symbols", "LIST", "only these functions", option_set_list, AT(profile.filter.symbols) },
	{ 0, "percentage", "HOW", "absolute, or relative to what the filters pass",
	  sample_filter_set_relative, AT(profile.relative) },
	{}
};

const struct option_spec sample_filter_time_options[] = {
	{ 0, "time", "FROM,TO", "only this range, in seconds as 'script' prints them",
	  option_set_time_range, AT(range) },
	{}
};

void sample_filter_adopt(struct sample_filter *filters, struct view *view)
{
	view->range = &filters->range;
	if (view_is_live(view))
		return;
	filters->cpus = view->session.request.config.cpus;
	filters->profile.filter.targets = &view->session.request.config;
}

void sample_filter_read(const struct sample_filter *filters, struct reader *reader,
			struct profile *profile)
{
	const struct event *event;

	profile_init(profile, &filters->profile);
	while ((event = reader_next(reader))) {
		if (!sample_filter_passes(filters, event))
			continue;
		profile_add(profile, reader->model, event);
		if (filters->hits &&
		    profile_filter_passes(&filters->profile.filter, hit_task(event)))
			hits_add(filters->hits, reader->model, event);
	}
	profile_finish(profile);
	if (filters->hits)
		hits_sort(filters->hits);
}
