// SPDX-License-Identifier: GPL-2.0
#include "cmd/sieve.h"

#include <strings.h>

#include "cmd/selector.h"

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

static struct error *sieve_set_order(void *field, const char *text)
{
	((struct sort_order *)field)->count = 0;
	return selector_split(text, order_add, field);
}

static struct error *sieve_set_relative(void *field, const char *text)
{
	*(bool *)field = !strcasecmp(text, "relative");
	return *(bool *)field || !strcasecmp(text, "absolute") ? NULL :
	       error_usage("'%s' is not relative or absolute", text);
}

#define AT(member) offsetof(struct sieve, member)

const struct option_spec sieve_options[] = {
	{ 's', "sort", "KEYS", "of comm, pid, tid, cpu, context, dso, symbol, srcline",
	  sieve_set_order, AT(profile.order) },
	{ 0, "comms", "LIST", "only tasks of these names", option_set_list,
	  AT(profile.filter.comms) },
	{ 0, "dsos", "LIST", "only these objects", option_set_list, AT(profile.filter.dsos) },
	{ 'S', "symbols", "LIST", "only these functions", option_set_list, AT(profile.filter.symbols) },
	{ 0, "percentage", "HOW", "absolute, or relative to what the filters pass", sieve_set_relative,
	  AT(profile.relative) },
	{}
};

const struct option_spec sieve_time_options[] = {
	{ 0, "time", "FROM,TO", "only this range, in seconds as 'script' prints them",
	  option_set_time_range, AT(range) },
	{}
};

void sieve_adopt(struct sieve *sieve, struct view *view)
{
	view->range = &sieve->range;
	if (view_is_live(view))
		return;
	sieve->cpus = view->session.request.config.cpus;
	sieve->profile.filter.targets = &view->session.request.config;
}

void sieve_read(const struct sieve *sieve, struct reader *reader, struct profile *profile)
{
	const struct event *event;

	profile_init(profile, &sieve->profile);
	while ((event = reader_next(reader))) {
		if (!sieve_passes(sieve, event))
			continue;
		if (event->type == EVENT_SAMPLE)
			profile_add(profile, reader->model, event);
		else if (sieve->hits && event_is_hit(event) &&
			 profile_filter_passes(&sieve->profile.filter, event->task))
			hits_add(sieve->hits, reader->model, event);
	}
	profile_finish(profile);
	if (sieve->hits)
		hits_sort(sieve->hits);
}
